"""From a request's bytes to JSON values, at a bounded cost."""

import json
import re
from typing import Any, NoReturn

import msgspec

from nearbayes.core.errors import InputError

_VALUES_PER_ITEM = 12  # a sample's nine scores, id and braces, with room for a mistake
_STRING = re.compile(rb'"[^"]*"')
# The first bytes of an emoji, a symbol or a variation selector, where a text ends.
_CUT_EMOJI = re.compile(rb'(?:\xf0\x9f[\x80-\xbf]?|\xf0|\xe2[\x80-\xbf]|\xef\xb8)(?="|\Z)')
# How a body that isn't JSON may start, and what its sender should do.
_MISTAKES = {
    rb"\s*\Z": "The body is empty: send a JSON object",
    rb"\x1f\x8b": "The body is compressed with gzip: send uncompressed JSON in UTF-8",
    rb"[\w.%\[\]-]{1,100}=|--": (
        'The body is a form: send JSON, as in {"name": "value"}. '
        "With Python's requests or httpx, pass json= in place of data="
    ),
    rb"\s*'": (
        "The body starts with a single quote, which cmd.exe doesn't remove: "
        r'write it in double quotes, as in -d "{\"name\": \"value\"}", or send a file with -d @FILE'
    ),
}


def _count_values(body: bytes) -> int:
    return body.count(b",") + body.count(b"{") + body.count(b"[")


def decode_text(raw: bytes, encoding: str = "utf-8") -> str:
    """Strictly, but for a text that ends in the middle of an emoji."""
    return _CUT_EMOJI.sub("\N{REPLACEMENT CHARACTER}".encode(), raw).decode(encoding)


def parse_json(body: bytes, max_items: int) -> Any:
    # Parsing a million tiny values would take 30 times the body's size in memory.
    most = _VALUES_PER_ITEM * max(max_items, 1000)
    if len(body) > most and _count_values(body) > most:
        # Punctuation inside strings doesn't count, up to as many strings as could be valid.
        unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
        if _count_values(_STRING.sub(b"", unescaped, count=most)) > most:
            message = f"Too many values: a batch holds at most {max_items:,} items"
            raise InputError.at(("body", "items"), message, "too_long")
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError):
        return _parse_unusual(body)


def _parse_unusual(body: bytes) -> Any:
    """The standard library's parser is slower, but takes half an emoji and names lines."""
    try:
        return json.loads(decode_text(body, "utf-8-sig"), parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        message = f"The body is not UTF-8 at byte {error.start:,}: send uncompressed JSON in UTF-8"
    except RecursionError:
        message = "Invalid JSON: it is nested too deeply"
    except ValueError as error:
        message = f"Invalid JSON: {error}"
    for start, advice in _MISTAKES.items():
        if re.match(start, body):
            message = advice
    raise InputError.at(("body",), message, "json_invalid")


def _refuse_constant(_: str) -> NoReturn:
    raise ValueError("it has no NaN or Infinity; send null for a missing value")
