"""API keys: which paths are open, and whether a request holds a key."""

import os
import re
from collections.abc import Mapping
from hmac import compare_digest

# Every other path needs a key, so a new route is closed until it is listed here.
is_open = re.compile(
    r"/?|/metrics|/openapi\.json|/docs|/(health|v2/health|page|docs)/.*"
    r"|/v2/models/[^/]+(/versions/[^/]+)?/ready"
).fullmatch

SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}


def _offered(headers: Mapping[bytes, bytes]) -> tuple[bytes, bytes]:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else b"", headers.get(b"x-api-key", b"")


def why_refused(headers: Mapping[bytes, bytes]) -> str:
    if any(_offered(headers)):
        return "This API key isn't one that the service accepts"
    return "This needs an API key, in `Authorization: Bearer` or `X-API-Key`"


class Keys:
    def __init__(self, keys: list[str] | None) -> None:
        self._keys = [os.fsencode(key) for key in keys or ()]

    def admit(self, path: str, headers: Mapping[bytes, bytes]) -> bool:
        if not self._keys:
            return True
        bearer, plain = _offered(headers)
        known = False
        for key in self._keys:  # all of them, so that the time taken says nothing of any
            known |= compare_digest(bearer, key) | compare_digest(plain, key)
        return known or bool(is_open(path))
