"""What /metrics says. A request only appends to a list; `fold` counts the lists in bulk."""

import os
from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from prometheus_client import CollectorRegistry, Counter, disable_created_metrics
from prometheus_client.core import Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from nearbayes.api.monitoring.collectors import BulkHistogram, WorkersByVersion
from nearbayes.api.process.served_models import ServedModels
from nearbayes.core.predictor import Predictions

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 20)
_ITEMS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
_PROBABILITIES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
K = TypeVar("K")
V = TypeVar("V")


def _drained(pending: dict[K, V]) -> Iterator[tuple[K, V]]:
    while pending:
        yield pending.popitem()


class Metrics(Collector):
    """Only for the event loop's thread."""

    def __init__(self, models: ServedModels) -> None:
        self.durations: dict[tuple[str, int], list[float]] = defaultdict(list)
        """Seconds taken, by route and status."""
        self._models = models
        self._probabilities: dict[tuple[str, float], list[float]] = defaultdict(list)
        self._warned: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._batch_sizes: dict[str, list[int]] = defaultdict(list)

        disable_created_metrics()  # type: ignore[no-untyped-call]
        parts = CollectorRegistry()
        self._parts: Collector = parts
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            self._parts = MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        self._counter_names: list[str] = []

        def counter(name: str, about: str, *labels: str) -> Counter:
            self._counter_names.append(f"nearbayes_{name}")
            return Counter(f"nearbayes_{name}", about, labels, registry=parts)

        def histogram(name: str, about: str, by: str, bounds: tuple[float, ...]) -> BulkHistogram:
            return BulkHistogram(f"nearbayes_{name}", about, by, bounds, parts)

        self._requests = counter("requests", "Requests answered.", "route", "status")
        self._labels = counter("predictions", "Predictions made.", "model", "label")
        self._warnings = counter("warnings", "Warnings on predictions.", "model", "warning")
        self.failed_reloads = counter("failed_reloads", "Model folders refused.", "model")
        self._seconds = histogram("request_duration_seconds", "Time to answer.", "route", _SECONDS)
        self._sizes = histogram("batch_items", "Items in a batch.", "model", _ITEMS)
        self._chances = histogram("probability", "Of malignant or spam.", "model", _PROBABILITIES)
        self._versions = WorkersByVersion(parts)
        for name, model in models.items():  # at zero, or Prometheus would miss their first rise
            self.failed_reloads.labels(name)
            for label in model.description.labels:
                self._labels.labels(name, label)

    def record(self, name: str, predictions: Predictions[Any], is_batch: bool) -> None:
        self._probabilities[name, predictions.threshold] += predictions.probability
        if any(predictions.warnings):
            self._warned[name] += filter(None, predictions.warnings)
        if is_batch:
            self._batch_sizes[name].append(len(predictions))

    def fold(self) -> None:
        for (route, status), seconds in _drained(self.durations):
            self._requests.labels(route, status).inc(len(seconds))
            self._seconds.observe(route, seconds)
        for (name, threshold), listed in _drained(self._probabilities):
            chances = np.fromiter(listed, float, len(listed))
            self._chances.observe(name, chances)
            positives = int(np.count_nonzero(chances >= threshold))
            negative, positive = self._models[name].description.labels
            self._labels.labels(name, negative).inc(len(chances) - positives)
            self._labels.labels(name, positive).inc(positives)
        for name, warned in _drained(self._warned):
            for code, count in Tally(chain.from_iterable(warned)).items():
                self._warnings.labels(name, code).inc(count)
        for name, sizes in _drained(self._batch_sizes):
            self._sizes.observe(name, sizes)
        self._versions.stamp({(name, model.card.version) for name, model in self._models.items()})

    def collect(self) -> Iterator[Metric]:
        self.fold()
        parts = {family.name: family for family in self._parts.collect()}
        yield from (parts[name] for name in self._counter_names if name in parts)
        for derived in (self._seconds, self._sizes, self._chances, self._versions):
            yield derived.family(parts)
