"""Naming a set of training rows on a card, which anyone who can call the service may read."""

import hashlib
from collections.abc import Iterable

import orjson


def fingerprint_of(*columns: Iterable[object]) -> str:
    """One short, slow hash of all the rows: it tells two sets apart, and makes guessing costly."""
    # Each row is copied, because orjson's own bytes keep a buffer of 4 KB behind them.
    rows = sorted(bytearray(orjson.dumps(row)) for row in zip(*columns, strict=True))
    return hashlib.scrypt(b"\n".join(rows), salt=b"nearbayes", n=2**14, r=8, p=1, dklen=4).hex()
