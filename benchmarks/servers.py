"""Starting each server on its one core, and reading what it uses."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil
import workload

import nearbayes

HERE = Path(__file__).resolve().parent
HOST = "127.0.0.1"
CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = CORES[0], CORES[-1]
_UVICORN = (
    f"--host {HOST} --port {{port}} --loop uvloop --http httptools --ws none --lifespan off "
    "--no-access-log --no-proxy-headers --no-server-header"
)
COMMANDS = {
    "nearbayes": "nearbayes/bin/nearbayes serve --port {port}",
    "mosec": "mosec/bin/python -m on_mosec",
    "mlserver": "mlserver/bin/mlserver start .",
    "fastapi": f"fastapi/bin/uvicorn on_fastapi:app {_UVICORN}",
    "onnx": f"fastapi/bin/uvicorn on_fastapi:app {_UVICORN}",
    "ceiling": f"nearbayes/bin/uvicorn ceiling:app {_UVICORN}",
}


@dataclass(frozen=True)
class Entry:
    """One server at one setting."""

    server: str
    model: str
    form: str
    plain: bool = False
    batch: int = 1
    wait_ms: int = 0

    @property
    def name(self) -> str:
        return f"{self.server}*" if self.plain else self.server

    @property
    def route(self) -> str:
        return workload.ROUTES[self.form].format(self.model)


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def _variables(entry: Entry, port: int, scratch: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("NEARBAYES_")}
    if entry.server == "nearbayes":
        return inherited
    ours = nearbayes.load(entry.model)
    file = workload.pipeline_file(entry.model, entry.plain, entry.server == "onnx", scratch)
    variables = {
        # Our package can't be installed beside MLServer, which needs an older FastAPI.
        "PYTHONPATH": f"{HERE}/peers:{HERE.parent}/app:{HERE.parent}/training",
        "TMPDIR": scratch,
        "BENCHMARK_MODEL": entry.model,
        "BENCHMARK_FILE": file,
        "BENCHMARK_FIELDS": " ".join(workload.FIELDS[entry.model]),
        "BENCHMARK_LABELS": " ".join(ours.description.labels),
        "BENCHMARK_THRESHOLD": ours.threshold,
        "BENCHMARK_ROUTE": entry.route,
        "BENCHMARK_BATCH": entry.batch,
        "BENCHMARK_WAIT_MS": entry.wait_ms,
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
        "MLSERVER_MODEL_NAME": entry.model,
        "MLSERVER_MODEL_IMPLEMENTATION": "on_mlserver.Runtime",
        "MLSERVER_MODEL_MAX_BATCH_SIZE": entry.batch,
        "MLSERVER_MODEL_MAX_BATCH_TIME": entry.wait_ms / 1000,
    }
    return inherited | {name: str(value) for name, value in variables.items()}


@dataclass
class Server:
    entry: Entry
    port: int
    process: psutil.Process
    start_seconds: float = 0

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def post(self, body: bytes, query: str = "") -> bytes:
        with closing(HTTPConnection(HOST, self.port, timeout=30)) as connection:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", self.entry.route + query, body, headers)
            response = connection.getresponse()
            if response.status != 200:
                raise ConnectionError(f"{self.entry}: {response.status} {response.read(300)}")
            return response.read()

    def processor_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self.processes)

    def megabytes(self) -> float:
        """Resident memory, with the pages that its processes share counted once."""
        used = [each.memory_full_info() for each in self.processes]
        return (sum(m.uss for m in used) + max(m.rss - m.uss for m in used)) / 1e6

    @contextmanager
    def awake(self) -> Iterator[None]:
        """Servers are paused between their turns, so that their timers disturb no other's."""
        os.killpg(self.process.pid, signal.SIGCONT)
        yield
        os.killpg(self.process.pid, signal.SIGSTOP)


@contextmanager
def serving(entry: Entry, scratch: Path) -> Iterator[Server]:
    """A server that has given its first answer."""
    port = _free_port()
    program, *arguments = COMMANDS[entry.server].format(port=port).split()
    command = ["taskset", "-c", str(SERVER_CORE), f"{HERE}/.venv-{program}", *arguments]
    variables = _variables(entry, port, scratch)
    first = workload.body(entry.model, entry.form, workload.inputs(entry.model)[:1])
    with tempfile.NamedTemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(
            command, env=variables, cwd=scratch, stdout=log, stderr=log, process_group=0
        )
        server = Server(entry, port, process)
        try:
            with server.awake():
                while not _answers(server, first):
                    if process.poll() is not None or time.perf_counter() > start + 60:
                        sys.exit(f"{entry} gave no answer:\n{Path(log.name).read_text()[-3000:]}")
                    time.sleep(0.002)
                server.start_seconds = time.perf_counter() - start
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _answers(server: Server, body: bytes) -> bool:
    with suppress(ConnectionError):
        return bool(server.post(body))
    return False


def on_server_core(*command: object) -> float:
    """The seconds that a command takes."""
    start = time.perf_counter()
    pinned = ["taskset", "-c", SERVER_CORE, *command]
    subprocess.run(list(map(str, pinned)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start
