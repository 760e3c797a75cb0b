"""This checkout's own way from a request's body to its reply's, without its server."""

import gc
import os

import nearbayes
from nearbayes.api.predict.requests import Request
from nearbayes.api.predict.routes import BatchRoute, SingleRoute

_model = nearbayes.load(os.environ["BENCHMARK_MODEL"])
_single = SingleRoute("", _model.description, max_items=10_000)
_batch = BatchRoute("", _model.description, max_items=10_000)
gc.set_threshold(50_000)  # as `nearbayes serve` does
gc.freeze()


def answer_singles(bodies):
    replies, _ = _single.answer_each(_model, [_single.read(body) for body in bodies], query=b"")
    return [reply.body for reply in replies]


def answer_batch(body):
    reply, _ = _batch.answer(_model, Request(body, b"", {}))
    return reply.body
