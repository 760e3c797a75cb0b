"""Steady load for the drills, and reading a server's memory."""

import json
import re
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import numpy as np

from support import BENIGN, SPAM

SINGLES = [("/predict/cancer", json.dumps(BENIGN)), ("/predict/sms", json.dumps({"text": SPAM}))]
PROBES = [("/health/ready", None), *SINGLES]


@dataclass
class Outcome:
    status: int | str
    body: bytes
    seconds: float


@contextmanager
def asking(connect, requests, pause=0.0):
    """A caller for each (path, body), which never retries. Yields a list of outcomes for each."""
    stop = threading.Event()

    def call(request, outcomes):
        connection, (path, body) = connect(), request
        while not stop.wait(pause):
            started = time.perf_counter()
            try:
                connection.request("POST" if body else "GET", path, body and body.encode())
                response = connection.getresponse()
                result = response.status, response.read()
            except (OSError, HTTPException) as error:
                connection.close()
                result = repr(error), b""
            outcomes.append(Outcome(*result, time.perf_counter() - started))
        connection.close()

    results = [[] for _ in requests]
    with ThreadPoolExecutor(len(requests)) as pool:
        callers = pool.map(call, requests, results)
        try:
            yield results
        finally:
            stop.set()
        list(callers)


def probing(server, probes):
    return asking(lambda: HTTPConnection("127.0.0.1", server.port, timeout=60), probes, 0.01)


def slowest_p99(callers):
    """In milliseconds."""
    assert {outcome.status for outcomes in callers for outcome in outcomes} == {200}
    return max(np.percentile([each.seconds for each in outcomes], 99) for outcomes in callers) * 1e3


@contextmanager
def flooding(url, body, connections):
    """wrk posts `body` as fast as it is answered, for ten minutes at most."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method = "POST"\nwrk.body = [==[{body}]==]')
        script.flush()
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            "-d600",
            "--timeout=60",
            "-s",
            script.name,
            url,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as wrk:
            try:
                yield
            finally:
                wrk.send_signal(signal.SIGINT)


def megabytes(server, field):
    """VmRSS is resident memory now, and VmHWM its peak."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024 / 1e6
