"""The bytes of one connection, in both directions. It knows nothing of requests."""

import asyncio
import socket
from contextlib import suppress

MOST_UNREAD_BYTES = 48 * 1024
"""Reading pauses past this. It must be more than the largest head."""


class Stream:
    def __init__(self, transport: asyncio.Transport) -> None:
        transport.set_write_buffer_limits(0)  # so that one unsent byte blocks the stream
        self.transport = transport
        self.unread = b""
        self.caller_finished = False
        """The caller will send no more, but may still be waiting for replies."""
        self.blocked = False
        """The caller isn't reading what has been written."""
        self.last_write_bytes = 0
        self._reading = True
        self._bytes_sent_ahead = 0

    def write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.last_write_bytes = len(data)
            self.transport.write(data[self._bytes_sent_ahead :])
            self._bytes_sent_ahead = 0

    def apply_back_pressure(self) -> None:
        """Call this after changing `unread`."""
        has_room = len(self.unread) <= MOST_UNREAD_BYTES
        if has_room != self._reading and not self.transport.is_closing():
            self._reading = has_room
            if has_room:
                self.transport.resume_reading()
            else:
                self.transport.pause_reading()

    def finish_writing(self) -> None:
        """Closing on unread bytes would reset the connection, and could destroy the last reply."""
        self.unread = b""
        if self.caller_finished:
            self.transport.close()
        elif not self.transport.is_closing():
            with suppress(OSError):  # the caller has just reset it
                self.transport.write_eof()
            self.apply_back_pressure()

    def abort_if_caller_left(self) -> None:
        """A caller that left and one that only finished sending look alike until they are written
        to. Every reply starts with the same letter, so that letter is sent ahead."""
        if not self._bytes_sent_ahead:
            self.write(b"H")
            self._bytes_sent_ahead = 1
        if self.transport.is_closing():
            return
        if self.transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self.transport.abort()
