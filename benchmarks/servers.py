"""The servers that are compared, and starting each on its one core."""

import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import psutil
import scorers
import workload

import nearbayes

HERE = Path(__file__).resolve().parent
HOST = "127.0.0.1"
CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = CORES[0], CORES[-1]


class Contestant(NamedTuple):
    environment: str
    scorer: str
    command: str


_NEARBAYES = "nearbayes serve --port {port}"
_MOSEC = "python -m on_mosec"
_GRANIAN = f"granian on_granian:app --host {HOST} --port {{port}} --http 1 --no-ws --loop uvloop"
_FASTAPI = (
    f"uvicorn on_fastapi:app --host {HOST} --port {{port}} --ws none --lifespan off "
    "--no-access-log --no-proxy-headers --no-server-header"
)
CONTESTANTS = {
    "nearbayes": Contestant("checkout", "checkout", _NEARBAYES),
    "0.2.0": Contestant("release", "release", _NEARBAYES),
    "mosec": Contestant("release", "release", _MOSEC),
    "mlserver": Contestant("mlserver", "release", "mlserver start ."),
    "fastapi": Contestant("release", "release", _FASTAPI),
    "mosec-plain": Contestant("release", "plain", _MOSEC),
    "fastapi-onnx": Contestant("release", "onnx", _FASTAPI),
    "mosec-ours": Contestant("checkout", "checkout", _MOSEC),
    "granian-ours": Contestant("checkout", "checkout", _GRANIAN),
    "corrected": Contestant("checkout", "checkout", f"{_NEARBAYES} --corrections corrections.csv"),
}


@dataclass
class Server:
    name: str
    model: str
    form: str
    port: int
    process: psutil.Process

    @property
    def route(self) -> str:
        return workload.ROUTES[self.form].format(self.model)

    def post(self, body: bytes) -> bytes:
        with closing(HTTPConnection(HOST, self.port, timeout=30)) as connection:
            connection.request("POST", self.route, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            if response.status != 200:
                raise ConnectionError(f"{self.name}: {response.status} {response.read(300)}")
            return response.read()

    def megabytes(self) -> float:
        """Resident memory, with the pages that its processes share counted once."""
        processes = [self.process, *self.process.children(recursive=True)]
        used = [each.memory_full_info() for each in processes]
        return (sum(m.uss for m in used) + max(m.rss - m.uss for m in used)) / 1e6

    @contextmanager
    def awake(self) -> Iterator[None]:
        """Servers are paused between their turns, so that their timers disturb no other's."""
        os.killpg(self.process.pid, signal.SIGCONT)
        yield
        os.killpg(self.process.pid, signal.SIGSTOP)


@contextmanager
def serving(name: str, model: str, form: str, gather: int, scratch: Path) -> Iterator[Server]:
    """A server that has answered once. mosec and MLServer score `gather` requests together."""
    environment, scorer, command = CONTESTANTS[name]
    form, port = "tensors" if name == "mlserver" else form, _free_port()
    program, *arguments = command.format(port=port).split()
    pinned = ["taskset", "-c", str(SERVER_CORE), HERE / f".venv-{environment}/bin/{program}"]
    variables = {key: value for key, value in os.environ.items() if "NEARBAYES_" not in key}
    variables |= _peer_settings(scorer, model, form, gather, port, scratch)
    if name == "mlserver":  # the release can't be installed beside it
        variables["PYTHONPATH"] += ":{0}/app:{0}/training".format(HERE / ".venv-release/source")
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen(
            [*pinned, *arguments],
            env=variables,
            cwd=scratch,
            stdout=log,
            stderr=log,
            process_group=0,
        )
        server = Server(name, model, form, port, process)
        try:
            with server.awake():
                _wait_for_answer(server, Path(log.name))
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _peer_settings(
    scorer: str, model: str, form: str, gather: int, port: int, scratch: Path
) -> dict[str, str]:
    released = nearbayes.load(model)
    settings = {
        "PYTHONPATH": HERE / "peers",
        "TMPDIR": scratch,
        "BENCHMARK_MODEL": model,
        "BENCHMARK_PIPELINE": "" if scorer == "checkout" else scorers.saved(scorer, model, scratch),
        "BENCHMARK_FIELDS": " ".join(released.description.fields),
        "BENCHMARK_LABELS": " ".join(released.description.labels),
        "BENCHMARK_THRESHOLD": released.threshold,
        "BENCHMARK_ROUTE": workload.ROUTES[form].format(model),
        "BENCHMARK_GATHER": gather,
        "MOSEC_ADDRESS": HOST,
        "MOSEC_PORT": port,
        "MOSEC_LOG_LEVEL": "error",
        "MOSEC_TIMEOUT": 600_000,  # it is paused between its runs
        "MLSERVER_HOST": HOST,
        "MLSERVER_HTTP_PORT": port,
        "MLSERVER_GRPC_PORT": _free_port(),
        "MLSERVER_METRICS_ENDPOINT": "",
        "MLSERVER_DEBUG": False,
        "MLSERVER_GZIP_ENABLED": False,
        "MLSERVER_PARALLEL_WORKERS": 0,
        "MLSERVER_MODEL_NAME": model,
        "MLSERVER_MODEL_IMPLEMENTATION": "on_mlserver.Runtime",
        "MLSERVER_MODEL_MAX_BATCH_SIZE": gather,
        "MLSERVER_MODEL_MAX_BATCH_TIME": 0.02 if gather > 1 else 0,
    }
    return {name: str(value) for name, value in settings.items()}


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def _wait_for_answer(server: Server, log: Path) -> None:
    body = workload.body(server.form, workload.items(server.model)[:1])
    deadline = time.monotonic() + 60
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            server.post(body)
            return
        time.sleep(0.02)
    sys.exit(f"{server.name} gave no answer:\n{log.read_text()[-3000:]}")
