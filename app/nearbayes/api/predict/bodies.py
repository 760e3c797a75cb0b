"""From a request's bytes to JSON values, at a bounded cost."""

import codecs
import re
from typing import Any

import orjson

from nearbayes.core.errors import InputError

_VALUES_PER_ITEM = 12  # a sample's nine scores and its braces, with room for a mistake
_STRING = re.compile(rb'"[^"]*"')


def _count_values(json: bytes) -> int:
    return json.count(b",") + json.count(b"{") + json.count(b"[")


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
        return orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise InputError.at(("body",), f"Invalid JSON: {error}", "json_invalid") from None
