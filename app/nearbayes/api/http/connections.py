"""All of a worker's connections: how many there may be, and what they share."""

import sys
from email.utils import formatdate
from time import perf_counter

from nearbayes.api.http.connection import Connection
from nearbayes.api.http.short_path import ShortPath
from nearbayes.api.monitoring.logs import logger
from nearbayes.api.settings import Settings

if sys.platform != "win32":
    import resource

_SPARE_DESCRIPTORS = 64  # for the listener, models, metrics, and connections that are closing
_FEW_CONNECTIONS = 128
_LARGE_READ_BYTES, _SMALL_READ_BYTES = 256 * 1024, 16 * 1024


class Connections:
    def __init__(self, short_path: ShortPath, settings: Settings) -> None:
        self.short_path = short_path
        self.request_seconds = settings.body_timeout_seconds
        self.keep_alive_seconds = settings.keep_alive_seconds
        self.date_line = b""
        self.buffer = self._whole_buffer = memoryview(bytearray(_LARGE_READ_BYTES))
        """Every read lands here, and is copied out at once."""
        self._max_connections = settings.max_connections
        self._most_unsent = settings.max_pending_bytes
        self._open: set[Connection] = set()
        self._unsent: dict[Connection, int] = {}

    def add(self, connection: Connection) -> None:
        self._open.add(connection)
        if len(self._open) > (limit := self._limit()):
            self._shed(len(self._open) - limit + limit // 10, limit)
        self._size_reads()

    def discard(self, connection: Connection) -> None:
        self._open.discard(connection)
        self.release_unsent(connection)
        self._size_reads()

    def hold_unsent(self, connection: Connection, size: int) -> None:
        """Counts a write that its caller isn't reading. Past the limit, the oldest ones go."""
        self._unsent[connection] = size
        while len(self._unsent) > 1 and sum(self._unsent.values()) > self._most_unsent:
            self._drop(next(iter(self._unsent)))

    def release_unsent(self, connection: Connection) -> None:
        self._unsent.pop(connection, None)

    def check(self) -> None:
        self.date_line = f"date: {formatdate(usegmt=True)}\r\n".encode()
        now = perf_counter()
        for connection in list(self._open):
            connection.check(now)

    def _limit(self) -> int:
        if sys.platform == "win32":
            return self._max_connections
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if descriptors == resource.RLIM_INFINITY:
            return self._max_connections
        return min(self._max_connections, max(descriptors - _SPARE_DESCRIPTORS, descriptors // 2))

    def _shed(self, count: int, limit: int) -> None:
        """Several at a time, so that neither the sorting nor the log line is for every caller."""
        waiting = [each for each in self._open if each.waits_for_caller]
        longest = sorted(waiting, key=lambda each: each.since)[:count]
        for connection in longest:
            self._drop(connection)
        logger.warning("At the limit of %d connections: closed %d idle ones", limit, len(longest))

    def _drop(self, connection: Connection) -> None:
        self.discard(connection)
        connection.transport.abort()

    def _size_reads(self) -> None:
        """Each connection may be left holding one read, so a crowd gets smaller ones."""
        few = len(self._open) <= _FEW_CONNECTIONS
        self.buffer = self._whole_buffer[: _LARGE_READ_BYTES if few else _SMALL_READ_BYTES]
