import gzip
import json
import socket
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearbayes import InputError
from nearbayes.api.predict.routes import SingleRoute
from nearbayes.core.loading import MODELS
from support import BENIGN, MALIGNANT, SPAM, serving

CASES = list(map(json.loads, Path(__file__).with_name("requests.jsonl").read_text().splitlines()))
SECRET = "meet me at the clinic"
TENSOR = {"name": "scores", "datatype": "FP32", "shape": [1, 9], "data": [1] * 9}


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


@pytest.mark.parametrize("path", ["/predict/sms", "/predict/sms/batch", "/v2/models/sms/infer"])
@pytest.mark.parametrize(
    ("sent", "advice"),
    [
        ({"data": {"text": SECRET}}, "is a form"),
        ({"data": {"items[0][text]": SECRET}}, "is a form"),
        ({"files": {"text": SECRET.encode("utf-16")}}, "is a form"),
        ({"content": f"'{{text: {SECRET}}}'"}, "cmd.exe"),
        ({"content": "\r\n"}, "is empty"),
    ],
)
def test_a_body_that_is_not_json_has_its_mistake_named(server, path, sent, advice):
    response = server.http.post(path, **sent)
    assert response.is_client_error
    assert advice in response.text
    assert "clinic" not in response.text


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
    paths = [f"/predict/sms{query}" for query in ("", "?threshold=0", "?threshold=2")] * 20
    calls = list(zip(paths, map(json.dumps, bodies), strict=True))
    expected = [server.http.post(path, content=body).json() for path, body in calls]
    connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in calls]
    for connection, (path, body) in zip(connections, calls, strict=True):
        head = f"POST {path} HTTP/1.0\r\ncontent-length: {len(body)}\r\n\r\n"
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
        connection.sendall(
            b"POST /predict/sms HTTP/1.1\r\nhost: a\r\ncontent-length: 4194305\r\n\r\n"
        )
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


@pytest.mark.parametrize("path", ["/predict/sms", "/predict/sms/batch", "/v2/models/sms/infer"])
def test_an_unknown_parameter_is_refused(server, path):
    tensor = {"name": "text", "datatype": "BYTES", "shape": [1], "data": ["hi"]}
    body = {"sms": {"text": "hi"}, "batch": {"items": []}, "infer": {"inputs": [tensor]}}
    post = partial(server.http.post, path, json=body[path.rpartition("/")[2]])
    assert post(params={"threshold": 0.9}).is_success
    response = post(params={"treshold": 0.9, SECRET: 1})
    assert response.is_client_error
    assert "treshold" in response.text
    assert "choose from threshold, explain" in response.text
    assert "clinic" not in response.text


