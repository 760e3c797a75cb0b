"""One key for all the messages that differ only in case, spacing, punctuation and codes."""

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.features.any_script_1.folding import LAST_CHARACTER
from nearbayes.core.sms.features.any_script_1.hashing import (
    START,
    Places,
    Tokens,
    _inverses,
    _powers,
)
from nearbayes.core.sms.features.any_script_1.links import MARKER

Flags = NDArray[np.bool_]
# Arrays, because NumPy spends longer on converting a Python number than on one text's arithmetic.
_LENGTH_MASK, _HYPHEN = np.array(2**16 - 1), np.array(ord("-"), np.uint32)
_IN_A_CODE = np.array(8)  # letters in a row that touch a digit, as in KX19 or G-4821
_BESIDE_A_CODE = np.array(3)  # letters of a word next to one, as in KX19 ABC or 20 EUR
_MARK_OF_CODES = np.array(ord("0"), np.uint64)

_characters = np.arange(ord(LAST_CHARACTER) + 1, dtype=np.uint32).view("U1")
_is_digit = (_characters >= "0") & (_characters <= "9")
_is_latin = np.strings.isalpha(_characters) & (_characters <= "z")
_counts = np.strings.isalnum(_characters)
_counts[[ord(START), ord(MARKER)]] = True
# A token's sum of these has its length in the low bits. The high ones are new in each process, so
# that nobody can compose a message that has a trusted one's key.
_weights = (np.random.default_rng().integers(2**47, size=len(_counts)) << 16 | 1) * _counts
_weights[ord("A") : ord("Z") + 1] = _weights[ord("a") : ord("z") + 1]


def template_keys(tokens: Tokens) -> list[int]:
    """For each text, a hash of its letters in order, with one mark for each stretch of codes."""
    characters = np.frombuffer(tokens.run.encode("utf-32"), np.uint32, offset=8)
    sums = np.add.reduceat(_weights.take(characters), tokens.places)
    words = sums[:-1].nonzero()[0]  # the tokens that aren't punctuation or emoji
    keys, sums, places = tokens.keys.take(words), sums.take(words), tokens.places.take(words)
    lengths, initials = sums & _LENGTH_MASK, characters.take(places).astype(np.intp)
    ends = places + lengths
    ends += characters.take(ends) == _HYPHEN
    codes = _codes(initials, lengths, ends[:-1] == places[1:]).nonzero()[0]

    # The word before a stretch of codes bears the mark. Every text opens with START, which is one.
    bearers = codes - 1
    keys[bearers] += _MARK_OF_CODES * _powers.take(lengths.take(bearers))
    keys[codes] = sums[codes] = lengths[codes] = 0
    # A token's key is a polynomial, so shifting each by the letters before it ignores the spaces.
    offsets = lengths.cumsum() - lengths
    starts = np.logical_not(initials).nonzero()[0]
    in_order = np.add.reduceat(keys * _powers.take(offsets), starts)
    in_order *= _inverses.take(offsets.take(starts))
    found: list[int] = (in_order.view(np.int64) + np.add.reduceat(sums, starts)).tolist()
    return found


def _codes(initials: Places, lengths: Places, touches_next: Flags) -> Flags:
    """Which words vary within a template."""
    digits, latin = _is_digit.take(initials), _is_latin.take(initials)
    codes = np.zeros(len(initials), bool)
    codes[:-1] = touches_next & digits[1:]
    codes[1:] |= touches_next & digits[:-1]
    codes &= latin & (lengths <= _IN_A_CODE)
    codes |= digits
    beside = np.zeros(len(initials), bool)
    beside[:-1] = codes[1:]
    beside[1:] |= codes[:-1]
    return codes | (beside & latin & (lengths <= _BESIDE_A_CODE))
