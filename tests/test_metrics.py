import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry, Histogram

from nearbayes.api.monitoring.cards import card_gauges
from nearbayes.api.monitoring.collectors import BulkHistogram
from nearbayes.core.folder import Card
from nearbayes.core.quality import quality
from operating import edit_card, metric, wait_for
from support import BENIGN, MALIGNANT, ROOT, SPAM, serving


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


def test_categories_are_counted_as_answered(server):
    texts = [SPAM, "Lunch at noon?", "See you at home tonight"]
    categories = ("personal", "service", "promotion", "scam")
    before = [metric(server, "categories_total", category=each) for each in categories]
    batch = server.http.post("/predict/sms/batch", json={"items": [{"text": t} for t in texts]})
    single = server.http.post("/predict/sms?explain=true", json={"text": SPAM})
    answered = [each["category"] for each in [*batch.json()["predictions"], single.json()]]
    for category, start in zip(categories, before, strict=True):
        rise = metric(server, "categories_total", category=category) - start
        assert rise == answered.count(category)


def test_corrections_are_counted_with_their_version_and_none_of_their_rows(tmp_path):
    table = tmp_path / "corrections.csv"
    table.write_text("label,text,host\nham,Your ride is here,\nscam,,parcel-fee.example\n")
    texts = ["Your ride is here", "your ride is HERE", "See https://parcel-fee.example/r", "Hello"]
    with serving("--workers", 2, "--corrections", table) as server:
        batch = server.http.post("/predict/sms/batch", json={"items": [{"text": t} for t in texts]})
        in_force = {"model": "corrections", "version": batch.json()["corrections_version"]}
        wait_for(lambda: metric(server, "corrections_total") == 3)
        assert metric(server, "corrections_total", kind="host") == 1
        wait_for(lambda: metric(server, "model_workers", **in_force) == 2)

        table.write_text("label,text\nunheard of,Your ride is here\n")
        wait_for(lambda: metric(server, "failed_reloads_total", model="corrections") == 2)
        assert metric(server, "model_workers", **in_force) == 2

        table.write_text("label,text\nham,Your ride is here\n")
        wait_for(lambda: metric(server, "model_workers", **in_force) == 0)
        assert metric(server, "model_workers", model="corrections") == 2
        assert not re.search("ride|parcel", server.http.get("/metrics").text)


def test_the_baseline_is_that_of_the_cards_held_out_rows():
    card = Card.model_validate_json((ROOT / "models/sms/card.json").read_bytes())
    ham, spam = [0.0, 0.1, 0.15, 0.25], [0.25, 0.75, 0.7, 0.85]
    card.quality = {
        "held_out": quality([0] * 4 + [1] * 4, ham + spam, 0.5),
        "held_out_scams": quality([0, 0, 0, 1], [0.0, 0.0, 0.1, 0.7], 0.5),
    }
    _, mean, unsure = card_gauges([card])
    assert [each.labels["flag"] for each in mean.samples] == ["", "scam"]
    assert [each.value for each in mean.samples] == pytest.approx([sum(ham + spam) / 8, 0.2])
    assert [each.value for each in unsure.samples] == pytest.approx([0.25, 0.75, 0, 1])


def test_a_new_service_has_failures_at_zero_and_whatever_its_cards_hold(models):
    shutil.rmtree(models / "sms")
    shutil.copytree(ROOT / "tests/released/format-1-tuned/sms", models / "sms")
    edit_card(models / "cancer", quality={}, trained_at="1970-01-01T02:00:00+01:00")
    with serving("--models", models) as server:
        text = server.http.get("/metrics").text
    assert re.findall(r'^nearbayes_baseline_probability{model="(\w+)"', text, re.M) == ["sms"]
    dates = re.findall(r"^nearbayes_model_trained_timestamp_seconds(.*)", text, re.M)
    assert dates == ['{model="cancer"} 3600.0']
    assert 'nearbayes_requests_total{route="/predict/sms",status="500"} 0.0' in text
    assert 'nearbayes_failed_reloads_total{model="corrections"} 0.0' in text


@given(st.lists(st.lists(st.integers(0, 12)), min_size=1))
def test_a_bulk_histogram_is_the_librarys_histogram(batches):
    parts = CollectorRegistry()
    bulk = BulkHistogram("size", "", ["model"], (1, 3, 10), parts)
    usual = Histogram("size", "", ["model"], buckets=(1, 3, 10), registry=None)
    child = usual.labels("sms")
    for batch in batches:
        bulk.observe(["sms"], batch)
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


def test_an_answer_that_a_ham_row_decided_counts_as_ham_at_any_threshold(tmp_path):
    (table := tmp_path / "corrections.csv").write_text("label,text\nham,Lunch at noon?\n")
    with serving("--corrections", table) as server:
        server.http.post("/predict/sms?threshold=0", json={"text": "Lunch at noon?"})
        assert metric(server, "predictions_total", model="sms", label="ham") == 1
