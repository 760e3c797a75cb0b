"""Moving bodies in and out, within a budget of memory and time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Send

from nearbayes.api.settings import Settings

SMALL_BYTES = 128 * 1024
"""Room for any one text: 10,000 characters, each of at most 12 bytes in JSON."""


class BodyBudget:
    """One process's bodies: those arriving, those waiting for a thread and those leaving."""

    def __init__(self, settings: Settings) -> None:
        self._max_body_bytes = settings.max_body_bytes
        self._most_held = max(settings.max_pending_bytes, settings.max_body_bytes)
        self._seconds = settings.body_timeout_seconds
        self._held = 0

    async def read(self, receive: Receive, declared: int) -> bytes:
        body, held = bytearray(), 0
        try:
            async with asyncio.timeout(self._seconds):
                while declared <= self._max_body_bytes:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunk: bytes = message["body"]
                    if held + len(chunk) > self._max_body_bytes:
                        break
                    body += chunk
                    if not message.get("more_body"):
                        return bytes(body)
                    # Bytes count once they are here: headers alone mustn't use up the budget.
                    held += self._take(len(chunk), declared or held + len(chunk))
            raise HTTPException(413, f"The body is larger than {self._max_body_bytes:,} bytes")
        except TimeoutError:
            raise HTTPException(408, f"The body took over {self._seconds} s to arrive") from None
        finally:
            self._held -= held

    @contextmanager
    def holding(self, body: bytes) -> Iterator[None]:
        """Counts a body that waits for a thread. A minimum charge keeps the queues short."""
        held = self._take(max(len(body), SMALL_BYTES // 4), len(body))
        try:
            yield
        finally:
            self._held -= held

    async def send_in_pieces(self, send: Send, body: bytes) -> None:
        """Sent whole, a reply that its client never reads would stay in memory uncounted."""
        self._held += len(body)
        try:
            with suppress(TimeoutError):  # the server then closes the connection
                async with asyncio.timeout(self._seconds):
                    for start in range(0, len(body), SMALL_BYTES):
                        end = start + SMALL_BYTES
                        piece = {"body": body[start:end], "more_body": end < len(body)}
                        await send({"type": "http.response.body", **piece})
        finally:
            self._held -= len(body)

    def _take(self, count: int, body_size: int) -> int:
        # Small requests have a reserve, so that large ones can't shut them out.
        reserve = max(self._most_held // 4, SMALL_BYTES) if body_size <= SMALL_BYTES else 0
        if self._held + count > self._most_held + reserve:
            raise HTTPException(503, "The service is busy: try again shortly")
        self._held += count
        return count
