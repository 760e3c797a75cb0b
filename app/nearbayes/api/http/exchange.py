"""One request's passage through the ASGI app: its scope, `receive` and `send`."""

import asyncio
from collections.abc import Callable

from starlette.types import ASGIApp, Message

from nearbayes.api.http.framing import CONTINUE, ChunkedBody, SizedBody, header_lines, reply_head
from nearbayes.api.http.heads import Head
from nearbayes.api.http.stream import Stream


class Exchange:
    def __init__(
        self,
        head: Head,
        stream: Stream,
        may_keep_alive: Callable[[Head], bool],
        end_reply: Callable[[bool], None],
    ) -> None:
        """`end_reply` is called after the last byte, with whether the reply promised keep-alive."""
        self._head, self._stream = head, stream
        self._may_keep_alive, self._end_reply = may_keep_alive, end_reply
        self._body = ChunkedBody() if head.chunked else SizedBody(head.length)
        # Taken now, so that a small request that is refused unread needn't end its connection.
        self._content = b"" if head.chunked else self._take_content()
        self._owes_continue = head.expects_continue
        self._app_has_body = self._reply_started = self._reply_ended = self._keep_alive = False
        self._unsent_head = b""
        self._stream_changed = asyncio.Event()

    @property
    def has_whole_request(self) -> bool:
        return self._body.complete

    def wake(self) -> None:
        """Call this when bytes arrive or leave, or the connection ends."""
        self._stream_changed.set()

    def abort_if_abandoned(self) -> None:
        """This keeps a queued request from being scored for a caller that has left."""
        if self._stream.caller_finished and self._body.complete and not self._reply_started:
            self._stream.abort_if_caller_left()

    async def run(self, app: ASGIApp) -> None:
        head = self._head
        scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": head.version,
            "method": head.method,
            "scheme": "http",
            "root_path": "",
            "path": head.path,
            "raw_path": head.raw_path,
            "query_string": head.query,
            "headers": head.header_list,
        }
        try:
            await app(scope, self._receive, self._send)
        finally:
            if not self._reply_ended:
                self._stream.transport.abort()

    async def _receive(self) -> Message:
        """Raises HTTPException for broken chunks, so that the app refuses them in its own words."""
        stream, body = self._stream, self._body
        while not (self._reply_ended or stream.transport.is_closing()):
            if not self._app_has_body:
                if self._head.chunked:
                    await asyncio.sleep(0)  # chunks are slow to parse, so other callers get a turn
                content, self._content = self._content or self._take_content(), b""
                if content or body.complete:
                    self._app_has_body = body.complete
                    return {"type": "http.request", "body": content, "more_body": not body.complete}
                if stream.unread:
                    continue
                if stream.caller_finished:
                    break
                if self._owes_continue:
                    self._owes_continue = False
                    stream.write(CONTINUE)
            await self._next_change()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        stream = self._stream
        if message["type"] == "http.response.start":
            self._reply_started = True
            # The next request's start is known only once this one's body has been read.
            self._keep_alive = self._body.complete and self._may_keep_alive(self._head)
            lines = header_lines(message["headers"])  # every route states its content-length
            self._unsent_head = reply_head(message["status"], lines, self._keep_alive)
            return
        while stream.blocked and not stream.transport.is_closing():
            await self._next_change()
        if stream.transport.is_closing():
            return
        content = b"" if self._head.method == "HEAD" else message.get("body", b"")
        stream.write(self._unsent_head + content)
        self._unsent_head = b""
        if not message.get("more_body"):
            self._reply_ended = True
            self.wake()
            self._end_reply(self._keep_alive)

    def _take_content(self) -> bytes:
        """As much of the body as has arrived."""
        content, self._stream.unread = self._body.take(self._stream.unread)
        self._stream.apply_back_pressure()
        return content

    async def _next_change(self) -> None:
        self._stream_changed.clear()
        await self._stream_changed.wait()
