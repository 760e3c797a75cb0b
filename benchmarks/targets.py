"""Each target, judged from the medians."""

import operator
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from comparisons import MANY_ROWS, ONE_MAPPING, ONE_ROW, START, TITLES, Figures
from costs import CLIENT_ROWS, GROWTH

PEERS = ("mosec", "mlserver", "fastapi", "onnx*", "mosec*", "mlserver*", "fastapi*")
_SIGNS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}
_MEMORY_LIMIT = 100
# As that release published them, from an AMD EPYC: on another machine the ratio means little.
_RELEASED_CLIENT_ROWS = {"cancer": 54_700, "sms": 34_200}
_GROWTH_LIMIT = 1.25  # linear, with room for noise


class Target(NamedTuple):
    """Our figure over the best of `rivals` must be `sign` `ratio`."""

    title: str
    rivals: tuple[str, ...]
    sign: str
    ratio: float
    models: tuple[str, ...] = ("cancer", "sms")


_MEMORY = (TITLES["single"]["memory"], TITLES["objects"]["memory"])
_BULK = (TITLES["objects"]["rate"], TITLES["tensors"]["rate"])
TARGETS = [
    Target(TITLES["single"]["rate"], PEERS, "≥", 3),
    Target(TITLES["single"]["rate"], ("fastapi",), "≥", 5),
    Target(TITLES["latency"]["median"], PEERS, "<", 1),
    Target(TITLES["latency"]["median"], ("ceiling",), "≤", 2),
    Target(TITLES["latency"]["p99"], PEERS, "<", 1),
    *(Target(title, PEERS, "≥", 2, ("cancer",)) for title in _BULK),
    *(Target(title, PEERS, "≥", 1.5, ("sms",)) for title in _BULK),
    Target(CLIENT_ROWS, ("0.1.0",), "≥", 2.5),
    *(Target(title, ("pipeline",), "≥", 20) for title in (ONE_ROW, ONE_MAPPING)),
    Target(MANY_ROWS, ("pipeline",), "≥", 2, ("cancer",)),
    *(Target(title, PEERS, "<", 1) for title in _MEMORY),
    *(Target(title, (f"{_MEMORY_LIMIT} MB",), "<", 1) for title in _MEMORY),
    Target(START, ("fastapi",), "≤", 0.5),
]


def _verdict(ratio: float, sign: str, wanted: float) -> list[str]:
    met = _SIGNS[sign](ratio, wanted)
    return [f"{ratio:.2f}", f"{sign} {wanted}", "met" if met else "**missed**"]


def verdicts(figures: Figures) -> Iterator[list[str]]:
    """Rows of measure, model, rival, ratio, target and result, for whatever was run."""
    for title, rivals, sign, wanted, models in TARGETS:
        for model in models:
            found = {name: median(runs) for name, runs in figures.get((title, model), {}).items()}
            found[f"{_MEMORY_LIMIT} MB"] = _MEMORY_LIMIT
            found["0.1.0"] = _RELEASED_CLIENT_ROWS[model]
            if "nearbayes" in found and (present := found.keys() & rivals):
                best = (max if sign == "≥" else min)(present, key=found.get)
                ratio = found["nearbayes"] / found[best]
                yield [title, model, best, *_verdict(ratio, sign, wanted)]
    for (title, model), sizes in figures.items():
        if title in GROWTH:
            each = [(median(runs) / int(size.replace(",", ""))) for size, runs in sizes.items()]
            steepest = max(larger / smaller for smaller, larger in pairwise(each))
            yield [title, model, "linear growth", *_verdict(steepest, "≤", _GROWTH_LIMIT)]
