"""Loading a server with wrk, and checking what it answers."""

import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import workload
from servers import HERE, HOST, Server

import nearbayes

_CHECKED_BODIES = 500
# ONNX breaks ties between neighbours, and splits a few words, in its own way.
_ONNX_MAY_DIFFER = 0.02


class Load:
    """Requests of `size` rows each for one server, whose answers are right."""

    def __init__(self, server: Server, rows: list, size: int, connections: int, query: str = ""):
        self.server, self.size, self.connections, self.query = server, size, connections, query
        entry = server.entry
        self.bodies = [
            workload.body(entry.model, entry.form, rows[at : at + size])
            for at in range(0, len(rows) - size + 1, size)
        ]
        # As many at once as in the timed runs, so that a batcher that mixed them up would show.
        with server.awake(), ThreadPoolExecutor(connections) as pool:
            answers = list(pool.map(self._post, self.bodies[:_CHECKED_BODIES]))
        if entry.server != "ceiling":
            self._check(rows[: len(answers) * size], answers)

    def _post(self, body: bytes) -> bytes:
        return self.server.post(body, self.query)

    def _check(self, rows: list, answers: list[bytes]) -> None:
        entry = self.server.entry
        labels, chances = zip(*chain.from_iterable(map(workload.read_answer, answers)), strict=True)
        reference = workload.pipeline(entry.model, entry.plain)
        expected = reference.predict_proba(workload.as_columns(entry.model, rows))[:, 1]
        ours = nearbayes.load(entry.model)
        tolerance, may_differ = (1e-4, _ONNX_MAY_DIFFER) if entry.server == "onnx" else (1e-6, 0)
        wrong = ~np.isclose(chances, expected, rtol=0, atol=tolerance)
        wrong |= np.take(ours.description.labels, expected >= ours.threshold) != labels
        if wrong.mean() > may_differ:
            sys.exit(f"{entry}: {wrong.sum()} of {len(rows)} answers are not the pipeline's")

    def run(self, seconds: int) -> dict[str, float]:
        server = self.server
        url = f"http://{HOST}:{server.port}{server.entry.route}{self.query}"
        options = f"-t1 -c{self.connections} -d{seconds} --timeout 30".split()
        with server.awake(), tempfile.NamedTemporaryFile() as file:
            file.write(b"\n".join(self.bodies))
            file.flush()
            server_before, wrk_before = server.processor_seconds(), _children_seconds()
            command = ["wrk", *options, "-s", HERE / "requests.lua", url, "--", file.name]
            summary = subprocess.check_output(command).splitlines()[-1]
            used = server.processor_seconds() - server_before
            self._post(self.bodies[0])  # queues behind the requests that wrk left
        requests, microseconds, median, slow, errors = map(float, summary.split())
        if errors or not requests:
            sys.exit(f"{server.entry}: {errors:.0f} errors in {requests:.0f} requests")
        return {
            "rate": requests * self.size / microseconds * 1e6,
            "median": median,
            "p99": slow,
            "memory": server.megabytes(),
            "processor": used / requests / self.size * 1e6,
            "wrk": (_children_seconds() - wrk_before) / microseconds * 1e8,
        }


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
