"""The features `words-and-links-1`: a set of strings for each text. Frozen."""

import re
from itertools import pairwise

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.features.term_table import TermTable
from nearbayes.core.sms.features.words_and_links_1.disguises import (
    SPACED_RUN,
    close_up,
    is_spaced_out,
    unmask,
)
from nearbayes.core.sms.features.words_and_links_1.links import take_links

NAME = "words-and-links-1"
_TOKEN = re.compile(r"[a-z]++|0++|[^\W\d_a-z]++|[^\s.,]")
_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = re.compile(r"[0-9]{5,}")
_LATIN_RUN = re.compile(r"[a-z]{9,}")
_LENGTHS = [f"LENGTH {band}" for band in range(9)]


def scorer(arrays: Arrays) -> TermTable:
    return TermTable(arrays, text_features, textbook=False)


def text_features(text: str) -> set[str]:
    """Words, symbols and digit shapes, pairs of them, and the form of links and long numbers."""
    features: set[str] = set()
    text = unmask(text).lower()
    if is_spaced_out(text):
        text, runs = SPACED_RUN.subn(close_up, text)
        # One spaced word may be emphasis. Many are evidence in themselves.
        features.update(_possible_words(text), (f"SPACED {n}" for n in (3, 5, 8) if runs >= n))
    text = take_links(text, features)
    shapes = text.encode().translate(_DIGITS_TO_ZEROS).decode()
    tokens = _TOKEN.findall(shapes)
    if not shapes.isascii() and (foreign := _words_if_foreign(tokens)):
        tokens = foreign  # its digits and symbols alone would be mistaken for spam's
    else:
        features.add(_LENGTHS[min(len(tokens) // 8, 8)])
        last = shapes.rstrip()[-1:]
        features.add(f"ENDS {'a' if last.isalpha() else last}")
        if "00000" in shapes:
            for number in _LONG_NUMBER.findall(text):
                size = f"NUMBER {len(number)}"
                features.update((size, f"{size} {number[0]}", f"{size} {number[:2]}"))
    features.update(tokens, map(" ".join, pairwise(tokens)))
    return features


def _possible_words(text: str) -> list[str]:
    """Spacing can hide where words end, so offer every cut; the vocabulary keeps the real ones."""
    return [
        run[start : start + length]
        for run in _LATIN_RUN.findall(text)
        for length in range(4, 9)
        for start in range(len(run) - length + 1)
    ]


def _words_if_foreign(tokens: list[str]) -> list[str]:
    """The words in other scripts, if they hold at least a third of the letters."""
    words = [token for token in tokens if token.isalpha()]
    foreign = [word for word in words if word[0] > "\u036f"]
    return foreign if 3 * sum(map(len, foreign)) >= sum(map(len, words)) else []
