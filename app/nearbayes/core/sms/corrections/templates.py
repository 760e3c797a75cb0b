"""One key for all the messages that differ only in case, spacing, punctuation and codes."""

import numpy as np

from nearbayes.core.sms.features.any_script_1.folding import LAST_CHARACTER
from nearbayes.core.sms.features.any_script_1.hashing import START, Tokens, _inverses, _powers
from nearbayes.core.sms.features.any_script_1.links import MARKER

_CHARACTERS = np.arange(ord(LAST_CHARACTER) + 1, dtype=np.uint32).view("U1")
# Arrays, because NumPy spends longer on converting a Python number than on one text's arithmetic.
_LENGTH_MASK = np.array(2**16 - 1)
_IN_A_CODE = np.array(8)  # letters in a row that touch a digit, as in KX19
_BESIDE_A_CODE = np.array(3)  # letters of a word next to one, as in KX19 ABC or 20 EUR

# A token's sum of these has its length in the low bits. The high ones are new in each process, so
# that nobody can compose a message that has a trusted one's key.
_weights = np.random.default_rng().integers(2**47, size=len(_CHARACTERS)) << 16 | 1
_counts = np.strings.isalnum(_CHARACTERS)
_counts[[ord(START), ord(MARKER)]] = True
_weights *= _counts
_weights[ord("A") : ord("Z") + 1] = _weights[ord("a") : ord("z") + 1]
_is_digit = (_CHARACTERS >= "0") & (_CHARACTERS <= "9")
_is_latin = np.strings.isalpha(_CHARACTERS) & (_CHARACTERS <= "z")
_CODE = np.array(ord("0"), np.uint64)


def template_keys(tokens: Tokens) -> list[int]:
    """For each text, a hash of its letters in order, with one mark for each stretch of codes."""
    characters = np.frombuffer(tokens.run.encode("utf-32"), np.uint32, offset=8)
    sums = np.add.reduceat(_weights.take(characters), tokens.places)
    words = sums[:-1].nonzero()[0]  # the tokens that aren't punctuation or emoji
    sums, places = sums.take(words), tokens.places.take(words)
    lengths, initials = sums & _LENGTH_MASK, characters.take(places).astype(np.intp)

    digits, latin = _is_digit.take(initials), _is_latin.take(initials)
    touching = (places + lengths)[:-1] == places[1:]
    codes = np.zeros(len(words), bool)
    codes[:-1] = touching & digits[1:]
    codes[1:] |= touching & digits[:-1]
    codes &= latin & (lengths <= _IN_A_CODE)
    codes |= digits
    short = latin & (lengths <= _BESIDE_A_CODE)
    short[1:-1] &= codes[:-2] | codes[2:]
    short[-1] &= codes[-2:][0]
    codes |= short

    # A token's key is a polynomial, so shifting each by the letters before it ignores the spaces.
    keys = tokens.keys.take(words)
    np.putmask(keys, codes, _CODE)
    np.putmask(lengths, codes, 1)
    np.putmask(sums, codes, 0)
    repeats = (codes[1:] & codes[:-1]).nonzero()[0] + 1
    keys[repeats] = lengths[repeats] = 0
    offsets = lengths.cumsum() - lengths
    starts = np.logical_not(initials).nonzero()[0]
    in_order = np.add.reduceat(keys * _powers.take(offsets), starts)
    in_order *= _inverses.take(offsets.take(starts))
    found: list[int] = (in_order.view(np.int64) + np.add.reduceat(sums, starts)).tolist()
    return found
