"""A request's head: its first line and headers, and how the body after them is framed."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

import httptools
from starlette.exceptions import HTTPException

MAX_HEAD_BYTES = 32 * 1024
_MAX_URL_BYTES = 8 * 1024
_MAX_HEADERS = 100
_INVALID = "The request is not valid HTTP/1.1"


def declared_length(headers: Mapping[bytes, bytes]) -> int:
    # HTTP allows any number of leading zeros, and `int` refuses more than 4,300 digits.
    return int(headers.get(b"content-length", b"").lstrip(b"0") or 0)


def check_unfinished(start: bytes) -> None:
    """Refuses the start of a head that can't end well, rather than wait for the rest."""
    _parse(start.removesuffix(b"\r").removesuffix(b"\r\n"), None)


def _parse(head: bytes, listener: object) -> httptools.HttpRequestParser:
    _, _, after_method = head.partition(b"\r\n")[0].partition(b" ")
    if len(after_method.partition(b" ")[0]) > _MAX_URL_BYTES:
        raise HTTPException(414, f"The URL is longer than {_MAX_URL_BYTES:,} bytes")
    if len(head) > MAX_HEAD_BYTES or head.count(b"\n") > _MAX_HEADERS:
        limits = f"at most {_MAX_HEADERS} headers, in {MAX_HEAD_BYTES:,} bytes"
        raise HTTPException(431, f"A request has {limits}")
    parser = httptools.HttpRequestParser(listener)
    try:
        with suppress(httptools.HttpParserUpgrade):  # an offer, which a server may ignore
            parser.feed_data(head + b"\r\n\r\n" if listener else head)
    except httptools.HttpParserError:
        raise HTTPException(400, _INVALID) from None
    return parser


class Head:
    """From the bytes before the blank line. Raises HTTPException for a bad or oversized one.

    The parser sees no body: after an offer to upgrade, it would drop it.
    """

    def __init__(self, raw: bytes) -> None:
        self.header_list: list[tuple[bytes, bytes]] = []
        parser = _parse(raw, self)
        self.method, self.version = parser.get_method().decode(), parser.get_http_version()
        if self.version not in ("1.0", "1.1"):
            raise HTTPException(400, _INVALID)
        self.headers = headers = dict(self.header_list)
        self.length = declared_length(headers)
        self.chunked = b"transfer-encoding" in headers
        if self.chunked and self._listed(b"transfer-encoding") != [b"chunked"]:
            raise HTTPException(400, "The only Transfer-Encoding that is read is chunked")
        modern = self.version == "1.1"
        self.keep_alive = modern and b"close" not in self._listed(b"connection")
        self.expects_continue = modern and b"100-continue" in self._listed(b"expect")

    def on_url(self, target: bytes) -> None:
        url = httptools.parse_url(target)
        self.raw_path, self.query = url.path or b"/", url.query or b""
        self.path = unquote(self.raw_path.decode("ascii"))

    def on_header(self, name: bytes, value: bytes) -> None:
        self.header_list.append((name.lower(), value.rstrip(b" \t")))

    def _listed(self, header: bytes) -> list[bytes]:
        if header not in self.headers:
            return []
        joined = b",".join(value for name, value in self.header_list if name == header)
        return [token.strip() for token in joined.lower().split(b",")]
