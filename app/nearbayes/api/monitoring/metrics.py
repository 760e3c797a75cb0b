"""What /metrics says. A request only appends to lists, which `count_pending` counts in bulk."""

from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import Any, TypeVar, get_args

from prometheus_client import CollectorRegistry, Counter, disable_created_metrics
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from nearbayes.api.monitoring.cards import card_gauges
from nearbayes.api.monitoring.collectors import BulkHistogram, WorkersByVersion, of_all_workers
from nearbayes.api.process.served_models import CORRECTIONS, ServedModels
from nearbayes.core.answers import Category, CorrectionKind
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

    def __init__(self, models: ServedModels, predict_routes: Iterable[str]) -> None:
        self.durations: dict[tuple[str, int], list[float]] = defaultdict(list)
        """Seconds taken, by route and status."""
        self._models = models
        self._probabilities: dict[str, list[float]] = defaultdict(list)
        self._flagged: dict[str, list[bool]] = defaultdict(list)
        self._warned: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._batch_sizes: dict[str, list[int]] = defaultdict(list)
        self._columns: dict[tuple[str, str], list[str | None]] = defaultdict(list)

        disable_created_metrics()  # type: ignore[no-untyped-call]
        parts = CollectorRegistry()
        self._parts = of_all_workers(parts)
        self._counter_names: list[str] = []

        def counter(name: str, about: str, *labels: str) -> Counter:
            self._counter_names.append(f"nearbayes_{name}")
            return Counter(f"nearbayes_{name}", about, labels, registry=parts)

        def histogram(name: str, about: str, by: str, bounds: tuple[float, ...]) -> BulkHistogram:
            return BulkHistogram(f"nearbayes_{name}", about, by, bounds, parts)

        self._requests = counter("requests", "Requests answered.", "route", "status")
        self._labels = counter("predictions", "Predictions made.", "model", "label")
        self._warnings = counter("warnings", "Warnings on predictions.", "model", "warning")
        self._by_column = {
            "category": counter("categories", "Predictions by category.", "model", "category"),
            "correction": counter("corrections", "Answers that a row decided.", "model", "kind"),
        }
        self.failed_reloads = counter("failed_reloads", "Models or corrections refused.", "model")
        self._seconds = histogram("request_duration_seconds", "Time to answer.", "route", _SECONDS)
        self._sizes = histogram("batch_items", "Items in a batch.", "model", _ITEMS)
        self._chances = histogram("probability", "Of malignant or spam.", "model", _PROBABILITIES)
        self._versions = WorkersByVersion(parts)
        self._start_at_zero(predict_routes)

    def _start_at_zero(self, predict_routes: Iterable[str]) -> None:
        """Prometheus misses the first rise of a counter that it has never seen at zero."""
        for route, status in product(predict_routes, (200, 500, 503)):
            self._requests.labels(route, status)
        for name, model in self._models.items():
            self.failed_reloads.labels(name)
            for label in model.description.labels:
                self._labels.labels(name, label)
        if "sms" not in self._models:
            return
        self.failed_reloads.labels(CORRECTIONS)
        for category in get_args(Category):
            self._by_column["category"].labels("sms", category)
        for kind in get_args(CorrectionKind):
            self._by_column["correction"].labels("sms", kind)

    def record(self, name: str, predictions: Predictions[Any], is_batch: bool) -> None:
        self._probabilities[name] += predictions.probability
        self._flagged[name] += predictions.flagged
        if any(predictions.warnings):
            self._warned[name] += filter(None, predictions.warnings)
        for column, values in predictions.extras.items():
            if column in self._by_column:
                self._columns[name, column] += values
        if is_batch:
            self._batch_sizes[name].append(len(predictions))

    def count_pending(self) -> None:
        for (route, status), seconds in _drained(self.durations):
            self._requests.labels(route, status).inc(len(seconds))
            self._seconds.observe(route, seconds)
        for name, chances in _drained(self._probabilities):
            self._chances.observe(name, chances)
        for name, flagged in _drained(self._flagged):
            negative, positive = self._models[name].description.labels
            self._labels.labels(name, negative).inc(flagged.count(False))
            self._labels.labels(name, positive).inc(flagged.count(True))
        for name, warned in _drained(self._warned):
            for code, count in Tally(chain.from_iterable(warned)).items():
                self._warnings.labels(name, code).inc(count)
        for (name, column), values in _drained(self._columns):
            for value, count in Tally(filter(None, values)).items():
                self._by_column[column].labels(name, value).inc(count)
        for name, sizes in _drained(self._batch_sizes):
            self._sizes.observe(name, sizes)
        versions = {(name, model.card.version) for name, model in self._models.items()}
        if "sms" in self._models and (corrections := self._models["sms"].corrections):
            versions.add((CORRECTIONS, corrections.version))
        self._versions.stamp(versions)

    def collect(self) -> Iterator[Metric]:
        self.count_pending()
        parts = {family.name: family for family in self._parts.collect()}
        yield from (parts[name] for name in self._counter_names if name in parts)
        for derived in (self._seconds, self._sizes, self._chances, self._versions):
            yield derived.family(parts)
        yield from card_gauges(model.card for model in self._models.values())
