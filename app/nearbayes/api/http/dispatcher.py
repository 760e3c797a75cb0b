"""The one layer that every request passes: its id, its key, its route, and the record of it."""

import re
import secrets
from collections.abc import Awaitable
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearbayes.api.http.body_budget import refuse_unread
from nearbayes.api.http.endpoint import Endpoint
from nearbayes.api.http.keys import Keys
from nearbayes.api.monitoring.logs import logger, without_message
from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.replies import as_response, refusal, reply_to
from nearbayes.api.settings import Settings

_REQUEST_ID = re.compile(rb"[\w.:/+=-]{1,128}")
_ORIGIN = re.compile(rb"^https?://[^/]*")
_NO_KEY = "This needs an API key, in `Authorization: Bearer` or `X-API-Key`"
_CLIENT_LEFT = 499  # as nginx counts it


class Dispatcher:
    """Hands a POST straight to its endpoint: FastAPI's router would add a third to its time."""

    def __init__(
        self, router: ASGIApp, endpoints: dict[str, Endpoint], metrics: Metrics, settings: Settings
    ) -> None:
        self._router, self._endpoints, self._durations = router, endpoints, metrics.durations
        self._keys = Keys(settings.api_keys) if settings.api_keys else None
        self._access_log = settings.access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._router(scope, receive, send)
        started = perf_counter()
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        headers = dict(scope["headers"])
        endpoint = self._endpoints.get(path) if scope["method"] == "POST" else None
        request_id = headers.get(b"x-request-id")
        if request_id is not None:
            request_id = _checked(request_id)
            send = _returning_id(send, request_id)
        failure = None
        try:
            if self._keys and not self._keys.admit(path, headers):
                status = await refuse_unread(refusal(path, 401, _NO_KEY), receive, send)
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
        route = path if endpoint else getattr(scope.get("route"), "path", "other")
        seconds = perf_counter() - started
        self._durations[route, status].append(seconds)
        if failure or self._access_log:
            fields = {
                "method": scope["method"],
                "route": route,
                "status": status,
                "milliseconds": round(seconds * 1000, 3),
                "request_id": request_id and request_id.decode(),
            }
            log = logger.error if failure else logger.info
            log("request", extra={"fields": fields | (failure or {})})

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


def _checked(request_id: bytes) -> bytes:
    return request_id if _REQUEST_ID.fullmatch(request_id) else secrets.token_hex(16).encode()


def _returning_id(send: Send, request_id: bytes) -> Send:
    def send_with_id(message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
        return send(message)

    return send_with_id
