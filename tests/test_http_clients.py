"""Other languages' own HTTP clients, at their default settings."""

import json
import shutil
import subprocess

import pytest

from support import BENIGN, MALIGNANT, ROOT, SPAM

REQUESTS = [
    ("/predict/cancer", MALIGNANT),
    ("/predict/sms", {"text": SPAM}),
    ("/predict/sms", {"text": 5}),
    ("/predict/cancer/batch", {"items": [BENIGN, MALIGNANT] * 3000}),  # curl asks before sending it
]
COMMANDS = {
    "java": ["java", "Predict.java"],
    "node": ["node", "predict.mjs"],
    "go": ["go", "run", "predict.go"],
    "curl": [
        "sh",
        "-c",
        r'while [ "$1" ]; do curl -sS --http2 -w "\n" "$1" -d "@$2"; shift 2; done',
        "curl",
    ],
}


@pytest.mark.parametrize("program", COMMANDS)
def test_a_real_client_gets_predictions(server, tmp_path, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    command = [*COMMANDS[program]]
    for number, (path, content) in enumerate(REQUESTS):
        (file := tmp_path / f"{number}.json").write_text(json.dumps(content))
        command += [server.url + path, file]
    printed = subprocess.check_output(command, cwd=ROOT / "tests/clients", timeout=120)
    answers = list(map(json.loads, printed.splitlines()))
    assert answers == [server.http.post(path, json=content).json() for path, content in REQUESTS]
    assert [each["label"] for each in answers[:2]] == ["malignant", "spam"]
