"""The shell around a predict route: read the body, choose where to work, send the reply."""

import asyncio
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote_to_bytes

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from nearbayes.api.http.body_budget import SMALL_BYTES, BodyBudget
from nearbayes.api.http.heads import declared_length
from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.predict.batcher import Batcher, Deliver, Outcome
from nearbayes.api.predict.requests import Request
from nearbayes.api.predict.routes import PredictRoute, SingleRoute
from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.replies import Reply, reply_to
from nearbayes.core.errors import InputError
from nearbayes.core.predictor import Predictions

# Below this a request takes about a millisecond, and a thread would cost more than it saves.
_INLINE_BYTES = 32 * 1024
_COSTLY_OPTION = re.compile(b"explain|partial")  # each can make a small body slow
# A queue for each size of job, so that none waits behind a larger kind. One thread each: more
# would only fight over the interpreter, each with a parsed batch in memory.
_long_singles = ThreadPoolExecutor(1, "long-singles")
_small_batches = ThreadPoolExecutor(1, "small-batches")
_large_bodies = ThreadPoolExecutor(1, "large-bodies")


def is_quick(body_bytes: int, query: bytes) -> bool:
    if query and _COSTLY_OPTION.search(unquote_to_bytes(query)):
        return False
    return body_bytes <= _INLINE_BYTES


class Endpoint:
    def __init__(
        self, route: PredictRoute, models: ServedModels, budget: BodyBudget, metrics: Metrics
    ) -> None:
        self._route, self._models, self._budget = route, models, budget
        self.path = route.path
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
        try:
            body = await self._budget.read(receive, declared_length(request_headers))
            version = scope.get("path_params", {}).get("version")
            request = Request(body, scope["query_string"], request_headers, version)
            if is_quick(len(body), request.query):
                reply = await self._answer_on_loop(request)
            else:
                reply = await self._answer_on_thread(request, receive)
        except HTTPException as error:
            reply = reply_to(self.path, error)
        headers = [*reply.headers, (b"content-length", b"%d" % len(reply.body))]
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        if len(reply.body) <= SMALL_BYTES:
            await send({"type": "http.response.body", "body": reply.body})
        else:
            await self._budget.send_in_pieces(send, reply.body)
        return reply.status

    def answer_quick(
        self,
        body: bytes,
        query: bytes,
        headers: Mapping[bytes, bytes],
        deliver: Deliver,
        version: str | None = None,
    ) -> None:
        """Takes a request that `is_quick`, and calls `deliver` by the event loop's next turn."""
        try:
            if self._single:
                return self._batcher.submit(self._single.read(body), query, deliver)
            outcome: Outcome = self._recorded(*self._work(Request(body, query, headers, version)))
        except InputError as error:
            outcome = reply_to(self.path, error)
        except Exception as error:
            outcome = error
        deliver(outcome)

    async def _answer_on_loop(self, request: Request) -> Reply:
        done = asyncio.Future[Outcome]()

        def deliver(outcome: Outcome) -> None:
            if not done.cancelled():
                done.set_result(outcome)

        self.answer_quick(request.body, request.query, request.headers, deliver, request.version)
        if isinstance(outcome := await done, Exception):
            raise outcome
        return outcome

    async def _answer_on_thread(self, request: Request, receive: Receive) -> Reply:
        small_queue = _long_singles if self._single else _small_batches
        queue = small_queue if len(request.body) <= SMALL_BYTES else _large_bodies
        with self._budget.holding(request.body):
            leaving = asyncio.ensure_future(receive())  # after the body, only a disconnect comes
            try:
                work = queue.submit(lambda: None if leaving.done() else self._work(request))
                answer = await asyncio.wrap_future(work)
            finally:
                leaving.cancel()
        if answer is None:
            raise ClientDisconnect
        return self._recorded(*answer)

    def _answer_each(self, items: list[Any], query: bytes) -> list[Reply]:
        assert self._single
        try:
            replies, predictions = self._single.answer_each(self._models[self._name], items, query)
        except InputError as error:  # the items are valid, so the fault is in the query
            return [reply_to(self.path, error)] * len(items)
        self._record(self._name, predictions, False)
        return replies

    def _recorded(self, reply: Reply, predictions: Predictions[Any] | None) -> Reply:
        if predictions is not None:
            self._record(self._name, predictions, not self._single)
        return reply

    def _work(self, request: Request) -> tuple[Reply, Predictions[Any] | None]:
        try:
            return self._route.answer(self._models[self._name], request)
        except (InputError, HTTPException) as error:
            # Left in a future, its traceback would keep the whole parsed body in memory.
            return reply_to(self.path, error), None
