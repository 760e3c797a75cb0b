"""The protocol class that uvicorn is given: one caller's requests, answered one at a time."""

import asyncio
from enum import Enum, auto
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from starlette.exceptions import HTTPException
from uvicorn import Config
from uvicorn.server import ServerState

from nearbayes.api.http.exchange import Exchange
from nearbayes.api.http.heads import Head, check_unfinished
from nearbayes.api.http.stream import MOST_UNREAD_BYTES, Stream

if TYPE_CHECKING:  # these load FastAPI, which a supervisor of workers has no use for
    from nearbayes.api.http.pool import Pool
    from nearbayes.api.predict.batcher import Outcome

_SMALL_BODY_SECONDS = 0.5
_LINGER_SECONDS, _LINGER_BYTES = 2, 16 * 1024 * 1024


class State(Enum):
    """A request goes down this list, skipping what it doesn't need, and ends in IDLE or CLOSING."""

    NEW = auto()
    """No request has begun yet."""
    IDLE = auto()
    """A reply has been written, and the next request hasn't begun."""
    AWAITING_HEAD = auto()
    """Part of a head has arrived."""
    AWAITING_BODY = auto()
    """A small body is given a moment to follow its head, as many clients send them apart."""
    ON_SHORT_PATH = auto()
    """An endpoint has the whole request, and answers by the event loop's next turn."""
    IN_APP = auto()
    """The ASGI app reads the body and writes the reply, through an Exchange."""
    CLOSING = auto()
    """The last reply has been written, and whatever else arrives is discarded."""


_BETWEEN_REQUESTS = (State.IDLE, State.NEW)
_AWAITING_REQUEST = (*_BETWEEN_REQUESTS, State.AWAITING_HEAD, State.AWAITING_BODY)


