"""One request's passage through the ASGI app: its scope, `receive` and `send`."""

import asyncio
from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Message

from nearbayes.api.http.framing import STATUS_LINES, ChunkedBody, SizedBody, header_lines
from nearbayes.api.http.heads import Head

if TYPE_CHECKING:
    from nearbayes.api.http.connection import Connection


class Exchange:
    def __init__(self, connection: "Connection", head: Head) -> None:
        self._connection, self._head = connection, head
        self._body = ChunkedBody() if head.chunked else SizedBody(head.length)
        # Taken now, so that a small request that is refused unread needn't end its connection.
        self._content = b"" if head.chunked else connection.take(self._body)
        self._owes_continue = head.expects_continue
        self._receiving = True
        self._reply_head = b""
        self._keep_alive = self._replying = self._replied = False
        self.news = asyncio.Event()
        """Set when bytes arrive or leave, or the connection ends."""

    @property
    def has_whole_request(self) -> bool:
        return self._body.complete

    @property
    def awaits_reply(self) -> bool:
        return self._body.complete and not self._replying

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
            if not self._replied:
                self._connection.transport.abort()

    async def _receive(self) -> Message:
        """Raises HTTPException for broken chunks, so that the app refuses them in its own words."""
        connection, body = self._connection, self._body
        while not (self._replied or connection.transport.is_closing()):
            if self._receiving:
                if self._head.chunked:
                    await asyncio.sleep(0)  # other callers' turn
                content, self._content = self._content or connection.take(body), b""
                if content or body.complete:
                    self._receiving = not body.complete
                    return {"type": "http.request", "body": content, "more_body": self._receiving}
                if connection.unread:
                    continue
                if connection.caller_finished:
                    break
                if self._owes_continue:
                    self._owes_continue = False
                    connection.write(STATUS_LINES[100] + b"\r\n")
            await self._next_news()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        connection = self._connection
        if message["type"] == "http.response.start":
            self._replying = True
            # The next request's start is known only once this one's body has been read.
            self._keep_alive = self._body.complete and connection.may_continue(self._head)
            lines = header_lines(message["headers"])  # every route states its content-length
            self._reply_head = connection.reply_head(message["status"], lines, self._keep_alive)
            return
        while connection.blocked and not connection.transport.is_closing():
            await self._next_news()
        if connection.transport.is_closing():
            return
        content = b"" if self._head.method == "HEAD" else message.get("body", b"")
        connection.write(self._reply_head + content)
        self._reply_head = b""
        if not message.get("more_body"):
            self._replied = True
            self.news.set()
            connection.end_reply(self._keep_alive)

    async def _next_news(self) -> None:
        self.news.clear()
        await self.news.wait()
