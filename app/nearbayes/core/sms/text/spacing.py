"""Closing up s p a c e d and d.o.t.t.e.d words."""

import re
import string
from collections.abc import Container

import numpy as np

from nearbayes.core.sms.text.draft import Draft
from nearbayes.core.sms.text.folding import LETTERS

_IN_A_WORD = f"[{LETTERS}0-9]"
SPACED_WORD = re.compile(
    rf"(?<!{_IN_A_WORD})[^ ]([ .*_-])[^ ](?!{_IN_A_WORD})(?:\1[^ ](?!{_IN_A_WORD}))*"
)
"""Single characters with the same separator between them."""
_RUN_TOGETHER = re.compile(r"[A-Za-z]{9,}")
_LONGEST_WORD = 12
# One spaced word may be emphasis. This many are evidence in themselves, and leave these tokens.
_SIGNS_OF_SPACING = {3: "\x02", 5: "\x03", 8: "\x04"}
# In an outline, each letter or digit is an "a" and each symbol is a space.
_SEPARATORS = string.punctuation.replace("?", " ")  # Encoding turns other scripts into "?".
_ALPHANUMERIC = string.ascii_letters + string.digits
_OUTLINE = bytes.maketrans(
    (_ALPHANUMERIC + _SEPARATORS).encode(), b"a" * len(_ALPHANUMERIC) + b" " * len(_SEPARATORS)
)
_FOUR_SINGLES = np.frombuffer(b" a a a a", np.uint64)


def places_spaced_out(text: str) -> list[int]:
    """A place in each stretch that has four single letters in a row."""
    outline = f" {text}       ".encode("ascii", "replace").translate(_OUTLINE)
    # Comparing every eight bytes as one number is thrice as quick as `bytes.find`.
    windows = np.ndarray(len(text), np.uint64, outline, strides=1)
    places = (windows == _FOUR_SINGLES).nonzero()[0].tolist()
    return [place for place in places if outline[place + 8] == ord(" ")]


def close_up(draft: Draft) -> None:
    edits = [(*word.span(), word[0][::2]) for word in SPACED_WORD.finditer(draft.text)]
    for count, token in _SIGNS_OF_SPACING.items():
        if len(edits) >= count:
            start, end, word = edits[0]
            edits[0] = (start, end, f"{token}{word}")
    draft.edit(edits)


def part_words(draft: Draft, words: Container[str]) -> None:
    """Spacing can hide where words end, so this cuts long runs into the longest words that fit."""
    runs = _RUN_TOGETHER.finditer(draft.text)
    draft.edit([(*run.span(), _parted(run[0].lower(), words)) for run in runs])


def _parted(letters: str, words: Container[str]) -> str:
    parts, at = [], 0
    while at < len(letters):
        cuts = (letters[at : at + size] for size in range(_LONGEST_WORD, 1, -1))
        word = next((cut for cut in cuts if cut in words), "")
        parts.append(f" {word} " if word else letters[at])
        at += len(word) or 1
    return "".join(parts)
