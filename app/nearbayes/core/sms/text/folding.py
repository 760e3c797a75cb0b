"""Folding each character to what a reader takes it for: plain letters, digits and spaces.

Unicode's data comes from folds.json, which scripts/build-folds writes. Each Python has another
version of Unicode, so nothing here or in the modules beside it asks Python what a letter is.
"""

import re
from pathlib import Path

import msgspec

LETTERS = "a-zA-Z\u00c0-\u1fff\u3040-\ud7ff\U00020000-\U0003ffff"
"""The letters of folded text, as the inside of a regular expression's character class."""
_MOST_REMEMBERED = 30_000
_NOT_PLAIN = re.compile(r"[^ -~][^!-~]*+")


class _Table(msgspec.Struct):
    folds: dict[int, str]


class _Folds(dict[int, str]):
    """Remembers the characters that stay as they are, since a miss is slow in `str.translate`."""

    def __missing__(self, code: int) -> str:
        if len(self) < _MOST_REMEMBERED:
            self[code] = chr(code)
        return chr(code)


_FOLDS = _Folds(
    msgspec.json.decode(Path(__file__).with_name("folds.json").read_bytes(), type=_Table).folds
)


def fold(text: str) -> str:
    """Drops accents and invisible characters, and makes styled and look-alike letters plain.

    Only ASCII's capitals stay, since they help to tell a new sentence from a link.
    """
    if text.isascii() and text.isprintable():
        return text
    return _NOT_PLAIN.sub(lambda stretch: stretch[0].translate(_FOLDS), text)
