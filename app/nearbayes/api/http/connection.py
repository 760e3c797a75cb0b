"""The protocol class that uvicorn is given: one caller's requests, answered one at a time."""

import asyncio
import socket
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from starlette.exceptions import HTTPException
from uvicorn import Config
from uvicorn.server import ServerState

from nearbayes.api.http.exchange import Exchange
from nearbayes.api.http.framing import CLOSE, STATUS_LINES, ChunkedBody, SizedBody
from nearbayes.api.http.heads import MAX_HEAD_BYTES, Head, check_unfinished

if TYPE_CHECKING:  # uvicorn imports this module before the worker has prepared for heavy imports
    from nearbayes.api.http.connections import Connections

_MOST_UNREAD_BYTES = MAX_HEAD_BYTES + 16 * 1024
_GATHER_SECONDS = 0.5  # many clients send a head and its body in two packets
_LINGER_SECONDS, _LINGER_BYTES = 2, 16 * 1024 * 1024


class Connection(asyncio.BufferedProtocol):
    """A request starts only when the reply before it has left, which keeps replies in order and
    leaves the rest of a pipeline in the caller's hands."""

    transport: asyncio.Transport

    def __init__(
        self, config: Config, server_state: ServerState, app_state: dict[str, Any], _loop: object
    ) -> None:
        self._app, self._server = config.loaded_app, server_state
        self._all: Connections = app_state["connections"]
        self._short_path = self._all.short_path
        self.unread = b""
        self._exchange: Exchange | None = None
        self._idle_seconds = self._all.request_seconds
        self._gathering = self._answering = self._paused = self._stopping = self._closing = False
        self._sent_ahead = self._dropped = 0
        self.caller_finished = False
        self.blocked = False
        """The caller isn't reading what has been written."""
        self.since = perf_counter()
        """When the present request or wait began, or an upload last moved."""

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(0)
        self._server.connections.add(self)  # type: ignore[arg-type]
        self._all.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self)
        self._all.discard(self)
        self.unread, self._closing = b"", True
        self._advance()
        self._exchange = None

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._all.buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._closing:
            self._dropped += nbytes
            if self._dropped > _LINGER_BYTES:
                self.transport.close()
            return
        if not self.blocked and (self._exchange or not (self.unread or self._answering)):
            self.since = perf_counter()
        self.unread += self._all.buffer[:nbytes]
        self._advance()

    def eof_received(self) -> bool:
        self.caller_finished = True
        if self._closing:
            return False
        self._advance()
        if self._exchange and self._exchange.awaits_reply:
            self._abort_if_caller_left()
        return True  # it may still be waiting for replies

    def pause_writing(self) -> None:
        self.blocked, self.since = True, perf_counter()

    def resume_writing(self) -> None:
        self.blocked, self.since = False, perf_counter()
        self._all.release_unsent(self)
        asyncio.get_running_loop().call_soon(self._advance)

    # What uvicorn calls

    def retire(self, within: float) -> None:
        """A drain has begun, which `may_continue` sees for itself."""

    def shutdown(self) -> None:
        self._stopping = True
        if not (self.unread or self._answering or self._closing):
            self.transport.close()

    # Requests

    def _advance(self, patient: bool = True) -> None:
        if self._exchange:
            self._exchange.news.set()
        elif not (self._answering or self.blocked or self._closing):
            try:
                self._start_request(patient)
            except HTTPException as error:
                self._short_path.refuse(self, error)
        if self.unread or self._paused:
            self._apply_back_pressure()

    def _start_request(self, patient: bool) -> None:
        raw, blank_line, rest = self.unread.lstrip(b"\r\n").partition(b"\r\n\r\n")
        if not blank_line:
            self.unread = raw
            check_unfinished(raw)
            if self.caller_finished:
                self._close()
            return
        head, shortcut = self._short_path.known.get(raw) or self._short_path.plan(raw)
        if len(rest) < head.length:
            small = len(self.unread) - len(rest) + head.length <= _MOST_UNREAD_BYTES
            if small and patient and not (head.expects_continue or self.caller_finished):
                self._gathering = True
                return
        elif shortcut:
            self._answering, self.unread = True, rest[head.length :]
            shortcut.answer(self, rest[: head.length])
            return
        self._answering, self.unread = True, rest
        self._exchange = Exchange(self, head)
        task = asyncio.create_task(self._exchange.run(self._app))
        self._server.tasks.add(task)
        task.add_done_callback(self._server.tasks.discard)

    def take(self, body: SizedBody | ChunkedBody) -> bytes:
        """As much of the body as has arrived."""
        content, self.unread = body.take(self.unread)
        self._apply_back_pressure()
        return content

    def _apply_back_pressure(self) -> None:
        full = len(self.unread) > _MOST_UNREAD_BYTES
        if full != self._paused and not self.transport.is_closing():
            self._paused = full
            (self.transport.pause_reading if full else self.transport.resume_reading)()

    # Replies

    def may_continue(self, head: Head) -> bool:
        return head.keep_alive and not (self._stopping or self._server.lame_duck)

    def reply_head(self, status: int, lines: bytes, keep_alive: bool) -> bytes:
        closing = b"" if keep_alive else CLOSE
        return b"".join((STATUS_LINES[status], self._all.date_line, lines, closing, b"\r\n"))

    def write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data[self._sent_ahead :])
            self._sent_ahead = 0
            if self.blocked:
                self._all.hold_unsent(self, len(data))

    def end_reply(self, keep_alive: bool) -> None:
        self._gathering = self._answering = False
        self._exchange, self.since = None, perf_counter()
        self._idle_seconds = self._all.keep_alive_seconds
        if not keep_alive or self._stopping:
            self._close()
        elif self.unread or self.caller_finished:
            asyncio.get_running_loop().call_soon(self._advance)  # after other callers' turns

    def _close(self) -> None:
        """Closing on unread bytes would reset the connection, and could destroy the last reply."""
        self.unread, self._closing = b"", True
        if self.caller_finished:
            self.transport.close()
        elif not self.transport.is_closing():
            with suppress(OSError):  # the caller has just reset it
                self.transport.write_eof()
            self._apply_back_pressure()

    # Limits on time

    @property
    def waits_for_caller(self) -> bool:
        if self._exchange:
            return self.blocked or not self._exchange.has_whole_request
        return not self._answering

    def check(self, now: float) -> None:
        """Called ten times a second, which costs less than a timer for each request."""
        waited, limit = now - self.since, self._all.request_seconds
        if self.blocked or self._closing:
            if waited > (limit if self.blocked else _LINGER_SECONDS):
                self.transport.abort()
        elif self._answering:  # the app times a body that it is reading
            if self.caller_finished and self._exchange and self._exchange.awaits_reply:
                self._abort_if_caller_left()
        elif not self.unread:
            if waited > self._idle_seconds:
                self.transport.close()
        elif self._gathering:
            if waited > _GATHER_SECONDS:
                self._advance(patient=False)
        elif waited > limit:
            late = HTTPException(408, f"The headers took over {limit} s to arrive")
            self._short_path.refuse(self, late)

    def _abort_if_caller_left(self) -> None:
        """A caller that left and one that only finished sending look alike until they are written
        to. Every reply starts with the same letter, so that goes ahead."""
        if not self._sent_ahead:
            self.write(b"H")
            self._sent_ahead = 1
        if self.transport.is_closing():
            return
        if self.transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self.transport.abort()
