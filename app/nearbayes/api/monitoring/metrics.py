"""What /metrics says. A request only appends to lists, which `count_pending` counts in bulk."""

from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, product
from typing import Any, TypeVar, get_args

from prometheus_client import CollectorRegistry, Counter, disable_created_metrics
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from nearbayes.api.monitoring.cards import card_gauges
from nearbayes.api.monitoring.collectors import (
    BulkHistogram,
    WorkersByVersion,
    of_all_workers,
    without_empty_labels,
)
from nearbayes.api.process.served_models import CORRECTIONS, ServedModels
from nearbayes.core.answers import Category, CorrectionKind, Flag
from nearbayes.core.predictor import Predictions

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 20)
_ITEMS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
_PROBABILITIES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_FLAG_LABELS: dict[Flag, str] = {"spam": "", "scam": "scam"}
"""The chance of a scam is another quantity, so it is counted apart. The default has no label."""
K = TypeVar("K")
V = TypeVar("V")


def _drained(pending: dict[K, V]) -> Iterator[tuple[K, V]]:
    while pending:
        yield pending.popitem()


@dataclass(slots=True)
class _Answers:
    """What one model has answered under one flag, since the last count."""

    probabilities: list[float] = field(default_factory=list)
    flagged: list[bool] = field(default_factory=list)
    warnings: list[tuple[str, ...]] = field(default_factory=list)
    categories: list[str | None] = field(default_factory=list)
    corrections: list[str | None] = field(default_factory=list)
    batch_sizes: list[int] = field(default_factory=list)


class Metrics(Collector):
    """Only for the event loop's thread."""

    def __init__(self, models: ServedModels, predict_routes: Iterable[str]) -> None:
        self.durations: dict[tuple[str, int], list[float]] = defaultdict(list)
        """Seconds taken, by route and status."""
        self._models = models
        self._answers: dict[tuple[str, Flag | None], _Answers] = defaultdict(_Answers)

        disable_created_metrics()  # type: ignore[no-untyped-call]
        parts = CollectorRegistry()
        self._parts = of_all_workers(parts)
        self._counter_names: list[str] = []

        def counter(name: str, about: str, *labels: str) -> Counter:
            self._counter_names.append(f"nearbayes_{name}")
            return Counter(f"nearbayes_{name}", about, labels, registry=parts)

        def histogram(
            name: str, about: str, bounds: tuple[float, ...], *labels: str
        ) -> BulkHistogram:
            return BulkHistogram(f"nearbayes_{name}", about, labels, bounds, parts)

        self._requests = counter("requests", "Requests answered.", "route", "status")
        self._labels = counter("predictions", "Predictions made.", "model", "flag", "label")
        self._categories = counter(
            "categories", "Predictions by category.", "model", "flag", "category"
        )
        self._warnings = counter("warnings", "Warnings on predictions.", "model", "warning")
        self._corrections = counter("corrections", "Answers that a row decided.", "model", "kind")
        self.failed_reloads = counter("failed_reloads", "Models or corrections refused.", "model")
        self._seconds = histogram("request_duration_seconds", "Time to answer.", _SECONDS, "route")
        self._sizes = histogram("batch_items", "Items in a batch.", _ITEMS, "model")
        self._chances = histogram(
            "probability", "Of malignant, spam or scam.", _PROBABILITIES, "model", "flag"
        )
        self._versions = WorkersByVersion(parts)
        self._start_at_zero(predict_routes)

    def _start_at_zero(self, predict_routes: Iterable[str]) -> None:
        """Prometheus misses the first rise of a counter that it has never seen at zero."""
        for route, status in product(predict_routes, (200, 500, 503)):
            self._requests.labels(route, status)
        for name, model in self._models.items():
            self.failed_reloads.labels(name)
            flags = _FLAG_LABELS.values() if name == "sms" else [""]
            for flag, label in product(flags, model.description.labels):
                self._labels.labels(name, flag, label)
        if "sms" not in self._models:
            return
        self.failed_reloads.labels(CORRECTIONS)
        for flag, category in product(_FLAG_LABELS.values(), get_args(Category)):
            self._categories.labels("sms", flag, category)
        for kind in get_args(CorrectionKind):
            self._corrections.labels("sms", kind)

    def record(self, name: str, predictions: Predictions[Any], is_batch: bool) -> None:
        answers = self._answers[name, predictions.model.flag]
        answers.probabilities += predictions.probability
        answers.flagged += predictions.flagged
        if any(predictions.warnings):
            answers.warnings += filter(None, predictions.warnings)
        answers.categories += predictions.extras.get("category", ())
        answers.corrections += predictions.extras.get("correction", ())
        if is_batch:
            answers.batch_sizes.append(len(predictions))

    def count_pending(self) -> None:
        for (route, status), seconds in _drained(self.durations):
            self._requests.labels(route, status).inc(len(seconds))
            self._seconds.observe([route], seconds)
        for (name, flag), answers in _drained(self._answers):
            self._count(name, _FLAG_LABELS[flag or "spam"], answers)
        versions = {(name, model.card.version) for name, model in self._models.items()}
        if "sms" in self._models and (corrections := self._models["sms"].corrections):
            versions.add((CORRECTIONS, corrections.version))
        self._versions.stamp(versions)

    def _count(self, name: str, flag: str, answers: _Answers) -> None:
        self._chances.observe([name, flag], answers.probabilities)
        negative, positive = self._models[name].description.labels
        self._labels.labels(name, flag, negative).inc(answers.flagged.count(False))
        self._labels.labels(name, flag, positive).inc(answers.flagged.count(True))
        for category, count in Tally(filter(None, answers.categories)).items():
            self._categories.labels(name, flag, category).inc(count)
        for code, count in Tally(chain.from_iterable(answers.warnings)).items():
            self._warnings.labels(name, code).inc(count)
        for kind, count in Tally(filter(None, answers.corrections)).items():
            self._corrections.labels(name, kind).inc(count)
        if answers.batch_sizes:
            self._sizes.observe([name], answers.batch_sizes)

    def collect(self) -> Iterator[Metric]:
        self.count_pending()
        parts = {family.name: family for family in self._parts.collect()}
        counters = [parts[name] for name in self._counter_names if name in parts]
        collectors = (self._seconds, self._sizes, self._chances, self._versions)
        derived = [each.family(parts) for each in collectors]
        gauges = card_gauges(model.card for model in self._models.values())
        return map(without_empty_labels, [*counters, *derived, *gauges])
