"""The ASGI shell around a predict route: read the body, choose where to work, send the reply."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from nearbayes.api.errors import reply_to
from nearbayes.api.metrics import Metrics
from nearbayes.api.replies import Reply
from nearbayes.api.routes import PredictRoute, SingleRoute
from nearbayes.api.served_models import ServedModels
from nearbayes.api.transfers import SMALL_BYTES, Transfers, refuse_unread
from nearbayes.core.errors import InputError
from nearbayes.core.predictor import Predictions

# Below this a request takes about a millisecond, and a thread would cost more than it saves.
_INLINE_BYTES = 16 * 1024
# A queue for each size of job, so that none waits behind a larger kind. One thread each: more
# would only fight over the interpreter, each with a parsed batch in memory.
_long_singles = ThreadPoolExecutor(1, "long-singles")
_small_batches = ThreadPoolExecutor(1, "small-batches")
_large_bodies = ThreadPoolExecutor(1, "large-bodies")


class _Turn:
    """The single requests that arrived in one turn of the event loop."""

    __slots__ = ("items", "replies")

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.replies: list[Reply] = []


class Endpoint:
    def __init__(
        self, route: PredictRoute, models: ServedModels, transfers: Transfers, metrics: Metrics
    ) -> None:
        self._route, self._models, self._transfers = route, models, transfers
        self._single = route if isinstance(route, SingleRoute) else None
        self._record = metrics.record
        self._turn = _Turn()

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
            body = await self._transfers.read(receive, declared)
            if self._single and len(body) <= _INLINE_BYTES and not scope["query_string"]:
                # NumPy scores 64 rows in little more time than one, so wait out this turn of the
                # loop (there is no timer); the first request to wake scores all that came with it.
                turn = self._turn
                position = len(turn.items)
                turn.items.append(self._single.read(body))
                await asyncio.sleep(0)
                if not turn.replies:
                    self._score(turn, self._single)
                reply = turn.replies[position]
            else:
                reply = await self._answer(scope, body)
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
            await self._transfers.send_in_pieces(send, body)
        return status

    def _score(self, turn: _Turn, route: SingleRoute) -> None:
        self._turn = _Turn()
        turn.replies, predictions = route.answer_each(self._models[route.task.name], turn.items)
        self._record(route.task.name, predictions, False)

    async def _answer(self, scope: Scope, body: bytes) -> Reply:
        if len(body) <= _INLINE_BYTES and b"explain" not in scope["query_string"]:
            reply, predictions = self._work(scope, body)
        else:
            small_queue = _long_singles if self._single else _small_batches
            queue = small_queue if len(body) <= SMALL_BYTES else _large_bodies
            with self._transfers.holding(body):
                work = queue.submit(self._work, scope, body)
                reply, predictions = await asyncio.wrap_future(work)
        if predictions is not None:
            self._record(self._route.task.name, predictions, not self._single)
        return reply

    def _work(self, scope: Scope, body: bytes) -> tuple[Reply, Predictions[Any] | None]:
        route = self._route
        try:
            return route.answer(self._models[route.task.name], scope, body)
        except (InputError, HTTPException) as error:
            # Here: in a future, its traceback would keep the whole parsed body in memory.
            return reply_to(route.path, error), None
