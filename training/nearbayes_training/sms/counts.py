"""The terms that a model learns, and which texts have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from nearbayes.core.sms.scoring.index import KeyIndex, find_salts
from nearbayes.core.sms.scoring.terms import runs_of
from nearbayes.core.sms.text.links import MARKER
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.tokens import Keys

TOKEN, PAIR, LINK = range(3)
LEAST_TEXTS = np.array([1, 2, 2])
"""How many texts a term of each sort must be in, to be learnt."""
_MOST_TERMS = 300_000  # This bounds the server's memory, whatever the corpus.


@dataclass(frozen=True)
class Vocabulary:
    keys: Keys
    """First comes 0, for every unknown term; then the commonest, so that they share a cache."""
    sorts: NDArray[Any]
    """TOKEN, PAIR or LINK."""
    worths: NDArray[Any]
    """How surely each term is a sign of language, from 0 to 1."""
    salts: NDArray[np.uint16]

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Vocabulary":
        worth_of: dict[int, float] = {}
        found: list[list[Keys]] = [[], [], []]
        for run in runs_of(readings):
            count = len(run.tokens.keys)
            for sort, keys in enumerate(np.split(run.keys, [count, 2 * count])):
                found[sort].append(keys.copy())
            distinct, firsts = np.unique(run.tokens.keys, return_index=True)
            for key, first in zip(distinct.tolist(), firsts.tolist(), strict=True):
                if key not in worth_of:
                    worth_of[key] = _worth(run.tokens.spelling(first))

        # Each sort's keys are let go as soon as they are counted.
        counted = [np.unique(np.concatenate(found.pop(0)), return_counts=True) for _ in range(3)]
        keys, uses = map(np.concatenate, zip(*counted, strict=True))
        sorts = np.repeat([TOKEN, PAIR, LINK], [len(each) for each, _ in counted])
        often = np.flatnonzero((uses >= LEAST_TEXTS[sorts]) & (keys != 0))
        commonest = often[np.argsort(-uses[often], kind="stable")[:_MOST_TERMS]]
        # Two sorts may share a key by chance, and the index needs each once.
        kept = commonest[np.sort(np.unique(keys[commonest], return_index=True)[1])]
        keys, sorts = np.insert(keys[kept], 0, 0), np.insert(sorts[kept], 0, TOKEN)
        worths = np.array([worth_of.get(key, 0) for key in keys.tolist()], np.float32)
        return cls(keys, sorts.astype(np.uint8), worths, find_salts(keys))

    def presence(self, readings: Sequence[Reading]) -> Any:
        """A sparse matrix with a row for each text, and a 1 for each term that it has."""
        index, matrices = KeyIndex(self.keys, self.salts), []
        for run in runs_of(readings):
            terms = index.find(run.keys)
            cells = run.owners[terms > 0].astype(np.int32), terms[terms > 0].astype(np.int32)
            shape = run.texts, len(self.keys)
            matrices.append(csr_array((np.ones(len(cells[0]), bool), cells), shape))
        return vstack(matrices, "csr")


def _worth(spelling: str) -> float:
    """A word of five letters or more is worth 1. Every language has a word such as "se"."""
    is_a_word = spelling[0].isalpha() or spelling == MARKER
    return is_a_word * min(len(spelling) + 1, 6) / 6
