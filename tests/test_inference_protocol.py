import json
import re
import struct
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearbayes.core.cancer.inputs import SCORE_NAMES
from support import BENIGN, MALIGNANT, SPAM, serving

SAMPLES = [BENIGN, MALIGNANT, MALIGNANT | {"bare_nuclei": None}]
ROWS = [list(each.values()) for each in SAMPLES]
FIVES = [5] * 9
LENGTH = "Inference-Header-Content-Length"


def tensor(data, shape=(1, 9), datatype="FP32", name="input-0"):
    return {"name": name, "shape": list(shape), "datatype": datatype, "data": data}


def text(data, shape=(1,)):
    return tensor(data, shape, "BYTES")


def sender(data, shape=(1,)):
    return tensor(data, shape, "BYTES", "sender")


def columns(**changes):
    named = {name: tensor([5], [1], name=name) for name in SCORE_NAMES}
    return [each | changes.get(name, {}) for name, each in named.items()]


def infer(server, model, inputs, query="", **fields):
    """Tensors whose data is bytes go as binary data."""
    tensors, binary = [dict(each) for each in inputs], b""
    for each in tensors:
        if isinstance(each.get("data"), bytes):
            each.setdefault("parameters", {"binary_data_size": len(each["data"])})
            binary += each.pop("data")
    header = json.dumps({"inputs": tensors, **fields}).encode()
    headers = {LENGTH: str(len(header))} if binary else {}
    path = f"/v2/models/{model}/infer{query}"
    return server.http.post(path, content=header + binary, headers=headers)


def outputs(response):
    assert response.status_code == 200, response.text
    return {each["name"]: each["data"] for each in response.json()["outputs"]}


@pytest.mark.parametrize(
    "inputs",
    [
        [tensor(ROWS, [3, 9])],
        [tensor([score for row in ROWS for score in row], [3, 9], "INT64")],
        [tensor(np.array(ROWS, float).tolist(), [3, 9])],
        [tensor(np.array(ROWS, "<f2").tobytes(), [3, 9], "FP16")],
        [tensor([each[name] for each in SAMPLES], [3], name=name) for name in sorted(SCORE_NAMES)],
        [
            tensor(np.array([each[name] for each in SAMPLES], "<f4").tobytes(), [3, 1], name=name)
            if len(name) % 2
            else tensor([[each[name]] for each in SAMPLES], [3, 1], name=name)
            for name in reversed(SCORE_NAMES)
        ],
    ],
    ids=["nested", "flat", "NaN", "binary", "named", "named, partly binary"],
)
def test_every_layout_gives_what_predict_gives(server, inputs):
    batch = server.http.post("/predict/cancer/batch", json={"items": SAMPLES}).json()
    response = infer(server, "cancer", inputs, id="a,NaN]")
    assert outputs(response) == {
        "label": [each["label"] for each in batch["predictions"]],
        "probabilities": [
            p for each in batch["predictions"] for p in each["probabilities"].values()
        ],
        "warnings": [",".join(each["warnings"]) for each in batch["predictions"]],
    }
    answer = response.json()
    assert [each["shape"] for each in answer["outputs"]] == [[3], [3, 2], [3]]
    assert (answer["id"], answer["model_version"]) == ("a,NaN]", batch["model_version"])
    assert answer["parameters"] == {"threshold": batch["threshold"]}


@pytest.mark.parametrize("options", [{"parameters": {"threshold": 0}}, {"query": "?threshold=0"}])
def test_threshold_and_further_outputs(server, options):
    wanted = [{"name": "category"}, {"name": "label"}]
    found = outputs(infer(server, "sms", [text(["Lunch at noon?"])], outputs=wanted, **options))
    assert list(found) == ["category", "label"]
    assert found["label"] == ["spam"]
    assert found["category"][0] in ("promotion", "scam")


def test_the_bare_nuclei_tensor_may_be_left_out(server):
    inputs = [each for each in columns() if each["name"] != "bare_nuclei"]
    (codes,) = outputs(infer(server, "cancer", inputs, outputs=[{"name": "warnings"}]))["warnings"]
    assert "missing_bare_nuclei" in codes.split(",")


@pytest.mark.parametrize(
    ("model", "empty"), [("cancer", tensor([], [0, 9])), ("sms", text([], [0]))]
)
def test_no_rows_give_every_output_with_no_rows(server, model, empty):
    listed = server.http.get(f"/v2/models/{model}").json()["outputs"]
    assert outputs(infer(server, model, [empty])) == {each["name"]: [] for each in listed}


def test_metadata_follows_the_specification(server):
    assert server.http.get("/v2/").json() == server.http.get("/v2").json()
    assert server.http.get("/v2/models/sms").json()["platform"] == "nearbayes_npz"


def test_the_most_rows_fit_in_the_wordiest_layout(server):
    inputs = [tensor([[5]] * 10_000, [10_000, 1], name=name) for name in SCORE_NAMES]
    assert len(outputs(infer(server, "cancer", inputs))["label"]) == 10_000


def prefixed(content, length=None):
    return struct.pack("<I", len(content) if length is None else length) + content


