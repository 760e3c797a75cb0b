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
_NAME = rb"(?:[\w.~!$&'()*+,;=-]|%[\da-f]{2})+"
_IPV6_ADDRESS = rb"\[[\da-f:.]+(?:%[\w.~-]+)?\]"
_HOST_AND_PORT = rb"(?:%b|%b)(?::\d*)?" % (_NAME, _IPV6_ADDRESS)
_HOST = re.compile(_HOST_AND_PORT, re.IGNORECASE)
_TARGET = re.compile(
    rb"(?:https?://%b)?(?P<path>/[^?#]*|\*)?(?:\?(?P<query>[^#]*))?(?:#.*)?" % _HOST_AND_PORT,
    re.IGNORECASE,
)


class Head:
    """Made from the bytes before the blank line. Raises HTTPException for a bad or oversized one.

    The parser sees no body: after an offer to upgrade, it would drop it.
    """

    def __init__(self, raw: bytes) -> None:
        _check_size(raw)
        self.header_list: list[tuple[bytes, bytes]] = []
        parser = _parse(raw + b"\r\n\r\n", self)
        self.method, self.version = parser.get_method().decode(), parser.get_http_version()
        if self.version not in ("1.1", "1.0"):
            raise HTTPException(400, _INVALID)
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

    def on_url(self, target: bytes) -> None:
        self.raw_path, self.path, self.query = _split_target(target)

    def on_header(self, name: bytes, value: bytes) -> None:
        self.header_list.append((name.lower(), value.rstrip(b" \t")))

    def _check_host(self) -> None:
        """RFC 9112, section 3.2."""
        hosts = self._values(b"host")
        if not hosts and self.version == "1.0":
            return
        if len(hosts) != 1:
            raise HTTPException(400, f"A request needs one Host header, not {len(hosts)}")
        if not _is_valid_host(hosts[0]):
            raise HTTPException(400, "The Host header must be a host, with or without a port")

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


def _parse(head: bytes, listener: Head | None) -> httptools.HttpRequestParser:
    parser = httptools.HttpRequestParser(listener)
    try:
        parser.feed_data(head)
    except httptools.HttpParserUpgrade:
        pass  # a server may ignore the offer
    except httptools.HttpParserError:  # which stands for a listener's error too
        raise HTTPException(400, _INVALID) from None
    return parser


@lru_cache(64)  # callers send the same few targets and hosts again and again
def _split_target(target: bytes) -> tuple[bytes, str, bytes]:
    """The path as sent, the path decoded, and the query."""
    if not (parts := _TARGET.fullmatch(target)):
        raise ValueError("The target is neither a path nor an HTTP URL")
    raw_path = parts["path"] or b"/"
    return raw_path, unquote(raw_path.decode("ascii")), parts["query"] or b""


@lru_cache(64)
def _is_valid_host(host: bytes) -> bool:
    return not host or bool(_HOST.fullmatch(host))
