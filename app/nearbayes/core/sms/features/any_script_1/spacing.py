"""Closing up s p a c e d and d.o.t.t.e.d words."""

import re
import string
from collections.abc import Container

import numpy as np

from nearbayes.core.sms.features.any_script_1.draft import Draft

# Single characters with the same separator between them
_RUN = re.compile(r"(?<![^\W_])\S([ .*_-])\S(?![^\W_])(?:\1\S(?![^\W_]))*")
_RUN_TOGETHER = re.compile(r"[A-Za-z]{9,}")
_LONGEST_WORD = 12
_SIGNS_OF_SPACING = {3: "\x02", 5: "\x03", 8: "\x04"}
# A letter or digit as "a" and a symbol as a space, to spot such a run without a regex.
_SEPARATORS = string.punctuation.replace("?", " ")  # "?" is what encoding makes of other scripts
_ALPHANUMERIC = string.ascii_letters + string.digits
_OUTLINE = bytes.maketrans(
    (_ALPHANUMERIC + _SEPARATORS).encode(), b"a" * len(_ALPHANUMERIC) + b" " * len(_SEPARATORS)
)
_FOUR_SINGLES = np.frombuffer(b" a a a a", np.uint64)


def places_spaced_out(text: str) -> list[int]:
    """A place in each stretch that has four single letters in a row."""
    outline = f" {text}       ".encode("ascii", "replace").translate(_OUTLINE)
    # Every eight bytes as one number: thrice as quick as `bytes.find` on so few letters.
    windows = np.ndarray(len(text), np.uint64, outline, strides=1)
    places = (windows == _FOUR_SINGLES).nonzero()[0].tolist()
    return [place for place in places if outline[place + 8] == ord(" ")]


def close_up(draft: Draft) -> None:
    edits = [(*run.span(), run[0][::2]) for run in _RUN.finditer(draft.text)]
    # One spaced word may be emphasis. Many are evidence in themselves, and leave tokens to say so.
    for count, token in _SIGNS_OF_SPACING.items():
        if len(edits) >= count:
            start, end, word = edits[0]
            edits[0] = (start, end, f"{token}{word}")
    draft.edit(edits)


def part_words(draft: Draft, words: Container[str]) -> None:
    """Spacing can hide where words end, so cut long runs into the longest words that fit."""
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
