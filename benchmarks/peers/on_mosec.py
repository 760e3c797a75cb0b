"""mosec with one worker, on the route that is being timed."""

import os

import mosec
import orjson
import scoring

ROUTE = os.environ["BENCHMARK_ROUTE"]
BATCH, WAIT_MS = int(os.environ["BENCHMARK_BATCH"]), int(os.environ["BENCHMARK_WAIT_MS"])


class Worker(mosec.Worker):
    serialize, deserialize = staticmethod(orjson.dumps), staticmethod(orjson.loads)

    def forward(self, data):
        if BATCH > 1:
            return scoring.predictions(data)
        if "inputs" in data:
            return {"outputs": scoring.outputs(data["inputs"][0]["data"])}
        if "items" in data:
            return {"predictions": scoring.predictions(data["items"])}
        return scoring.predictions([data])[0]


server = mosec.Server()
# A forked worker shares its parent's memory and imports.
server.append_worker(
    Worker, max_batch_size=BATCH, max_wait_time=WAIT_MS, start_method="fork", route=ROUTE
)
server.run()
