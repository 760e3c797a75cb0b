import subprocess
import sys
from pathlib import Path


def test_every_example_in_the_document_runs(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    ran = 0
    for path in filter(lambda path: path.startswith("/predict"), paths):
        examples = paths[path]["post"]["requestBody"]["content"]["application/json"]["examples"]
        for example in examples.values():
            assert server.http.post(path, json=example["value"]).status_code == 200
            ran += 1
    assert ran >= 4


def test_schemathesis_finds_no_500_and_no_departure_from_the_document(server, tmp_path):
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,negative_data_rejection,unsupported_method"
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = ["--checks", checks, "--seed=1", "--max-examples=15", "--phases=coverage,fuzzing"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
