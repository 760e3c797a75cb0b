"""What the served models' cards say, as gauges to hold live traffic against."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import fmean

from prometheus_client.core import GaugeMetricFamily, Metric

from nearbayes.core.folder import Card
from nearbayes.core.loading import MODELS

_UNSURE_FROM, _UNSURE_TO = 0.2, 0.8  # the alerts read the probability histogram at these edges
_HELD_OUT = {"": "held_out", "scam": "held_out_scams"}
"""For each value of the label `flag`, the part of a card's quality that was measured under it."""


def card_gauges(cards: Iterable[Card]) -> Iterator[Metric]:
    trained = _gauge("model_trained_timestamp_seconds", "When the model was trained.")
    mean = _gauge("baseline_probability", "Mean probability of the held-out rows.", "flag")
    unsure = _gauge(
        "baseline_unsure_ratio", "Held-out rows that scored 0.2 to 0.8.", "flag", "label"
    )
    for card in cards:
        if card.trained_at:
            trained.add_metric([card.name], card.trained_at.timestamp())
        for flag, part in _HELD_OUT.items():
            # A card may lack the part, or be edited there, as no checksum covers its quality.
            with suppress(KeyError, TypeError, ValueError):
                bins = card.quality[part]["reliability"]
                mean.add_metric([card.name, flag], _mean_probability(bins))
                for label, ratio in zip(MODELS[card.name].labels, _unsure(bins), strict=True):
                    unsure.add_metric([card.name, flag, label], ratio)
    yield from (trained, mean, unsure)


def _mean_probability(bins: list[dict[str, float]]) -> float:
    return fmean([each["predicted"] for each in bins], [each["rows"] for each in bins])


def _unsure(bins: list[dict[str, float]]) -> tuple[float, float]:
    """The share of the negative rows that scored near the middle, and of the positive ones."""
    is_unsure = [_UNSURE_FROM <= each["from"] < _UNSURE_TO for each in bins]
    negatives = [each["rows"] * (1 - each["observed"]) for each in bins]
    positives = [each["rows"] * each["observed"] for each in bins]
    return fmean(is_unsure, negatives), fmean(is_unsure, positives)


def _gauge(name: str, about: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"nearbayes_{name}", about, labels=["model", *labels])
