import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from support import BENIGN, MALIGNANT, SPAM

TOOLS = Path(sys.executable).parent


def test_every_example_in_the_document_runs_and_gives_its_example_answer(server):
    ran = 0
    for path, operations in server.http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            in_path = [each for each in operation.get("parameters", ()) if each["in"] == "path"]
            url = path.format_map({each["name"]: each["example"] for each in in_path})
            if method == "get":
                assert server.http.get(url).status_code == 200, url
                continue
            requests = operation["requestBody"]["content"]["application/json"]["examples"]
            answers = operation["responses"]["200"]["content"]["application/json"]["examples"]
            for name, example in requests.items():
                assert server.http.post(url, json=example["value"]).json() == answers[name]["value"]
                ran += 1
    assert ran >= 8


def test_a_generated_client_calls_every_predict_route(server, tmp_path, monkeypatch):
    command = [TOOLS / "openapi-python-client", "generate", "--url", f"{server.url}/openapi.json"]
    options = ["--meta", "none", "--output-path", tmp_path / "generated", "--fail-on-warning"]
    env = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}  # it runs ruff
    result = subprocess.run([*command, *options], env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    monkeypatch.syspath_prepend(tmp_path)
    models = import_module("generated.models")
    errors = [name for name in models.__all__ if re.search(r"Error|Refusal|Response\d", name)]
    assert errors == ["InferenceError", "Refusal"]

    def call(route, body, **query):
        with import_module("generated").Client(server.url) as client:
            operation = import_module(f"generated.api.predict.predict_{route}")
            return operation.sync(client=client, body=body, **query)

    samples = [models.CancerSample(**BENIGN), models.CancerSample(**MALIGNANT)]
    assert call("cancer", samples[1], explain=True).label == "malignant"
    batch = call("cancer_batch", models.CancerBatch(samples))
    assert [each.label for each in batch.predictions] == ["benign", "malignant"]
    messages = [models.SmsMessage(SPAM, id="m1"), models.SmsMessage("a" * 10_001, id=2)]
    assert call("sms", messages[0], threshold=0.5).label == "spam"
    good, bad = call("sms_batch", models.SmsBatch(messages), partial=True).predictions
    assert (good.id, good.label, bad.id, bad.error[0].loc) == ("m1", "spam", 2, ["text"])
    assert call("sms_batch", models.SmsBatch(messages)).detail[0].type_ == "string_too_long"


def test_schemathesis_finds_no_500_and_no_departure_from_the_document(server, tmp_path):
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,negative_data_rejection,unsupported_method"
    )
    # With `partial`, a bad item is rightly answered with a 200.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.partial" = "false"\n')
    command = [TOOLS / "schemathesis", "run", f"{server.url}/openapi.json"]
    options = ["--checks", checks, "--seed=1", "--max-examples=15", "--phases=coverage,fuzzing"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
