"""Cutting a run of texts into tokens and hashing them, in NumPy and in any script."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]
MOST_CHARACTERS = 110_000
"""What a run may hold, once folding and parting words have lengthened its texts."""
START = "\x00"
"""A token before each text. Folding leaves none in a text."""
BETWEEN = f" {START} "

# A token goes on while each character `joins` what the last one `offers`. Spaces, full stops and
# commas join anything and hash as nothing, so a token simply runs to the start of the next.
# Any other character is a token by itself: a symbol, or a syllable of Chinese, Japanese or Korean.
_ANY, _LETTER, _DIGIT, _THAI_SIGN, _THAI_CONSONANT = 1, 2, 4, 8, 16
_CODES = 0x20000  # The last of these stands for all later characters, which are rare ideographs.
_values = np.arange(_CODES, dtype=np.uint32)
_joins = np.zeros(_CODES, np.uint8)
_offers = np.full(_CODES, _ANY, np.uint8)


def _define(ranges: str, joins: int, offers: int) -> None:
    """`ranges` are pairs of characters: the first and the last of each."""
    for first, last in zip(ranges[::2], ranges[1::2], strict=True):
        codes = slice(ord(first), ord(last) + 1)
        _joins[codes], _offers[codes] = joins, offers | _ANY


_define("AZaz\u00c0\u0dff\u10a0\u10ff\u1200\u135f\u1380\u177f\u1c90\u1fff", _LETTER, _LETTER)
_define("××÷÷\u061b\u061f\u066a\u066d\u09f2\u09f3", 0, 0)  # These are symbols.
_define("09", _DIGIT, _DIGIT)
_define("\u0e01\u0e2e", _THAI_CONSONANT, _THAI_SIGN)
_define("\u0e40\u0e44", 0, _THAI_CONSONANT)  # These vowels come before their consonant.
_define("\u0e30\u0e3a\u0e45\u0e4e", _THAI_SIGN, _THAI_SIGN)
for _space in " .,\u060c\u06d4\u0964\u3001":
    _define(2 * _space, _ANY, 0)
    _values[ord(_space)] = 0
_values[ord("A") : ord("Z") + 1] += ord("a") - ord("A")
_values[ord("0") : ord("9") + 1] = ord("0")
_values[ord(START)] = _CODES

# A polynomial hash: the sum over a token, divided by the power at its start, is its key.
_BASE = 0x9E3779B97F4A7C15
_powers = np.broadcast_to(np.uint64(_BASE), MOST_CHARACTERS).cumprod()
_inverses = np.broadcast_to(np.uint64(pow(_BASE, -1, 2**64)), MOST_CHARACTERS).cumprod()
_inverses *= np.uint64(_BASE)
_PAIRING = np.array(0xD6E8FEB86659FD93, np.uint64)


class Tokens(NamedTuple):
    keys: Keys
    pairs: Keys
    """The key of each token with the next. A text's last pair is with the next START."""
    owners: Places
    """The number of each token's text."""
    places: Places
    """Where each token starts in `run[1:]`, and then where the closing START does."""
    run: str
    """The texts, joined."""

    def spelling(self, token: int) -> str:
        return self.run[self.places[token] + 1 : self.places[token + 1] + 1].rstrip(" .,")


def tokens_of(texts: list[str]) -> Tokens:
    """The texts must be folded. A digit is any digit, and a capital is its small letter."""
    run = BETWEEN.join(["", *texts, ""])
    codes = np.frombuffer(run.encode("utf-32-le"), "<u4").astype(np.intp)
    before, codes = codes[:-1], codes[1:]
    goes_on = _joins.take(codes, mode="clip") & _offers.take(before, mode="clip")
    places = np.logical_not(goes_on).nonzero()[0]
    keys = np.add.reduceat(_values.take(codes, mode="clip") * _powers[: len(codes)], places)
    keys *= _inverses.take(places)
    # The closing START belongs to no text, and serves only for the last pair.
    keys, next_keys = keys[:-1], keys[1:]
    owners = np.add.accumulate(codes.take(places[:-1]) == ord(START), dtype=np.intp) - 1
    return Tokens(keys, keys * _PAIRING + next_keys, owners, places, run)
