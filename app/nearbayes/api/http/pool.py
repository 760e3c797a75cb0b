"""All of a worker's connections: how many there may be, and what they share."""

import sys
from time import perf_counter
from typing import Protocol

from nearbayes.api.http.short_path import ShortPath
from nearbayes.api.http.stream import Stream
from nearbayes.api.monitoring.logs import logger
from nearbayes.api.settings import Settings

if sys.platform != "win32":
    import resource

_SPARE_DESCRIPTORS = 64  # for the listener, models, metrics, and connections that are closing
_FEW_CONNECTIONS = 128
_LARGE_READ_BYTES, _SMALL_READ_BYTES = 256 * 1024, 16 * 1024


class Member(Protocol):
    """What the pool needs of a connection."""

    stream: Stream
    since: float

    @property
    def waits_for_caller(self) -> bool: ...

    def check_time(self, now: float) -> None: ...


class Pool:
    def __init__(self, short_path: ShortPath, settings: Settings) -> None:
        self.short_path = short_path
        self.wait_seconds = settings.body_timeout_seconds
        self.keep_alive_seconds = settings.keep_alive_seconds
        self.read_buffer = self._whole_buffer = memoryview(bytearray(_LARGE_READ_BYTES))
        """Every read lands here, and is copied out at once."""
        self._max_connections = settings.max_connections
        self._most_unsent = settings.max_pending_bytes
        self._open: set[Member] = set()
        self._unsent: dict[Member, int] = {}

    def add(self, connection: Member) -> None:
        self._open.add(connection)
        if len(self._open) > (limit := self._limit()):
            self._shed(len(self._open) - limit + limit // 10, limit)
        self._size_reads()

    def discard(self, connection: Member) -> None:
        self._open.discard(connection)
        self.release_unsent(connection)
        self._size_reads()

    def hold_unsent(self, connection: Member, size: int) -> None:
        """Counts a write that its caller isn't reading. Past the limit, the oldest ones go."""
        self._unsent[connection] = size
        while len(self._unsent) > 1 and sum(self._unsent.values()) > self._most_unsent:
            self._drop(next(iter(self._unsent)))

    def release_unsent(self, connection: Member) -> None:
        self._unsent.pop(connection, None)

    def check_times(self) -> None:
        now = perf_counter()
        for connection in list(self._open):
            connection.check_time(now)

    def _limit(self) -> int:
        if sys.platform == "win32":
            return self._max_connections
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if descriptors == resource.RLIM_INFINITY:
            return self._max_connections
        return min(self._max_connections, max(descriptors - _SPARE_DESCRIPTORS, descriptors // 2))

    def _shed(self, count: int, limit: int) -> None:
        """Closes several at once, so that not every new caller costs a sort and a log line."""
        waiting = [each for each in self._open if each.waits_for_caller]
        longest = sorted(waiting, key=lambda each: each.since)[:count]
        for connection in longest:
            self._drop(connection)
        logger.warning("At the limit of %d connections: closed %d idle ones", limit, len(longest))

    def _drop(self, connection: Member) -> None:
        self.discard(connection)
        connection.stream.transport.abort()

    def _size_reads(self) -> None:
        """Each connection may be left holding one read, so a crowd gets smaller ones."""
        few = len(self._open) <= _FEW_CONNECTIONS
        self.read_buffer = self._whole_buffer[: _LARGE_READ_BYTES if few else _SMALL_READ_BYTES]
