"""Finding the texts that are near-copies, which training and comparing both count as one."""

import html
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"[^\W\d_]+")
_RUN = 8  # words; shorter runs would join unrelated texts through their stock phrases


def copy_groups(texts: Iterable[str]) -> NDArray[np.intp]:
    """A group number for each text, in order of first appearance.

    Ignoring case, digits and punctuation, texts are joined when they have the same words, or
    start or end with the same eight.
    """
    first_with: dict[int, int] = {}
    earlier_copy: list[int] = []  # The first row of a group points to itself.

    def first_of_group(row: int) -> int:
        while earlier_copy[row] != row:
            earlier_copy[row] = earlier_copy[earlier_copy[row]]  # This keeps the chains short.
            row = earlier_copy[row]
        return row

    for row, text in enumerate(texts):
        earlier_copy.append(row)
        words = _WORD.findall(html.unescape(text).lower())
        for part in (words, words[:_RUN], words[-_RUN:]):
            copy = first_with.setdefault(hash("".join(part)), row)
            first, second = sorted((first_of_group(copy), first_of_group(row)))
            earlier_copy[second] = first
    firsts = [first_of_group(row) for row in range(len(earlier_copy))]
    return np.unique(firsts, return_inverse=True)[1]
