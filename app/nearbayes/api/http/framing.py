"""Where a request's body ends, and how a reply begins."""

import re
from collections.abc import Iterable
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus
from time import time

import httptools
from starlette.exceptions import HTTPException

from nearbayes.api.http.heads import MAX_HEAD_BYTES

CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
_STATUS_LINES = {int(each): f"HTTP/1.1 {each} {each.phrase}\r\n".encode() for each in HTTPStatus}
_BLANK_LINE = re.compile(rb"\A\r?\n|\n\r\n")  # its start may have come in the piece before
_PIECE_BYTES, _PIECES_AT_ONCE = 4096, 16


def header_lines(headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    return b"".join([b"%b: %b\r\n" % (name, value) for name, value in headers])


def reply_head(status: int, lines: bytes, keep_alive: bool) -> bytes:
    ending = b"\r\n" if keep_alive else b"connection: close\r\n\r\n"
    return b"".join((_STATUS_LINES[status], _date_line(int(time())), lines, ending))


@lru_cache(1)
def _date_line(second: int) -> bytes:
    return f"date: {formatdate(second, usegmt=True)}\r\n".encode()


class SizedBody:
    def __init__(self, length: int) -> None:
        self._left, self.complete = length, not length

    def take(self, arrived: bytes) -> tuple[bytes, bytes]:
        """The body's next bytes, and the rest."""
        content = arrived[: self._left]
        self._left -= len(content)
        self.complete = not self._left
        return content, arrived[len(content) :]


class ChunkedBody:
    """A body sent with `Transfer-Encoding: chunked`. Its trailers are dropped."""

    def __init__(self) -> None:
        self.complete = False
        self._chunks: list[bytes] = []
        self._bytes_since_content = 0
        self._parser = httptools.HttpRequestParser(self)
        self._parser.feed_data(b"POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n")

    def take(self, arrived: bytes) -> tuple[bytes, bytes]:
        """The body's next bytes, and the rest. Tiny chunks are slow, so it may stop early."""
        start = 0
        for _ in range(_PIECES_AT_ONCE):
            if self.complete or start == len(arrived):
                break
            # The parser can't say where it stopped, so it is fed up to each possible end.
            piece = arrived[start : start + _PIECE_BYTES]
            if blank := _BLANK_LINE.search(piece):
                piece = piece[: blank.end()]
            self._feed(piece)
            start += len(piece)
        content, self._chunks = b"".join(self._chunks), []
        return content, arrived[start:]

    def _feed(self, piece: bytes) -> None:
        self._bytes_since_content += len(piece)
        try:
            self._parser.feed_data(piece)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            raise HTTPException(400, "The body's chunks are not valid HTTP/1.1") from None
        if self._bytes_since_content > MAX_HEAD_BYTES:
            raise HTTPException(431, f"The trailers are larger than {MAX_HEAD_BYTES:,} bytes")

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)
        self._bytes_since_content = 0

    def on_message_complete(self) -> None:
        self.complete = True