REFUSED = [
    ("cancer", [], "at least 1 item"),
    ("cancer", [tensor([5] * 30, [1, 30])], "must be [n, 9]"),
    ("cancer", [tensor(FIVES, [9])], "must be [n, 9]"),
    ("cancer", [tensor(FIVES, [1, 3, 3])], "shape: List should have at most 2"),
    ("cancer", [tensor(FIVES, [-1, 9])], "shape.0: Input should be greater"),
    ("cancer", [tensor(FIVES, [2, 9])], "needs 18 elements, not 9"),
    ("cancer", [tensor([[5] * 8, [5] * 10], [2, 9])], "9 elements in every row"),
    ("cancer", [tensor(FIVES, [10_001, 9])], "at most 10,000 rows"),
    ("cancer", [tensor([5] * 300_000, [1, 9])], "at most 10,000 rows"),
    ("cancer", [tensor([True] * 9, datatype="BOOL")], "datatype: Input should be 'FP16'"),
    ("cancer", [tensor(["5"] * 9, datatype="BYTES")], "numeric datatype"),
    ("cancer", [tensor([*FIVES[1:], True])], "data.8: Input should be a valid number"),
    ("cancer", [tensor([*FIVES[1:], "5"])], "data.8: Input should be a valid number"),
    ("cancer", [tensor([*FIVES[1:], 10**400])], "data.8: Input should be a valid number"),
    ("cancer", [tensor([*FIVES[1:], 5.5])], "0.mitoses: A score is a whole number"),
    ("cancer", [tensor([*FIVES[1:], None])], "0.mitoses: A score is a whole number"),
    ("cancer", columns(bare_nuclei={"data": [np.inf]}), "0.bare_nuclei: A score"),
    ("cancer", [tensor(bytes(35))], "takes 36 bytes, not 35"),
    ("cancer", [tensor(bytes(35)) | {"parameters": {"binary_data_size": 36}}], "but 35 follow"),
    ("cancer", [tensor(bytes(37)) | {"parameters": {"binary_data_size": 36}}], "but 37 follow"),
    ("cancer", [tensor(FIVES) | {"parameters": {"binary_data_size": 0}}], "either data or"),
    ("cancer", [{"name": "x", "shape": [1, 9], "datatype": "FP32"}], "either data or"),
    ("cancer", columns()[:-1], "mitoses: Field required"),
    ("cancer", columns(mitoses={"name": "radius_mean"}), "Wisconsin Diagnostic"),
    ("cancer", columns(mitoses={"name": "bare_nuclei"}), "same name"),
    ("cancer", columns(mitoses={"shape": [2], "data": [5, 5]}), "first one's 1 rows"),
    ("cancer", columns(mitoses={"shape": [1, 2], "data": [5, 5]}), "[n] or [n, 1]"),
    ("sms", [text([SPAM]), text([SPAM])], "one BYTES tensor"),
    ("sms", [sender([SPAM])], "one BYTES tensor of texts"),
    ("sms", [text(["Hi"]), sender([SPAM]), sender([SPAM])], "perhaps one named sender"),
    ("sms", [text(["Hi"]), sender([SPAM, SPAM], [2])], "one sender for each text"),
    ("sms", [text(["Hi"]), sender([SPAM * 3])], "1.data.0: String should have at most 254"),
    ("sms", [text(["Hi"]), tensor([72975], [1], "INT64", "sender")], "BYTES, not INT64"),
    ("sms", [text([SPAM, SPAM], [1, 2])], "[n] or [n, 1]"),
    ("sms", [tensor([5], [1])], "BYTES, not FP32"),
    ("sms", [text([5])], "data.0: Input should be a valid string"),
    ("sms", [text(["aGk="]) | {"parameters": {"content_type": "base64"}}], "content_type"),
    ("sms", [text(prefixed(b"a" * 10_001))], "at most 10000 characters"),
    ("sms", [text(prefixed(b"\xff"))], "Element 0 is not UTF-8"),
    ("sms", [text(prefixed(b"hi", 2**32 - 1))], "ends before element 0"),
    ("sms", [text(prefixed(b"hi") + b"\0", [2])], "ends before element 1"),
    ("sms", [text(prefixed(SPAM.encode()) * 2)], "more elements than the shape"),
]