class Connection(asyncio.BufferedProtocol):
    """A request starts only when the reply before it has left, which keeps replies in order and
    leaves the rest of a pipeline in the caller's hands."""

    stream: Stream

    def __init__(
        self, config: Config, server_state: ServerState, app_state: dict[str, Any], _loop: object
    ) -> None:
        self._app, self._server = config.loaded_app, server_state
        self._pool: Pool = app_state["pool"]
        self._short_path = self._pool.short_path
        self._state = State.NEW
        self._exchange: Exchange | None = None
        """Set while the state is IN_APP."""
        self._server_stopping = False
        self._discarded_bytes = 0
        self.since = perf_counter()
        """When the present request or wait began, or an upload last moved."""

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.stream = Stream(cast(asyncio.Transport, transport))
        self._server.connections.add(self)  # type: ignore[arg-type]
        self._pool.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self)
        self._pool.discard(self)
        if self._exchange:
            self._exchange.wake()
        self._state, self._exchange, self.stream.unread = State.CLOSING, None, b""

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._pool.read_buffer

    def buffer_updated(self, nbytes: int) -> None:
        stream = self.stream
        if self._state is State.CLOSING:
            self._discarded_bytes += nbytes
            if self._discarded_bytes > _LINGER_BYTES:
                stream.transport.close()
            return
        if (self._state in _BETWEEN_REQUESTS or self._exchange) and not stream.blocked:
            self.since = perf_counter()
        stream.unread += self._pool.read_buffer[:nbytes]
        self._advance()

    def eof_received(self) -> bool:
        """Returns whether to stay open, for the replies that the caller may still want."""
        self.stream.caller_finished = True
        if self._state is State.CLOSING:
            return False
        self._advance()
        if self._exchange:
            self._exchange.abort_if_abandoned()
        return True

    def pause_writing(self) -> None:
        self.stream.blocked, self.since = True, perf_counter()
        self._pool.hold_unsent(self, self.stream.last_write_bytes)

    def resume_writing(self) -> None:
        self.stream.blocked, self.since = False, perf_counter()
        self._pool.release_unsent(self)
        asyncio.get_running_loop().call_soon(self._advance)

    # What uvicorn calls

    def retire(self, within: float) -> None:
        """A drain has begun, which `_may_keep_alive` sees for itself."""

    def shutdown(self) -> None:
        self._server_stopping = True
        if self._state in _BETWEEN_REQUESTS and not self.stream.unread:
            self.stream.transport.close()

    # What the pool calls

    @property
    def waits_for_caller(self) -> bool:
        if self._exchange:
            return self.stream.blocked or not self._exchange.has_whole_request
        return self._state is not State.ON_SHORT_PATH

    def check_time(self, now: float) -> None:
        """Called ten times a second, which costs less than a timer for each request."""
        waited, limit, transport = now - self.since, self._pool.wait_seconds, self.stream.transport
        if self.stream.blocked:
            if waited > limit:
                transport.abort()
            return
        match self._state:
            case State.NEW if waited > limit:
                transport.close()
            case State.IDLE if waited > self._pool.keep_alive_seconds:
                transport.close()
            case State.AWAITING_HEAD if waited > limit:
                self._refuse(HTTPException(408, f"The headers took over {limit} s to arrive"))
            case State.AWAITING_BODY if waited > _SMALL_BODY_SECONDS:
                self._start_request(wait_for_body=False)
            case State.IN_APP if self._exchange:  # the app times a body that it is reading
                self._exchange.abort_if_abandoned()
            case State.CLOSING if waited > _LINGER_SECONDS:
                transport.abort()

    # From a request's first byte to the end of its reply

    def _advance(self) -> None:
        """Does whatever the bytes that have just arrived or left make possible."""
        if self._exchange:
            self._exchange.wake()
        elif self._state in _AWAITING_REQUEST and not self.stream.blocked:
            try:
                self._start_request(wait_for_body=True)
            except HTTPException as error:
                self._refuse(error)
        self.stream.apply_back_pressure()

    def _start_request(self, wait_for_body: bool) -> None:
        stream = self.stream
        stream.unread = stream.unread.lstrip(b"\r\n")  # HTTP allows blank lines between requests
        raw_head, blank_line, rest = stream.unread.partition(b"\r\n\r\n")
        if not blank_line:
            check_unfinished(raw_head)
            if stream.caller_finished:
                self._close()
            elif raw_head:
                self._state = State.AWAITING_HEAD
            return
        head = Head(raw_head)
        missing_bytes = head.length - len(rest)
        if missing_bytes <= 0 and (endpoint := self._short_path.endpoint_for(head)):
            self._state, stream.unread = State.ON_SHORT_PATH, rest[head.length :]
            reply = partial(self._reply_on_short_path, head, endpoint.path)
            endpoint.answer_quick(rest[: head.length], head.query, head.headers, reply)
        elif (
            wait_for_body
            and 0 < missing_bytes <= MOST_UNREAD_BYTES - len(stream.unread)
            and not (head.expects_continue or stream.caller_finished)
        ):
            self._state = State.AWAITING_BODY
        else:
            self._state, stream.unread = State.IN_APP, rest
            self._exchange = Exchange(head, stream, self._may_keep_alive, self._end_reply)
            task = asyncio.create_task(self._exchange.run(self._app))
            self._server.tasks.add(task)
            task.add_done_callback(self._server.tasks.discard)

    def _may_keep_alive(self, head: Head) -> bool:
        return head.keep_alive and not (self._server_stopping or self._server.lame_duck)

    def _reply_on_short_path(self, head: Head, route: str, outcome: "Outcome") -> None:
        keep_alive = self._may_keep_alive(head)
        self.stream.write(self._short_path.reply(head, route, outcome, self.since, keep_alive))
        self._end_reply(keep_alive)

    def _refuse(self, error: HTTPException) -> None:
        self.stream.write(self._short_path.refusal(self.stream.unread, error, self.since))
        self._end_reply(keep_alive=False)

    def _end_reply(self, keep_alive: bool) -> None:
        self._exchange, self.since = None, perf_counter()
        if not keep_alive or self._server_stopping:
            self._close()
            return
        self._state = State.IDLE
        if self.stream.unread or self.stream.caller_finished:
            asyncio.get_running_loop().call_soon(self._advance)  # after other callers' turns

    def _close(self) -> None:
        self._state = State.CLOSING
        self.stream.finish_writing()
