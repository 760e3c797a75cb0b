"""Texts as sparse matrices of their terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from nearbayes.core.sms.features.any_script_1.hashing import Keys
from nearbayes.core.sms.features.any_script_1.links import MARKER
from nearbayes.core.sms.features.any_script_1.terms import TextReader

TOKEN, PAIR, LINK = range(3)
LEAST_TEXTS = np.array([1, 2, 2])  # that a term of each sort must be in, to be learnt
_MOST_TERMS = 300_000  # bounds the server's memory, whatever the corpus


def _worth(spelling: str) -> float:
    """As a sign of language: 1 for a word of five letters or more. Every language has "se"."""
    is_a_word = spelling[0].isalpha() or spelling == MARKER
    return is_a_word * min(len(spelling) + 1, 6) / 6


@dataclass(frozen=True)
class Vocabulary:
    keys: Keys
    """First 0, which stands for every unknown term; then the commonest, which so share a cache."""
    sorts: NDArray[Any]
    """TOKEN, PAIR or LINK."""
    worths: NDArray[Any]

    @classmethod
    def of(cls, texts: list[str], reader: TextReader) -> "Vocabulary":
        worth_of: dict[int, float] = {}
        found: list[list[Keys]] = [[], [], []]
        for run in reader.runs(texts):
            count = len(run.tokens.keys)
            for sort, keys in enumerate(np.split(run.keys, [count, 2 * count])):
                found[sort].append(keys)
            distinct, firsts = np.unique(run.tokens.keys, return_index=True)
            for key, first in zip(distinct.tolist(), firsts.tolist(), strict=True):
                if key not in worth_of:
                    worth_of[key] = _worth(run.tokens.spelling(first))

        counted = [np.unique(np.concatenate(each), return_counts=True) for each in found]
        keys, uses = map(np.concatenate, zip(*counted, strict=True))
        sorts = np.repeat([TOKEN, PAIR, LINK], [len(each) for each, _ in counted])
        often = np.flatnonzero((uses >= LEAST_TEXTS[sorts]) & (keys != 0))
        commonest = often[np.argsort(-uses[often], kind="stable")[:_MOST_TERMS]]
        kept = commonest[np.sort(np.unique(keys[commonest], return_index=True)[1])]
        keys, sorts = np.insert(keys[kept], 0, 0), np.insert(sorts[kept], 0, TOKEN)
        worths = [worth_of.get(key, 0) for key in keys.tolist()]
        return cls(keys, sorts.astype(np.uint8), np.array(worths, np.float32))

    def numbers(self, keys: Keys) -> NDArray[np.intp]:
        in_order, order = self._in_order
        numbers = order.take(in_order.searchsorted(keys), mode="clip")
        return np.where(self.keys[numbers] == keys, numbers, 0)

    @cached_property
    def _in_order(self) -> tuple[Keys, NDArray[np.intp]]:
        order = self.keys.argsort()
        return self.keys[order], order

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_in_order"}


@dataclass(frozen=True)
class Counts:
    terms: Any
    """How often each text has each term."""
    standings: NDArray[Any]

    @classmethod
    def of(cls, texts: list[str], reader: TextReader, vocabulary: Vocabulary) -> "Counts":
        matrices, standings = [], []
        for run in reader.runs(texts):
            numbers = vocabulary.numbers(run.keys)
            # Of the unknown terms, only tokens count: they speak for an unfamiliar language.
            kept = (numbers > 0) | (np.arange(len(numbers)) < len(run.tokens.keys))
            cells = run.owners[kept].astype(np.int32), numbers[kept].astype(np.int32)
            shape = len(run.standings), len(vocabulary.keys)
            matrices.append(csr_array((np.ones(kept.sum(), np.float32), cells), shape))
            standings.append(run.standings)
        return cls(vstack(matrices, "csr"), np.concatenate(standings))

    def uses(self, groups: NDArray[Any], count: int) -> NDArray[Any]:
        """How many texts of each group have each term."""
        members = csr_array(
            (np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))),
            (count, len(groups)),
        )
        return np.asarray((members @ self.terms.sign()).toarray())

    def __getitem__(self, rows: Any) -> "Counts":
        return Counts(self.terms[rows], self.standings[rows])
