"""Triton's and KServe's own clients, unmodified."""

import asyncio
import re

import numpy as np
import pytest

from support import BENIGN, MALIGNANT, ROOT, SPAM

REASON = "needs nearbayes's `protocol-clients` extra"
SAMPLES = [BENIGN, MALIGNANT, MALIGNANT | {"bare_nuclei": None}]
TEXTS = ["Lunch at noon?", SPAM, "", "Ça va? 👋"]
TENSORS = {
    "cancer": (SAMPLES, "FP32", np.array([list(each.values()) for each in SAMPLES], np.float32)),
    "sms": ([{"text": text} for text in TEXTS], "BYTES", np.array(TEXTS, object)),
}
each_model = pytest.mark.parametrize("model", TENSORS)
each_encoding = pytest.mark.parametrize("binary", [True, False], ids=["binary", "JSON"])


@pytest.fixture
def triton():
    return pytest.importorskip("tritonclient.http", reason=REASON)


@pytest.fixture
def kserve():
    return pytest.importorskip("kserve", reason=REASON)


def assert_same_as_predict(server, model, labels, probabilities):
    batch = server.http.post(f"/predict/{model}/batch", json={"items": TENSORS[model][0]})
    expected = batch.json()["predictions"]
    assert labels.astype(str).tolist() == [each["label"] for each in expected]
    assert probabilities.tolist() == [list(each["probabilities"].values()) for each in expected]


@each_model
@each_encoding
def test_tritonclient_infers(triton, server, model, binary):
    _, datatype, array = TENSORS[model]
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        metadata = client.get_model_metadata(model)
        tensor = triton.InferInput(metadata["inputs"][0]["name"], list(array.shape), datatype)
        tensor.set_data_from_numpy(array, binary_data=binary)
        mixed = [
            triton.InferRequestedOutput(each["name"], binary_data=bool(position % 2) == binary)
            for position, each in enumerate(metadata["outputs"])
        ]
        for options in {}, {"outputs": mixed, "model_version": metadata["versions"][0]}:
            found = client.infer(model, [tensor], **options).as_numpy
            assert_same_as_predict(server, model, found("label"), found("probabilities"))
    assert found("warnings").astype(str)[2].startswith(("missing_bare_nuclei", "unfamiliar_text"))


@each_encoding
def test_tritonclient_sends_senders_and_a_flag(triton, server, binary):
    senders = ["+44 7700 900123", "72975", "", "VM-HDFCBK"]
    tensors = [
        triton.InferInput(name, [4], "BYTES").set_data_from_numpy(np.array(data, object), binary)
        for name, data in (("sender", senders), ("text", TEXTS))
    ]
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        found = client.infer("sms", tensors, parameters={"flag": "scam"}).as_numpy("probabilities")
    items = [{"text": text, "sender": sender} for text, sender in zip(TEXTS, senders, strict=True)]
    batch = server.http.post("/predict/sms/batch?flag=scam", json={"items": items}).json()
    assert found[:, 1].tolist() == [each["probabilities"]["spam"] for each in batch["predictions"]]


def test_tritonclient_reads_health_metadata_and_errors(triton, server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        assert client.is_server_live() and client.is_server_ready()
        assert client.get_server_metadata()["name"] == "nearbayes"
        (version,) = client.get_model_metadata("sms")["versions"]
        assert client.is_model_ready("sms") and client.is_model_ready("sms", version)
        assert not client.is_model_ready("iris")
        tensor = triton.InferInput("x", [1, 4], "FP64").set_data_from_numpy(np.ones((1, 4)))
        with pytest.raises(triton.InferenceServerException, match=r"\[400\].*must be \[n, 9\]"):
            client.infer("cancer", [tensor])


@each_model
@each_encoding
def test_kserve_infers(kserve, server, model, binary):
    _, datatype, array = TENSORS[model]
    tensor = kserve.InferInput("input-0", list(array.shape), datatype)
    tensor.set_data_from_numpy(array, binary_data=binary)
    request = kserve.InferRequest(model, [tensor], parameters={"binary_data_output": binary})

    async def ask():
        async with kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v2")) as client:
            assert await client.is_server_live(server.url)
            assert await client.is_server_ready(server.url)
            assert await client.is_model_ready(server.url, model)
            return await client.infer(server.url, request, model)

    labels, probabilities, *_ = (each.as_numpy() for each in asyncio.run(ask()).outputs)
    assert_same_as_predict(server, model, labels, probabilities)


def test_the_manuals_examples(triton, kserve, server, capsys):
    manual = (ROOT / "docs/inference-protocol.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example.replace(":8000", f":{server.port}"), {})
    assert capsys.readouterr().out.splitlines() == ["[b'malignant']", "['ham']"]
