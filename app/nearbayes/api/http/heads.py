"""A request's head: its first line and headers, and how the body after them is framed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

import httptools
from starlette.exceptions import HTTPException

MAX_HEAD_BYTES = 32 * 1024
_MAX_URL_BYTES = 8 * 1024
_MAX_HEADERS = 100
_INVALID = "The request is not valid HTTP/1.1"

# These follow RFC 3986. The URL parser of httptools refuses valid names, such as my_svc.
_NAME = rb"(?:[\w.~!$&'()*+,;=-]++|%[\da-f]{2})++"
_IPV6_ADDRESS = rb"\[[\da-f:.]+(?:%[\w.~-]+)?\]"
_HOST_AND_PORT = rb"(?:%b|%b)(?::\d*)?" % (_NAME, _IPV6_ADDRESS)
_HOST = re.compile(_HOST_AND_PORT, re.IGNORECASE)
_TARGET = rb"(?:https?://%b)?(?P<path>/[^?#\s]*|\*)?(?:\?(?P<query>[^#\s]*))?(?:#\S*)?"
_FIRST_LINE = re.compile(
    rb"(?P<method>\S+) %b HTTP/(?P<version>1\.[01])" % (_TARGET % _HOST_AND_PORT), re.IGNORECASE
)


class Head:
    """Made from the bytes before the blank line. Raises HTTPException for a bad or oversized one.

    The parser sees no body: after an offer to upgrade, it would drop it.
    """

    def __init__(self, raw: bytes) -> None:
        _check_size(raw)
        self.header_list: list[tuple[bytes, bytes]] = []
        _parse(raw + b"\r\n\r\n", self)
        first_line, _, _ = raw.partition(b"\r\n")
        self.method, self.raw_path, self.path, self.query, self.version = _split(first_line)
        self.headers = dict(self.header_list)
        self._check_host()
        self.length = declared_length(self.headers)
        self.chunked = b"transfer-encoding" in self.headers
        if self.chunked and self._tokens(b"transfer-encoding") != [b"chunked"]:
            raise HTTPException(400, "The only Transfer-Encoding that is read is chunked")
        self.keep_alive = self.version == "1.1" and b"close" not in self._tokens(b"connection")

    @property
    def expects_continue(self) -> bool:
        return self.version == "1.1" and b"100-continue" in self._tokens(b"expect")

    def on_header(self, name: bytes, value: bytes) -> None:
        """The parser calls this."""
        self.header_list.append((name.lower(), value.rstrip(b" \t")))

    def _check_host(self) -> None:
        """RFC 9112, section 3.2."""
        host = self.headers.get(b"host")
        if host is None:
            if self.version == "1.1":
                raise HTTPException(400, "HTTP/1.1 needs a Host header")
        elif not _is_valid_host(host):
            raise HTTPException(400, "The Host header must be a host, with or without a port")
        elif len(self.headers) < len(self.header_list) and len(self._values(b"host")) > 1:
            raise HTTPException(400, "The Host header is repeated")

    def _values(self, header: bytes) -> list[bytes]:
        return [value for name, value in self.header_list if name == header]

    def _tokens(self, header: bytes) -> list[bytes]:
        if header not in self.headers:
            return []
        return [token.strip() for token in b",".join(self._values(header)).lower().split(b",")]


def declared_length(headers: Mapping[bytes, bytes]) -> int:
    # HTTP allows any number of leading zeros, and `int` refuses more than 4,300 digits.
    return int(headers.get(b"content-length", b"").lstrip(b"0") or 0)


def check_unfinished(start: bytes) -> None:
    """Refuses the start of a head that can't end well, rather than wait for the rest."""
    start = start.removesuffix(b"\r").removesuffix(b"\r\n")
    _check_size(start)
    _parse(start, None)


def _check_size(head: bytes) -> None:
    if len(head) > _MAX_URL_BYTES:
        _, _, after_method = head.partition(b"\r\n")[0].partition(b" ")
        if len(after_method.partition(b" ")[0]) > _MAX_URL_BYTES:
            raise HTTPException(414, f"The URL is longer than {_MAX_URL_BYTES:,} bytes")
    if len(head) > MAX_HEAD_BYTES or head.count(b"\n") > _MAX_HEADERS:
        limits = f"at most {_MAX_HEADERS} headers, in {MAX_HEAD_BYTES:,} bytes"
        raise HTTPException(431, f"A request has {limits}")


def _parse(head: bytes, listener: Head | None) -> None:
    try:
        httptools.HttpRequestParser(listener).feed_data(head)
    except httptools.HttpParserUpgrade:
        pass  # a server may ignore the offer
    except httptools.HttpParserError:
        raise HTTPException(400, _INVALID) from None


@lru_cache(64)  # callers send the same few first lines and hosts again and again
def _split(first_line: bytes) -> tuple[str, bytes, str, bytes, str]:
    """The method, the path as sent, the path decoded, the query and the version."""
    parts = _FIRST_LINE.fullmatch(first_line)
    if not (parts and first_line.isascii()):
        raise HTTPException(400, _INVALID)
    raw_path, query = parts["path"] or b"/", parts["query"] or b""
    path = unquote(raw_path.decode())
    return parts["method"].decode(), raw_path, path, query, parts["version"].decode()


@lru_cache(64)
def _is_valid_host(host: bytes) -> bool:
    return not host or bool(_HOST.fullmatch(host))
