"""The ASGI shell around a predict route: read the body, choose where to work, send the reply."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from nearbayes.api.http.body_budget import SMALL_BYTES, BodyBudget, refuse_unread
from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.predict.batcher import Batcher
from nearbayes.api.predict.requests import Request
from nearbayes.api.predict.routes import PredictRoute, SingleRoute
from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.replies import Reply, reply_to
from nearbayes.core.errors import InputError
from nearbayes.core.predictor import Predictions

# Below this a request takes about a millisecond, and a thread would cost more than it saves.
_INLINE_BYTES = 16 * 1024
# A queue for each size of job, so that none waits behind a larger kind. One thread each: more
# would only fight over the interpreter, each with a parsed batch in memory.
_long_singles = ThreadPoolExecutor(1, "long-singles")
_small_batches = ThreadPoolExecutor(1, "small-batches")
_large_bodies = ThreadPoolExecutor(1, "large-bodies")


class Endpoint:
    def __init__(
        self, route: PredictRoute, models: ServedModels, budget: BodyBudget, metrics: Metrics
    ) -> None:
        self._route, self._models, self._budget = route, models, budget
        self._name = route.description.name
        self._single = route if isinstance(route, SingleRoute) else None
        self._record = metrics.record
        self._batcher = Batcher(self._answer_each)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self._route  # for the metrics' label: FastAPI notes only its own routes
        await self.serve(scope, receive, send, dict(scope["headers"]))

    async def serve(
        self, scope: Scope, receive: Receive, send: Send, request_headers: Mapping[bytes, bytes]
    ) -> int:
        """Returns the status that it sent."""
        body = None
        try:
            declared = int(request_headers.get(b"content-length", 0))
            body = await self._budget.read(receive, declared)
            if self._single and len(body) <= _INLINE_BYTES and not scope["query_string"]:
                reply = await self._batched(self._single.read(body))
            else:
                version = scope.get("path_params", {}).get("version")
                request = Request(body, scope["query_string"], request_headers, version)
                reply = await self._answer(request)
        except (InputError, HTTPException) as error:
            reply = reply_to(self._route.path, error)
        if body is None:
            return await refuse_unread(reply, receive, send)
        status, body, headers = reply
        headers = [*headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        if len(body) <= SMALL_BYTES:
            await send({"type": "http.response.body", "body": body})
        else:
            await self._budget.send_in_pieces(send, body)
        return status

    async def _batched(self, item: Any) -> Reply:
        done = asyncio.Future[Reply | Exception]()
        self._batcher.submit(
            item, lambda outcome: None if done.done() else done.set_result(outcome)
        )
        if isinstance(outcome := await done, Exception):
            raise outcome
        return outcome

    def _answer_each(self, items: list[Any]) -> list[Reply]:
        assert self._single
        replies, predictions = self._single.answer_each(self._models[self._name], items)
        self._record(self._name, predictions, False)
        return replies

    async def _answer(self, request: Request) -> Reply:
        body = request.body
        if len(body) <= _INLINE_BYTES and b"explain" not in request.query:
            reply, predictions = self._work(request)
        else:
            small_queue = _long_singles if self._single else _small_batches
            queue = small_queue if len(body) <= SMALL_BYTES else _large_bodies
            with self._budget.holding(body):
                work = queue.submit(self._work, request)
                reply, predictions = await asyncio.wrap_future(work)
        if predictions is not None:
            self._record(self._name, predictions, not self._single)
        return reply

    def _work(self, request: Request) -> tuple[Reply, Predictions[Any] | None]:
        try:
            return self._route.answer(self._models[self._name], request)
        except (InputError, HTTPException) as error:
            # Here: in a future, its traceback would keep the whole parsed body in memory.
            return reply_to(self._route.path, error), None
