"""What makes two messages the same, whatever their case, spacing, punctuation and codes."""

import re

from nearbayes.core.sms.text.folding import LETTERS
from nearbayes.core.sms.text.reader import Reading

_LEAST_BYTES = 8  # It counts bytes because three Chinese characters say as much as eight letters.
_NOT_A_LETTER_OR_DIGIT = re.compile(f"[^{LETTERS}0-9]+")
_NOT_A_LETTER = re.compile(f"[^{LETTERS}]+")
_GAP = f"[^{LETTERS}0-9]"
# A code is a number with the Latin letters that touch it, as in KX19 or G-4821, and with a short
# word on either side, as in KX19 ABC or 20 EUR. Codes in a row count as one.
_CODES = re.compile(
    rf"""
    (?<![a-z])
    (?:
        (?: [a-z]{{1,3}}+ {_GAP}++ )?
        (?: [a-z]{{1,8}}+ -? )? [0-9]++ (?: -? (?: [0-9]++ | [a-z]{{1,8}}+(?![a-z]) ) )*+
        (?: {_GAP}++ [a-z]{{1,3}}+ (?![a-z0-9]) )?
        {_GAP}*+
    )++
    | [0-9]++
    """,
    re.VERBOSE,
)


def template_of(reading: Reading) -> str:
    """Its letters in order, with a 0 in the place of each stretch of codes."""
    return _NOT_A_LETTER_OR_DIGIT.sub("", _CODES.sub("0", reading.words.lower()))


def wording_of(reading: Reading) -> str:
    """Its letters and digits in order. A text with no letters is told by its symbols too."""
    words = reading.words.lower()
    return _NOT_A_LETTER_OR_DIGIT.sub("", words) if letters_in(words) else words.replace(" ", "")


def letters_in(text: str) -> int:
    return len(_NOT_A_LETTER.sub("", text))


def says_enough(template: str) -> bool:
    """With too few words, such as "in 5 min", a template would fit unrelated messages."""
    return len(template.replace("0", "").encode()) >= _LEAST_BYTES
