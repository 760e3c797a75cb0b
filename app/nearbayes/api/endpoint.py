"""The ASGI shell around a predict route: read the body, choose where to work, send the reply."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from nearbayes.api.replies import Reply, invalid_input, refusal
from nearbayes.api.routes import PredictRoute, SingleRoute
from nearbayes.api.served_models import ServedModels
from nearbayes.api.settings import Settings
from nearbayes.core.errors import InputError

# Below this a request takes about a millisecond, and a thread would cost more than it saves.
_INLINE_BYTES = 16 * 1024
# One thread: more would only fight over the interpreter, each with a parsed batch in memory.
_large_requests = ThreadPoolExecutor(1, "large-requests")


class _Turn:
    """The single requests that arrived in one turn of the event loop."""

    __slots__ = ("items", "replies")

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.replies: list[Reply] = []


class Endpoint:
    def __init__(self, route: PredictRoute, models: ServedModels, settings: Settings) -> None:
        self._route, self._models = route, models
        self._max_body_bytes = settings.max_body_bytes
        self._turn = _Turn()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            status, body, headers = await self._answer(scope, await self._read(scope, receive))
        except InputError as error:
            status, body, headers = invalid_input(self._route.path, error)
        except HTTPException as error:
            status, body, headers = refusal(self._route.path, error.status_code, error.detail)
        except ClientDisconnect:
            return
        headers = [*headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _read(self, scope: Scope, receive: Receive) -> bytes:
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        chunks, received = [], 0
        while max(declared, received) <= self._max_body_bytes:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunks.append(message["body"])
            received += len(chunks[-1])
            if not message.get("more_body") and received <= self._max_body_bytes:
                return b"".join(chunks)
        raise HTTPException(413, f"The body is larger than {self._max_body_bytes:,} bytes")

    async def _answer(self, scope: Scope, body: bytes) -> Reply:
        route = self._route
        model = self._models[route.task.name]
        if len(body) > _INLINE_BYTES or b"explain" in scope["query_string"]:
            work = _large_requests.submit(route.answer, model, scope, body)
            return (await asyncio.wrap_future(work))[0]
        if scope["query_string"] or not isinstance(route, SingleRoute):
            return route.answer(model, scope, body)[0]

        # NumPy scores 64 rows in little more time than one, so wait out this turn of the loop
        # (there is no timer); the first request to wake scores all that arrived with it.
        turn = self._turn
        position = len(turn.items)
        turn.items.append(route.read(body))
        await asyncio.sleep(0)
        if not turn.replies:
            self._turn = _Turn()
            turn.replies, _ = route.answer_each(model, turn.items)
        return turn.replies[position]
