"""Running nearbayes as its users do: as a command, and as a real server."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from nearbayes import ModelError
from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes_training.downloads import data_folder

ROOT = Path(__file__).parent.parent
NEARBAYES = [sys.executable, "-m", "nearbayes"]
UVICORN = [sys.executable, "-m", "uvicorn", "--app-dir", ROOT, "app.main:app"]


def sample(*scores):
    return dict(zip(SCORE_NAMES, scores, strict=True))


BENIGN = sample(5, 1, 1, 1, 2, 1, 3, 1, 1)
MALIGNANT = sample(8, 10, 10, 8, 7, 10, 9, 7, 1)
SPAM = "URGENT! You have won a 1000 cash prize. Call 09061700000 now to claim your free reward"


def corpus(name):
    """The path of a public data file. The test is skipped without it."""
    path = data_folder() / name
    if not path.exists():
        pytest.skip(f"needs {name} in NEARBAYES_DATA_DIR")
    return path


def needs_corpora():
    from nearbayes_training.sms import corpora  # slow to import

    for download in (corpora.COLLECTION, corpora.SMISHX, corpora.NUS):
        corpus(download.name)


def needs_nltk_data():
    from nearbayes.core.sms import textbook  # slow to import

    try:
        textbook.load_data()
    except ModelError:
        pytest.skip("needs NLTK's data in NLTK_DATA")


def environment(variables):
    return os.environ | {name: str(value) for name, value in (variables or {}).items()}


def run(*arguments, env=None, **options):
    options = {"capture_output": True, "text": True, "timeout": 170} | options
    return subprocess.run([*NEARBAYES, *map(str, arguments)], env=environment(env), **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Server:
    url: str
    port: int
    http: httpx.Client
    process: subprocess.Popen
    log_path: Path

    @property
    def log(self):
        return self.log_path.read_text()


@contextmanager
def serving(*arguments, env=None, port=None, program=(*NEARBAYES, "serve")):
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*program, "--port", str(port), *map(str, arguments)]
    with tempfile.NamedTemporaryFile() as log, httpx.Client(base_url=url, timeout=60) as http:
        process = subprocess.Popen(command, env=environment(env), stdout=log, stderr=log)
        server = Server(url, port, http, process, Path(log.name))
        try:
            _wait_until_ready(server)
            yield server
        finally:
            http.close()
            process.send_signal(signal.SIGINT)
            try:
                process.wait(20)
            finally:
                process.kill()


def _wait_until_ready(server):
    deadline = time.monotonic() + 60
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            server.http.get("/health/ready")
            return
        except httpx.TransportError:
            time.sleep(0.03)
    pytest.fail(f"The server didn't start:\n{server.log}")
