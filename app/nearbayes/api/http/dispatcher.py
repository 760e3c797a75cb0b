"""The layer that every ASGI request passes: its id, its key, its route, and the record of it."""

import re
from collections.abc import Awaitable
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearbayes.api.http.endpoint import Endpoint
from nearbayes.api.http.keys import Keys, why_refused
from nearbayes.api.monitoring.logs import without_message
from nearbayes.api.monitoring.requests import NO_ROUTE, RequestLog, request_id_of
from nearbayes.api.replies import as_response, refusal, reply_to

_ORIGIN = re.compile(rb"^https?://[^/]*")
_CLIENT_LEFT = 499  # as nginx counts it


class Dispatcher:
    """Hands a POST straight to its endpoint: FastAPI's router would add a third to its time."""

    def __init__(
        self, router: ASGIApp, endpoints: dict[str, Endpoint], keys: Keys, log: RequestLog
    ) -> None:
        self._router, self._endpoints, self._keys, self._log = router, endpoints, keys, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._router(scope, receive, send)
        started = perf_counter()
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        headers = dict(scope["headers"])
        endpoint = self._endpoints.get(path) if scope["method"] == "POST" else None
        if request_id := request_id_of(headers):
            send = _returning_id(send, request_id)
        failure = None
        try:
            if not self._keys.admit(path, headers):
                status = 401
                await as_response(refusal(path, status, why_refused(headers)))(scope, receive, send)
            elif endpoint:
                status = await endpoint.serve(scope, receive, send, headers)
            else:
                status = await self._route(scope, receive, send)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception as error:
            status, failure = 500, without_message(error)
            if endpoint:  # the router sends its own
                await as_response(reply_to(path, error))(scope, receive, send)

        # A route's pattern, never the path as sent: that could hold a message, or flood the labels.
        route = path if endpoint else getattr(scope.get("route"), "path", NO_ROUTE)
        self._log.record(scope["method"], route, status, started, request_id, failure)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> int:
        status = _CLIENT_LEFT

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                # Behind a proxy, a full URL would redirect the caller from HTTPS to HTTP.
                message["headers"] = [
                    (name, _ORIGIN.sub(b"", value) if name == b"location" else value)
                    for name, value in message["headers"]
                ]
            await send(message)

        await self._router(scope, receive, send_noting_status)
        return status


def _returning_id(send: Send, request_id: bytes) -> Send:
    def send_with_id(message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
        return send(message)

    return send_with_id
