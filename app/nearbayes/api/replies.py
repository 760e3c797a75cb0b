"""A response as plain data, and the one place where errors take their shape."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from nearbayes.core.errors import InputError

Headers = Sequence[tuple[bytes, bytes]]
JSON: Headers = ((b"content-type", b"application/json"),)
_REFUSAL_HEADERS: dict[int, Headers] = {
    401: (*JSON, (b"www-authenticate", b"Bearer")),
    503: (*JSON, (b"retry-after", b"1")),
}


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: Headers = JSON


def _speaks_inference_protocol(path: str) -> bool:
    return f"{path}/".startswith("/v2/")


def refusal_key(path: str) -> str:
    return "error" if _speaks_inference_protocol(path) else "detail"


def refusal(path: str, status: int, message: str) -> Reply:
    """`path` is the request's, without any prefix that the service is mounted behind."""
    body = orjson.dumps({refusal_key(path): message})
    return Reply(status, body, _REFUSAL_HEADERS.get(status, JSON))


def invalid_input(path: str, error: InputError) -> Reply:
    if _speaks_inference_protocol(path):
        return refusal(path, 400, str(error))
    return Reply(422, orjson.dumps({"detail": error.problems}))