@pytest.mark.parametrize("path", ["/predict/sms", "/predict/sms/batch", "/v2/models/sms/infer"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(b'{"text": "hi"}', mtime=0), "gzip"),
        ('{"text": "café"}'.encode("latin-1"), "not UTF-8 at byte 13"),
        ('{"text": "hi"}'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_body_that_is_not_utf_8_is_told_what_to_send(server, path, body, cause):
    response = server.http.post(path, content=body)
    assert response.is_client_error
    assert cause in response.text
    assert "send uncompressed JSON in UTF-8" in response.text


@pytest.mark.parametrize("cut", [rb"\ud83d", *("😀".encode()[:n] for n in (1, 2, 3)), b"\xe2\x9d"])
def test_a_text_cut_in_an_emoji_is_scored(server, cut):
    def same_answer(path, body):
        mended = server.http.post(path, content=body % "\ufffd".encode())
        assert mended.status_code == 200
        return server.http.post(path, content=body % cut).json() == mended.json()

    assert same_answer("/predict/sms?explain=true", b'{"text": "Win a prize%s"}')
    assert same_answer("/predict/sms/batch", b'{"items": [{"text": "hi"}, {"text": "Soon %s"}]}')
    tensor = b'{"name": "text", "datatype": "BYTES", "shape": [1], %s}'
    assert same_answer("/v2/models/sms/infer", b'{"inputs": [%s]}' % tensor % b'"data": ["Hi %s"]')
    size = b'"parameters": {"binary_data_size": %d}' % (len(cut) + 4)
    head = b'{"inputs": [%s]}' % tensor % size
    binary = server.http.post(
        "/v2/models/sms/infer",
        content=head + len(cut).to_bytes(4, "little") + cut,
        headers={"Inference-Header-Content-Length": str(len(head))},
    )
    assert binary.json()["outputs"][0]["data"] == ["ham"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/predict/sms", {"text": "hi", "id": "\ud83d"}),
        ("/predict/sms", {"text": "hi", "\ud83d": 1}),
        ("/predict/cancer", BENIGN | {"bare_nuclei": "\ud83d", "mitoses": "\ud83d"}),
        ("/predict/sms/batch", {"items": [], "\ud83d": 1}),
        ("/v2/models/cancer/infer", {"inputs": [TENSOR], "id": "\ud83d"}),
        ("/v2/models/cancer/infer", {"inputs": [TENSOR | {"name": "\ud83d"}, TENSOR]}),
        ("/v2/models/cancer/infer", {"inputs": [TENSOR | {"data": ["\ud83d"] * 9}]}),
        ("/v2/models/cancer/infer", {"inputs": [TENSOR | {"data": [10**400] * 9}]}),
        ("/v2/models/cancer/infer", {"inputs": [TENSOR | {"data": [[]] + [1] * 8}]}),
    ],
)
def test_odd_values_outside_a_text_are_refused(server, path, body):
    assert server.http.post(path, content=json.dumps(body)).is_client_error


@pytest.mark.parametrize("given_id", ["m1", "", "é" * 128, "007", 0, -5, 2**70])
@pytest.mark.parametrize(
    ("name", "item"),
    [("sms", {"text": "hi"}), ("cancer", BENIGN), ("cancer", BENIGN | {"mitoses": "1"})],
)
def test_an_id_comes_back_unchanged_and_changes_nothing_else(server, name, item, given_id):
    plain = server.http.post(f"/predict/{name}", json=item).json()
    assert "id" not in plain
    named = item | {"id": given_id}
    assert server.http.post(f"/predict/{name}", json=named).json() == plain | {"id": given_id}
    batch = server.http.post(f"/predict/{name}/batch", json={"items": [item, named]}).json()
    assert [each.get("id", "none") for each in batch["predictions"]] == ["none", given_id]


@pytest.mark.parametrize("given_id", ["a" * 129, 1.5, 1.0, True, [1]])
def test_a_bad_id_is_refused(server, given_id):
    [problem] = server.http.post("/predict/sms", json={"text": "", "id": given_id}).json()["detail"]
    assert (problem["loc"], problem["type"]) == (["body", "id"], "id")


def test_partial_answers_each_bad_item_in_its_place(server):
    good = {"id": SECRET, "text": SPAM}
    items = [{"id": 2, "text": None}, good, "hi", {"id": 1.5, "text": "hi"}, good, {"id": "last"}]
    response = server.http.post("/predict/sms/batch?partial=true", json={"items": items})
    found = response.json()["predictions"]
    alone = server.http.post("/predict/sms/batch", json={"items": [good]}).json()["predictions"]
    assert [found[1]] == [found[4]] == alone
    assert found[0] == {
        "id": 2,
        "error": [
            {"loc": ["text"], "msg": "Input should be a valid string", "type": "string_type"}
        ],
    }
    assert [list(found[at]) for at in (2, 3, 5)] == [["error"], ["error"], ["id", "error"]]
    assert server.http.post("/predict/sms/batch", json={"items": items}).status_code == 422
    assert "clinic" not in server.log + server.http.get("/metrics").text


def test_partial_with_no_good_item_or_no_good_batch(server):
    post = partial(server.http.post, "/predict/cancer/batch?partial=true")
    [only] = post(json={"items": [dict.fromkeys(map(str, range(50)))]}).json()["predictions"]
    assert len(only["error"]) == 10
    assert post(json={"items": [{}] * 10_001}).status_code == 422
    assert post(json=[BENIGN]).status_code == 422


VALUES = (
    st.integers(-1, 12)
    | st.sampled_from([None, True, 5.0, 5.5, "5", "?", [], 2**64, "\ud83d"])
    | st.sampled_from([128, 129, 10_000, 10_001]).map("é".__mul__)
)


@pytest.mark.parametrize("description", MODELS.values(), ids=MODELS)
@given(data=st.data())
def test_the_quick_reader_agrees_with_the_rule(description, data):
    fields = st.sampled_from([*description.fields, "id", "other"])
    item = next(iter(description.examples.values()))
    item = item | data.draw(st.dictionaries(fields, VALUES, max_size=2))
    item.pop(data.draw(st.none() | fields), None)
    body = json.dumps(item).encode()
    route = SingleRoute("", description, 1)
    if problems := description.item.problems(item, ("body",)):
        with pytest.raises(InputError) as error:
            route.read(body)
        assert error.value.problems == problems
    else:
        assert route.read(body) == description.item.one(item)


@pytest.mark.parametrize("rows", [1, 2, 7281, 7282])  # either side of MessagePack's header sizes
def test_a_tensor_of_integers_gives_what_floats_give(server, rows):
    def answer(row):
        tensor = TENSOR | {"shape": [rows, 9], "data": row * rows}
        return server.http.post("/v2/models/cancer/infer", json={"inputs": [tensor]})

    row = [5, 1, 2, 3, 4, None, 6, 7, 10]
    assert answer(row).content == answer([5.0, *row[1:]]).raise_for_status().content


def test_wrong_method_is_a_json_405(server):
    response = server.http.get("/predict/sms")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")
    assert "detail" in response.json()


@given(st.binary(max_size=30) | st.sampled_from([b"[" * 5000, b'{"text": 1e999999}']))
def test_no_bytes_give_a_500(server, body):
    assert server.http.post("/predict/sms/batch", content=body).status_code == 422
