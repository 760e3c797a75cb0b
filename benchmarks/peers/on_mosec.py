"""mosec with one worker, on the route that is being timed."""

import os

import mosec

if os.environ["BENCHMARK_PIPELINE"]:
    import pipeline_scorer as scorer
else:
    import checkout_scorer as scorer

ROUTE, GATHER = os.environ["BENCHMARK_ROUTE"], int(os.environ["BENCHMARK_GATHER"])


class Worker(mosec.Worker):
    serialize = deserialize = staticmethod(bytes)  # the scorer reads and writes the JSON

    def forward(self, data):
        if ROUTE.endswith("/batch"):
            return scorer.answer_batch(data)
        return scorer.answer_singles(data) if GATHER > 1 else scorer.answer_singles([data])[0]


server = mosec.Server()
# A forked worker shares its parent's memory and imports.
server.append_worker(
    Worker, max_batch_size=GATHER, max_wait_time=20, start_method="fork", route=ROUTE
)
server.run()
