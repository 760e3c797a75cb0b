"""Checking what a server answers, and loading it with wrk."""

import secrets
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import scorers
import workload
from servers import CONTESTANTS, HERE, HOST, Server

_CHECKED_BODIES = 500


class Run(NamedTuple):
    rows_a_second: float
    median_microseconds: float
    megabytes: float


class Load:
    """Requests of `size` rows each for one server. It stops the benchmark at a wrong answer."""

    def __init__(self, server: Server, size: int, connections: int) -> None:
        self.server, self._size, self._connections = server, size, connections
        items = workload.items(server.model)
        starts = range(0, len(items), size)
        self._bodies = [workload.body(server.form, items[at : at + size]) for at in starts]
        self._check()

    def _check(self) -> None:
        server, scorer = self.server, CONTESTANTS[self.server.name].scorer
        # As many at once as in the timed runs, so that a batcher that mixed them up would show.
        with server.awake(), ThreadPoolExecutor(self._connections) as pool:
            replies = list(pool.map(server.post, self._bodies[:_CHECKED_BODIES]))
        answers = [answer for reply in replies for answer in workload.read_answer(reply)]
        labels, chances = zip(*answers, strict=True)
        count = len(replies) * self._size
        right_labels, right_chances = scorers.right_answers(scorer, server.model)
        # ONNX has single precision, breaks ties in its own way, and splits some words differently.
        tolerance, may_differ = (1e-4, 0.02) if scorer == "onnx" else (1e-6, 0)
        wrong = ~np.isclose(chances, right_chances[:count], rtol=0, atol=tolerance)
        wrong |= right_labels[:count] != labels
        if wrong.mean() > may_differ:
            sys.exit(f"{server.name}: {wrong.sum()} of {count} {server.model} answers are wrong")

    def run(self, seconds: int) -> Run:
        server = self.server
        options = f"-t1 -c{self._connections} -d{seconds} --timeout 30".split()
        url = f"http://{HOST}:{server.port}{server.route}"
        with server.awake(), tempfile.NamedTemporaryFile() as file:
            file.write(b"\n".join(self._bodies))
            file.flush()
            for_script = [file.name, workload.MARK, str(secrets.randbits(30))]
            command = ["wrk", *options, "-s", HERE / "requests.lua", url, "--", *for_script]
            summary = subprocess.check_output(command).splitlines()[-1]
            server.post(self._bodies[0])  # this queues behind the requests that wrk left
        requests, microseconds, median, errors = map(float, summary.split())
        if errors or not requests:
            sys.exit(f"{server.name}: {errors:.0f} errors in {requests:.0f} requests")
        return Run(requests * self._size / microseconds * 1e6, median, server.megabytes())
