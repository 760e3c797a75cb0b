"""The features `words-and-links-1`: a set of strings for each text."""

import re
from itertools import pairwise

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.released.links import take_links
from nearbayes.core.sms.term_table import TermTable
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.spacing import SPACED_WORD, places_spaced_out

DOUBT = 0.4
"""Digits and symbols alone don't make spam, since they are all that is known of a foreign text."""
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff\u3040-\u9fff\uac00-\ud7ff]")
# That release folded these in its own way, and its models have learnt the results.
_OWN_FOLDS = {"¢": "c", "¥": "Y", "￥": "Y", "µ": "u", "×": "x", "Ð": "D", "“": "''", "”": "''"}
_OWN_FOLDS |= {"¼": "1/4", "½": "1/2", "¾": "3/4"} | {each: each for each in "ßæœ—。"}
_OWN_FOLD = re.compile(f"([{''.join(_OWN_FOLDS)}])")
_TOKEN = re.compile(r"[a-z]++|0++|[^\W\d_a-z]++|[^\s.,]")
_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = re.compile(r"[0-9]{5,}")
_LATIN_RUN = re.compile(r"[a-z]{9,}")
_LENGTHS = [f"LENGTH {band}" for band in range(9)]


def scorer(arrays: Arrays) -> TermTable:
    return TermTable(arrays, text_features, DOUBT)


def text_features(text: str) -> set[str]:
    """Words, symbols and digit shapes, pairs of them, and the form of links and long numbers."""
    features: set[str] = set()
    text = _unmasked(text).lower()
    if places_spaced_out(text):
        text, runs = SPACED_WORD.subn(lambda word: word[0][::2], text)
        # One spaced word may be emphasis. Many are evidence in themselves.
        features.update(_possible_words(text), (f"SPACED {n}" for n in (3, 5, 8) if runs >= n))
    text = take_links(text, features)
    shapes = text.encode().translate(_DIGITS_TO_ZEROS).decode()
    tokens = _TOKEN.findall(shapes)
    if not shapes.isascii() and (foreign := _words_if_foreign(tokens)):
        tokens = foreign  # Its digits and symbols alone would be mistaken for spam's.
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


def _unmasked(text: str) -> str:
    """Folds the text, except for the words that are wholly in another script."""
    if text.isascii():
        return fold(text)
    words = text.replace("€", " eur ").split(" ")
    other = [bool(_OTHER_SCRIPT.search(word)) for word in words]
    foreign = [each and not _LATIN.search(word) for word, each in zip(words, other, strict=True)]
    # Among many mixed words, a word made only of look-alikes is one more disguise.
    if sum(foreign) <= sum(other) - sum(foreign):
        return _fold(" ".join(words))
    return " ".join(
        word if keep else _fold(word) for word, keep in zip(words, foreign, strict=True)
    )


def _fold(text: str) -> str:
    return "".join(_OWN_FOLDS.get(part) or fold(part) for part in _OWN_FOLD.split(text))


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
