"""Replies that need no ASGI, and so no task, scope or event: small predictions, and bad heads."""

from functools import partial

from starlette.exceptions import HTTPException

from nearbayes.api.http.connection import Connection
from nearbayes.api.http.endpoint import Endpoint, is_quick
from nearbayes.api.http.framing import header_lines
from nearbayes.api.http.heads import Head
from nearbayes.api.http.keys import Keys
from nearbayes.api.monitoring.logs import without_message
from nearbayes.api.monitoring.requests import NO_ROUTE, RequestLog, request_id_of
from nearbayes.api.predict.batcher import Outcome
from nearbayes.api.replies import JSON, Reply, reply_to
from nearbayes.api.settings import Settings

_KNOWN_HEADS, _KNOWN_HEAD_BYTES = 1024, 2048
_JSON_LINES = header_lines(JSON)


def _send(connection: Connection, reply: Reply, more_lines: bytes, keep_alive: bool) -> None:
    status, body, headers = reply
    lines = _JSON_LINES if headers is JSON else header_lines(headers)
    lines = b"%bcontent-length: %d\r\n%b" % (lines, len(body), more_lines)
    connection.write(connection.reply_head(status, lines, keep_alive) + body)
    connection.end_reply(keep_alive)


class Shortcut:
    """The way from one head's body to its reply."""

    def __init__(
        self, head: Head, route: str, endpoint: Endpoint, log: RequestLog, lines: bytes
    ) -> None:
        self._head, self._route, self._endpoint, self._log = head, route, endpoint, log
        self.request_id = request_id_of(head.headers)
        self._lines = lines
        if self.request_id:
            self._lines += b"x-request-id: %b\r\n" % self.request_id

    def answer(self, connection: Connection, body: bytes) -> None:
        head = self._head
        self._endpoint.answer_quick(body, head.query, head.headers, partial(self._end, connection))

    def _end(self, connection: Connection, outcome: Outcome) -> None:
        failure = None
        if isinstance(outcome, Exception):
            failure, outcome = without_message(outcome), reply_to(self._route, outcome)
        started = connection.since
        _send(connection, outcome, self._lines, connection.may_continue(self._head))
        self._log.record("POST", self._route, outcome.status, started, self.request_id, failure)


class ShortPath:
    def __init__(
        self, endpoints: dict[str, Endpoint], keys: Keys, log: RequestLog, settings: Settings
    ) -> None:
        self._endpoints, self._keys, self._log, self._settings = endpoints, keys, log, settings
        self.known: dict[bytes, tuple[Head, Shortcut]] = {}
        """Recent plans. A client sends the same head again and again, but for the body's length."""

    def plan(self, raw: bytes) -> tuple[Head, Shortcut | None]:
        """Parses a head. Without a shortcut, its request is for the ASGI app."""
        head = Head(raw)
        shortcut = self._shortcut(head)
        if shortcut and not shortcut.request_id and len(raw) <= _KNOWN_HEAD_BYTES:
            if len(self.known) >= _KNOWN_HEADS:
                self.known.clear()
            self.known[raw] = head, shortcut
        return head, shortcut

    def _shortcut(self, head: Head) -> Shortcut | None:
        settings = self._settings
        route = head.path.removeprefix(settings.root_path)
        if (
            head.method != "POST"
            or route not in self._endpoints
            or head.chunked
            or head.length > settings.max_body_bytes
            or not is_quick(head.length, head.query)
            or not self._keys.admit(route, head.headers)
            or (settings.cors_origins and b"origin" in head.headers)
        ):
            return None
        lines = b"vary: Origin\r\n" if settings.cors_origins else b""
        return Shortcut(head, route, self._endpoints[route], self._log, lines)

    def refuse(self, connection: Connection, error: HTTPException) -> None:
        self._log.record(None, NO_ROUTE, error.status_code, connection.since)
        _send(connection, reply_to(NO_ROUTE, error), b"", keep_alive=False)
