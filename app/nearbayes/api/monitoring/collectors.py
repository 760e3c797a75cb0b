"""Two kinds of metric that prometheus-client lacks, built on the counters and gauges it shares
between workers. Each reads those back in `family`, and gives Prometheus the usual form."""

import multiprocessing
import os
import time
from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import CollectorRegistry, Counter, Gauge
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric, Sample
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from nearbayes.api.monitoring.logs import logger

Families = Mapping[str, Metric]


def of_all_workers(own: CollectorRegistry) -> Collector:
    """The counts of every worker together. One worker's share would mislead, so it gives none."""
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        return MultiProcessCollector(None)  # type: ignore[no-untyped-call]
    if multiprocessing.parent_process():  # as under `uvicorn --workers 2`
        logger.warning(
            "/metrics has no counts, as the workers can't share them. "
            "Use `nearbayes serve`, or set PROMETHEUS_MULTIPROC_DIR to an empty folder"
        )
        return CollectorRegistry()
    return own


class BulkHistogram:
    """Takes a whole array at once: 0.05 µs a value, where `Histogram.observe` takes 0.7 to 2."""

    def __init__(
        self,
        name: str,
        about: str,
        labels: Sequence[str],
        bounds: Sequence[float],
        parts: CollectorRegistry,
    ) -> None:
        self._name, self._about, self._labels = name, about, labels
        self._bounds = np.array(bounds, float)
        self._counts = Counter(f"{name}_in", about, [*labels, "bucket"], registry=parts)
        self._sums = Counter(f"{name}_summed", about, labels, registry=parts)

    def observe(self, labels: Sequence[str], values: ArrayLike) -> None:
        array = np.asarray(values, float)
        for bucket, count in enumerate(np.bincount(self._bounds.searchsorted(array)).tolist()):
            if count:
                self._counts.labels(*labels, bucket).inc(count)
        self._sums.labels(*labels).inc(float(array.sum()))

    def family(self, parts: Families) -> Metric:
        edges = [*map(str, self._bounds.tolist()), "+Inf"]
        counts: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0] * len(edges))
        for labels, count in _totals(parts, f"{self._name}_in"):
            counts[self._series(labels)][int(labels["bucket"])] = count
        family = HistogramMetricFamily(self._name, self._about, labels=self._labels)
        for labels, total in _totals(parts, f"{self._name}_summed"):
            series = self._series(labels)
            buckets = zip(edges, np.cumsum(counts[series]).tolist(), strict=True)
            family.add_metric(series, list(buckets), total)
        return family

    def _series(self, labels: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(labels[name] for name in self._labels)


class WorkersByVersion:
    """Each worker keeps stamping the time on its versions, since a killed one can't clear up."""

    _NAME, _ABOUT = "nearbayes_model_workers", "Workers that serve each version of a model."
    _LABELS = ("model", "version")
    _DEAD_AFTER_SECONDS = 3

    def __init__(self, parts: CollectorRegistry) -> None:
        self._seen = Gauge(f"{self._NAME}_seen", self._ABOUT, self._LABELS, registry=parts)
        self._served: set[tuple[str, str]] = set()

    def stamp(self, served: set[tuple[str, str]]) -> None:
        for labels in self._served - served:
            self._seen.labels(*labels).set(0)
        for labels in served:
            self._seen.labels(*labels).set_to_current_time()
        self._served = served

    def family(self, parts: Families) -> Metric:
        workers = Tally(
            tuple(sample.labels[name] for name in self._LABELS)
            for sample in _samples(parts, f"{self._NAME}_seen")
            if sample.value > time.time() - self._DEAD_AFTER_SECONDS
        )
        family = GaugeMetricFamily(self._NAME, self._ABOUT, labels=self._LABELS)
        for labels, count in workers.items():
            family.add_metric(labels, count)
        return family


def without_empty_labels(family: Metric) -> Metric:
    """Prometheus takes an empty label for an absent one, but a person's `grep` doesn't."""
    family.samples = [
        sample._replace(labels={name: value for name, value in sample.labels.items() if value})
        for sample in family.samples
    ]
    return family


def _samples(parts: Families, name: str) -> list[Sample]:
    return parts[name].samples if name in parts else []


def _totals(parts: Families, name: str) -> Iterable[tuple[Mapping[str, str], float]]:
    samples = _samples(parts, name)
    return [(sample.labels, sample.value) for sample in samples if sample.name.endswith("_total")]
