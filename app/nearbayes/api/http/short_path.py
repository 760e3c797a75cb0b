"""Replies that need no ASGI, and so no task, scope or event: small predictions, and bad heads."""

from starlette.exceptions import HTTPException

from nearbayes.api.http.endpoint import Endpoint, is_quick
from nearbayes.api.http.framing import header_lines, reply_head
from nearbayes.api.http.heads import Head
from nearbayes.api.http.keys import Keys
from nearbayes.api.monitoring.logs import without_message
from nearbayes.api.monitoring.requests import NO_ROUTE, RequestLog, request_id_of
from nearbayes.api.predict.batcher import Outcome
from nearbayes.api.replies import JSON, Reply, reply_to
from nearbayes.api.settings import Settings

_JSON_LINES = header_lines(JSON)


class ShortPath:
    """Its replies must equal the ASGI app's, so it leaves anything unusual to the app."""

    def __init__(
        self, endpoints: dict[str, Endpoint], keys: Keys, log: RequestLog, settings: Settings
    ) -> None:
        self._endpoints, self._keys, self._log = endpoints, keys, log
        self._prefix, self._max_body_bytes = settings.root_path, settings.max_body_bytes
        self._has_cors = bool(settings.cors_origins)

    def endpoint_for(self, head: Head) -> Endpoint | None:
        """None if the request is for the ASGI app."""
        route = head.path.removeprefix(self._prefix)
        if (
            head.method != "POST"
            or head.chunked
            or head.length > self._max_body_bytes
            or not is_quick(head.length, head.query)
            or not self._keys.admit(route, head.headers)
            or (self._has_cors and b"origin" in head.headers)
        ):
            return None
        return self._endpoints.get(route)

    def reply(
        self, head: Head, route: str, outcome: Outcome, started: float, keep_alive: bool
    ) -> bytes:
        """Records an endpoint's outcome, and gives the bytes to send."""
        failure = None
        if isinstance(outcome, Exception):
            failure, outcome = without_message(outcome), reply_to(route, outcome)
        lines = _lines_of(outcome)
        if request_id := request_id_of(head.headers):
            lines += b"x-request-id: %b\r\n" % request_id
        if self._has_cors:
            lines += b"vary: Origin\r\n"
        self._log.record("POST", route, outcome.status, started, request_id, failure)
        return reply_head(outcome.status, lines, keep_alive) + outcome.body

    def refusal(self, received: bytes, error: HTTPException, started: float) -> bytes:
        """Records a request whose head is bad or late, and gives the bytes to send."""
        reply = reply_to(NO_ROUTE, error)
        body = b"" if received.startswith(b"HEAD ") else reply.body
        self._log.record(None, NO_ROUTE, reply.status, started)
        return reply_head(reply.status, _lines_of(reply), keep_alive=False) + body


def _lines_of(reply: Reply) -> bytes:
    lines = _JSON_LINES if reply.headers is JSON else header_lines(reply.headers)
    return b"%bcontent-length: %d\r\n" % (lines, len(reply.body))