@pytest.mark.parametrize(("model", "inputs", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_bad_tensor_is_refused_by_its_cause(server, model, inputs, cause):
    response = infer(server, model, inputs)
    assert (response.status_code, list(response.json())) == (400, ["error"])
    assert cause in response.json()["error"]
    assert SPAM not in response.text


@pytest.mark.parametrize(
    ("fields", "headers", "cause"),
    [
        ({"outputs": [{"name": "category"}]}, {}, "choose from label, probabilities, warnings"),
        ({"parameters": {"threshold": float("nan")}}, {}, "parameters.threshold"),
        ({"parameters": {"flag": "ham"}}, {}, "parameters.flag"),
        ({"parameters": {"flag": "scam"}}, {}, "A flag is for sms"),
        ({"parameters": {"threshold": True}}, {}, "parameters.threshold"),
        ({"id": "\ud800"}, {}, "body.id"),
        ({}, {LENGTH: "many"}, LENGTH),
        ({}, {LENGTH: "-1"}, LENGTH),
        ({}, {LENGTH: "9999"}, "The body has only"),
        ({}, {LENGTH: "5"}, "Invalid JSON"),
        ({}, {"Content-Encoding": "gzip"}, "uncompressed"),
    ],
)
def test_a_bad_envelope_is_refused_by_its_cause(server, fields, headers, cause):
    body = json.dumps({"inputs": [tensor(FIVES)], **fields})
    response = server.http.post("/v2/models/cancer/infer", content=body, headers=headers)
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    "request_line",
    [
        "GET /v2/models/iris",
        "GET /v2/models/iris/ready",
        "GET /v2/models/sms/versions/1",
        "GET /v2/models/sms/versions/1/ready",
        "POST /v2/models/iris/infer",
        "POST /v2/models/sms/versions/1/infer",
    ],
)
def test_an_unknown_model_or_version_is_not_found(server, request_line):
    response = server.http.request(*request_line.split())
    assert (response.status_code, list(response.json())) == (404, ["error"])


@pytest.mark.parametrize("model", ["cancer", "sms"])
def test_the_documented_example_runs(server, model):
    path = f"/v2/models/{model}/infer"
    body = server.http.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]
    (example,) = body["content"]["application/json"]["examples"].values()
    assert len(outputs(server.http.post(path, json=example["value"]))["label"]) == 2


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
DATATYPES = {"FP16": 2, "FP32": 4, "FP64": 8, "INT8": 1, "UINT32": 4, "INT64": 8, "UINT64": 8}


@st.composite
def damaged_requests(draw):
    """Nearly right, so that they reach the decoder's last checks."""
    model, rows = draw(st.sampled_from(["cancer", "sms"])), draw(st.integers(0, 2))
    if model == "cancer":
        datatype, width = draw(st.sampled_from(list(DATATYPES.items())))
        size = rows * 9 * width
        listed = st.lists(st.integers(1, 10), min_size=rows * 9, max_size=rows * 9)
        data = draw(listed | st.binary(min_size=size, max_size=size))
        inputs = draw(st.sampled_from([[tensor(data, [rows, 9], datatype)], columns()]))
    else:
        texts = draw(st.lists(st.text(max_size=5), min_size=rows, max_size=rows))
        raw = b"".join(prefixed(each.encode()) for each in texts)
        inputs = [text(draw(st.sampled_from([texts, raw])), [rows])]
    victim = draw(st.sampled_from(inputs))
    damage = {
        "name": JUNK | st.sampled_from(SCORE_NAMES),
        "shape": JUNK | st.lists(st.integers(0, 10) | st.integers(), max_size=3),
        "datatype": JUNK | st.sampled_from([*DATATYPES, "BYTES"]),
        "data": JUNK | st.binary(max_size=40) | st.lists(JUNK, min_size=9, max_size=9),
        "parameters": JUNK | st.fixed_dictionaries({"binary_data_size": st.integers()}),
    }
    for field in draw(st.lists(st.sampled_from(list(damage)), max_size=2)):
        victim[field] = draw(damage[field])
    return model, inputs


@settings(max_examples=300)
@given(damaged_requests())
def test_no_tensor_gives_a_500(server, request_):
    model, inputs = request_
    response = infer(server, model, inputs)
    if response.status_code == 200:
        assert len(outputs(response)["label"]) == inputs[0]["shape"][0]
    else:
        assert (response.status_code, list(response.json())) == (400, ["error"])


def test_keys_limits_metrics_a_prefix_and_draining_apply():
    settings = {"API_KEYS": "open-sesame", "ROOT_PATH": "/ml", "MAX_BATCH_ITEMS": 3}
    with serving(env={f"NEARBAYES_{name}": value for name, value in settings.items()}) as server:
        server.http.base_url = f"{server.url}/ml"
        assert server.http.get("/v2/health/ready").json() == {"ready": True}
        assert server.http.get("/v2/models/sms/ready").json() == {"name": "sms", "ready": True}
        for refused in infer(server, "sms", [text([SPAM])]), server.http.get("/v2/models/sms"):
            assert (refused.status_code, list(refused.json())) == (401, ["error"])
        server.http.headers["X-API-Key"] = "open-sesame"
        (version,) = server.http.get("/v2/models/sms").json()["versions"]
        found = outputs(infer(server, f"sms/versions/{version}", [text([SPAM] * 3, [3])]))
        assert found["label"] == ["spam"] * 3
        assert "at most 3 rows" in infer(server, "sms", [text([SPAM] * 4, [4])]).json()["error"]
        metrics = server.http.get("/metrics").text

        server.process.terminate()
        while (readiness := server.http.get("/v2/health/ready")).is_success:
            time.sleep(0.01)
        assert (readiness.status_code, readiness.json()) == (503, {"ready": False})
        assert server.http.get("/v2/models/sms/ready").status_code == 503
    assert re.search(r'predictions_total\{.*label="spam".*\} 3', metrics)
    assert 'route="/v2/models/{name}/ready"' in metrics
    assert 'route="/v2/models/sms/versions/{version}/infer"' in metrics
