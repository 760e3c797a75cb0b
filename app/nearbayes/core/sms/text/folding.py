"""Folding each character to what a reader takes it for: plain letters, digits and spaces.

Unicode's data comes from folds.json, which scripts/build-folds writes. Each Python has another
version of Unicode, so nothing here or in the modules beside it asks Python what a letter is.
"""

import re
from pathlib import Path

import msgspec

LETTERS = "a-zA-Z\u00c0-\u1fff\u3040-\ud7ff\U00020000-\U0003ffff"
"""The letters of folded text, as the inside of a regular expression's character class."""
_FIRST_IDEOGRAPH = 0x3400
# These are the later characters that folding may change. Ideographs and Hangul stay as they are.
_LATER = re.compile("[\ua000-\uabff\ud7a4-\U0010ffff]+")


class _Table(msgspec.Struct):
    folds: dict[int, str]


_FOLDS = msgspec.json.decode(Path(__file__).with_name("folds.json").read_bytes(), type=_Table).folds
# `str.translate` is twice as quick with a list, but a list of all Unicode would take 40 MB.
_EARLY_FOLDS = [_FOLDS.get(code, code) for code in range(_FIRST_IDEOGRAPH)]


def fold(text: str) -> str:
    """Drops accents and invisible characters, and makes styled and look-alike letters plain.

    Only ASCII's capitals stay, since they help to tell a new sentence from a link.
    """
    if text.isascii() and text.isprintable():
        return text
    return _LATER.sub(lambda stretch: stretch[0].translate(_FOLDS), text.translate(_EARLY_FOLDS))
