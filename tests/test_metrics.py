import re

from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry, Histogram

from nearbayes.api.monitoring.collectors import BulkHistogram
from operating import metric
from support import BENIGN, MALIGNANT, ROOT


def test_metrics_count_what_was_answered(server):
    expected = [
        (1, "requests_total", {"route": "/predict/cancer", "status": "200"}),
        (1, "requests_total", {"route": "/predict/cancer", "status": "422"}),
        (1, "requests_total", {"route": "/v2/models/sms/versions/{version}/infer"}),
        (2, "request_duration_seconds_count", {"route": "/predict/cancer"}),
        (3, "predictions_total", {"model": "cancer", "label": "malignant"}),
        (2, "predictions_total", {"model": "cancer", "label": "benign"}),
        (3, "probability_bucket", {"model": "cancer", "le": "0.5"}),
        (5, "probability_count", {"model": "cancer"}),
        (2, "warnings_total", {"model": "cancer", "warning": "missing_bare_nuclei"}),
        (2, "batch_items_count", {"model": "cancer"}),
        (4, "batch_items_sum", {"model": "cancer"}),
    ]
    before = [metric(server, name, **labels) for _, name, labels in expected]
    lacking = [sample | {"bare_nuclei": None} for sample in (BENIGN, MALIGNANT)]
    server.http.post("/predict/cancer?threshold=0", json=BENIGN)
    server.http.post("/predict/cancer", json={})
    server.http.post("/v2/models/sms/versions/unknown/infer", json={})
    server.http.post("/predict/cancer/batch", json={"items": [BENIGN, MALIGNANT, *lacking]})
    server.http.post("/predict/cancer/batch", json={"items": []})
    for (rise, name, labels), start in zip(expected, before, strict=True):
        assert metric(server, name, **labels) - start == rise, name


@given(st.lists(st.lists(st.integers(0, 12)), min_size=1))
def test_a_bulk_histogram_is_the_librarys_histogram(batches):
    parts = CollectorRegistry()
    bulk = BulkHistogram("size", "", "model", (1, 3, 10), parts)
    usual = Histogram("size", "", ["model"], buckets=(1, 3, 10), registry=None)
    child = usual.labels("sms")
    for batch in batches:
        bulk.observe("sms", batch)
        for value in batch:
            child.observe(value)
    ours = bulk.family({family.name: family for family in parts.collect()}).samples
    assert ours == [each for each in usual.collect()[0].samples if each.name != "size_created"]


def test_the_alerts_and_the_manual_name_metrics_that_exist(server):
    server.http.post("/predict/cancer/batch", json={"items": [BENIGN | {"bare_nuclei": None}]})
    served = set(re.findall(r"nearbayes_\w+", server.http.get("/metrics").text))
    for page in ("deploy/prometheus/alerts.yml", "docs/operations.md"):
        named = set(re.findall(r"nearbayes_\w+", (ROOT / page).read_text(encoding="utf-8")))
        assert named
        assert named <= served
