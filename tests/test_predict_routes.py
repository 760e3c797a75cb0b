import json
import socket
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import BENIGN, MALIGNANT, SPAM, serving

CASES = list(map(json.loads, Path(__file__).with_name("requests.jsonl").read_text().splitlines()))
SECRET = "meet me at the clinic"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_awkward_request(server, case):
    content_type = case.get("content_type", "application/json")
    headers = {"content-type": content_type} if content_type else {}
    response = server.http.post(case["path"], content=case["body"], headers=headers)
    answer = response.json()
    statuses = case["status"] if isinstance(case["status"], list) else [case["status"]]
    assert response.status_code in statuses
    if "label" in case:
        assert answer["label"] == case["label"]
    if "warning" in case:
        assert case["warning"] in answer["warnings"]
    if "names" in case:
        assert case["names"] in response.text
    if "index" in case:
        assert case["index"] in answer["detail"][0]["loc"]
    if response.status_code == 422:
        assert all(set(problem) == {"loc", "msg", "type"} for problem in answer["detail"])


def test_label_is_positive_at_the_threshold_and_not_above_it(server):
    chance = server.http.post("/predict/cancer", json=BENIGN).json()["probabilities"]["malignant"]
    for threshold, label in [(chance, "malignant"), (chance + 1e-9, "benign")]:
        answer = server.http.post(f"/predict/cancer?threshold={threshold}", json=BENIGN).json()
        assert (answer["label"], answer["threshold"]) == (label, threshold)


def test_category_follows_the_label_at_any_threshold(server):
    answer = server.http.post("/predict/sms?threshold=0", json={"text": "Lunch?"}).json()
    assert answer["label"] == "spam"
    assert answer["category"] in ("promotion", "scam")


def test_a_batch_gives_what_single_requests_give(server):
    items = [BENIGN, MALIGNANT | {"bare_nuclei": None}, MALIGNANT, BENIGN | {"bare_nuclei": "?"}]
    batch = server.http.post("/predict/cancer/batch?explain=true", json={"items": items}).json()
    stamp = {name: batch[name] for name in ("threshold", "model_version")}
    singles = [server.http.post("/predict/cancer?explain=true", json=i).json() for i in items]
    assert [each | stamp for each in batch["predictions"]] == singles


def test_requests_that_arrive_together_each_get_their_own_answer(server):
    bodies = [{"text": SPAM[:length]} for length in range(1, 60)] + [{"text": 5}]
    expected = [server.http.post("/predict/sms", json=body).json() for body in bodies]
    connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in bodies]
    for connection, body in zip(connections, map(json.dumps, bodies), strict=True):
        head = f"POST /predict/sms HTTP/1.0\r\ncontent-length: {len(body)}\r\n\r\n"
        connection.sendall((head + body).encode())
    for connection, answer in zip(connections, expected, strict=True):
        with connection, connection.makefile("rb") as reply:
            assert json.loads(reply.read().partition(b"\r\n\r\n")[2]) == answer


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/predict/sms", {"text": "é" * 10_000}, 200),
        ("/predict/sms", {"text": "a" * 10_001}, 422),
        ("/predict/cancer/batch", {"items": [BENIGN] * 10_000}, 200),
        ("/predict/cancer/batch", {"items": [BENIGN] * 10_001}, 422),
        ("/predict/cancer/batch", {"items": []}, 200),
        ("/predict/sms/batch?explain=true", {"items": [{"text": "hi"}] * 100}, 200),
        ("/predict/sms/batch?explain=true", {"items": [{"text": "hi"}] * 101}, 422),
        ("/predict/sms/batch", {"items": [{"text": '{[,",\\' * 50}] * 2000}, 200),
        ("/predict/sms/batch", {"items": [{}] * 1_000_000}, 422),
    ],
)
def test_limits(server, path, body, status):
    assert server.http.post(path, json=body).status_code == status


def test_a_declared_large_body_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(b"POST /predict/sms HTTP/1.1\r\ncontent-length: 4194305\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_limits_and_thresholds_are_settings():
    env = {
        "NEARBAYES_MAX_BODY_BYTES": 100,
        "NEARBAYES_MAX_BATCH_ITEMS": 2,
        "NEARBAYES_SMS_THRESHOLD": 0,
    }
    with serving(env=env) as server:
        chunked = server.http.post("/predict/sms", content=iter([b" " * 60, b" " * 60]))
        assert (chunked.status_code, list(chunked.json())) == (413, ["detail"])
        three = server.http.post("/predict/sms/batch", json={"items": [{"text": ""}] * 3})
        assert "at most 2 items" in three.text
        assert server.http.post("/predict/sms", json={"text": "hi"}).json()["label"] == "spam"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/predict/cancer/batch", {"items": [{}] * 5000}),
        ("/predict/cancer", {f"key{n}": 1 for n in range(50_000)}),
        ("/predict/sms/batch", {"items": [{f"key{n}": 1 for n in range(50_000)}]}),
    ],
)
def test_at_most_100_errors_are_listed(server, path, body):
    assert len(server.http.post(path, json=body).json()["detail"]) == 100


@pytest.mark.parametrize(
    "body",
    [
        SECRET,
        f'"{SECRET}"',
        f'{{"text": ["{SECRET}"]}}',
        f'{{"{SECRET}": 1}}',
        f'{{"text": "{SECRET}',
    ],
)
@pytest.mark.parametrize("path", ["/predict/sms", "/predict/sms/batch", "/predict/cancer"])
def test_errors_and_logs_never_repeat_the_input(server, path, body):
    response = server.http.post(path, content=body)
    assert response.status_code == 422
    assert "clinic" not in response.text + server.log


def test_a_body_saved_with_a_byte_order_mark_is_read(server):
    response = server.http.post("/predict/sms", content='{"text": "hi"}'.encode("utf-8-sig"))
    assert response.json()["label"] == "ham"


def test_wrong_method_is_a_json_405(server):
    response = server.http.get("/predict/sms")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")
    assert "detail" in response.json()


@given(st.binary(max_size=30) | st.sampled_from([b"[" * 5000, b'{"text": 1e999999}']))
def test_no_bytes_give_a_500(server, body):
    assert server.http.post("/predict/sms/batch", content=body).status_code == 422
