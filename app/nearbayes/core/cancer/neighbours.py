"""The nearest-neighbour index, and how neighbours become evidence of malignancy."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.cancer.inputs import Scores
from nearbayes.core.folder import Floats

# Scaled scores are rounded to whole steps. Distances are then exact, so a tie is a true tie
# whatever the order of the rows or the size of the batch, and nine of them fit in 16 bits.
STEPS = 3600
_CELLS_AT_ONCE = 45_000  # distances held at a time: they should stay in the CPU's cache
_FEW_ROWS = 2048  # up to here, a table for each pair of scores stays about a megabyte
# NumPy's vectorised sorting needs 32 bits on other processors, and is far slower without.
_SORTS_16_BITS = "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get("found", ())
_SHORT_ROW = 512 if _SORTS_16_BITS else 0  # up to here, sorting a row is as fast as selecting


def voters(distances: Floats) -> NDArray[np.bool_]:
    """Which of each class's k nearest are among the k nearest of all, or tied with the last."""
    samples, _, k = distances.shape
    radius = np.sort(distances.reshape(samples, 2 * k))[:, k - 1]
    return np.less_equal(distances, radius[:, None, None])


def evidence(distances: Floats, weighting: str) -> Floats:
    """From 0 (benign) to 1 (malignant), given sorted distances as [sample, class, neighbour]."""
    if weighting == "vote":
        against, toward = voters(distances).sum(axis=2).T
    else:
        if weighting == "rank":
            distances = distances / np.arange(1, distances.shape[2] + 1)
        # Being far from the benign rows speaks for malignancy. The 1e-9 makes 0 / 0 one half.
        toward, against = np.add.reduce(distances, axis=2, initial=1e-9).T
    share: Floats = toward / (toward + against)
    return share


def _all_sums(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    sums: NDArray[Any] = first[:, None] + second
    return sums.reshape(-1, first.shape[1])


class NeighbourIndex:
    """Training rows, with each one's distance from every value of every score worked out."""

    def __init__(
        self, rows: Scores, malignant: NDArray[np.bool_], levels: NDArray[Any], k: int, p: int
    ) -> None:
        """`levels[column, score]` is the scaled score: all zeros for a column left out."""
        self.rows = (rows[~malignant], rows[malignant])
        self._k, self._p = k, p
        self._split = len(self.rows[0])
        self._chunk = max(1, _CELLS_AT_ONCE // len(rows))
        # Time goes to moving the table's rows, so hold it in the narrowest type that is exact.
        self._unit = int(np.gcd.reduce(levels, axis=None))
        levels = (levels // self._unit).astype(np.int32)
        used = np.flatnonzero(np.ptp(levels, axis=1))
        farthest = (levels[used].max(axis=1) ** p).sum()
        narrowest = np.min_scalar_type(farthest)
        self._sortable = np.int16 if _SORTS_16_BITS and farthest < 2**15 else np.int32

        def table(column: int) -> NDArray[Any]:
            stored = levels[column, np.concatenate(self.rows)[:, column]]
            gaps: NDArray[Any] = np.abs(levels[column, :, None] - stored) ** p
            return gaps.astype(narrowest)

        # A pair of scores, read as two digits, finds the sum of their distances in one look-up.
        width = 2 if len(rows) <= _FEW_ROWS else 1
        groups = [used[at : at + width] for at in range(0, len(used), width)]
        tables = [reduce(_all_sums, map(table, group)) for group in groups]
        self._table = np.concatenate(tables)
        self._starts = np.cumsum([0, *map(len, tables[:-1])])[:, None]
        self._place_values = np.zeros((len(groups), len(levels)), np.intp)
        for place_values, group in zip(self._place_values, groups, strict=True):
            place_values[group[::-1]] = levels.shape[1] ** np.arange(len(group))

    def nearest(self, samples: Scores) -> Floats:
        """Sorted distances to each class's k nearest rows, as [sample, class, neighbour]."""
        k, keys = self._k, self._keys(samples)
        found = np.empty((len(samples), 2, k))
        for start in range(0, len(samples), self._chunk):
            chunk = slice(start, start + self._chunk)
            for label, gaps in enumerate(self._gaps(keys[:, chunk])):
                if gaps.shape[1] > _SHORT_ROW:
                    gaps.partition(k - 1)
                    gaps = gaps[:, :k]
                gaps.sort()
                found[chunk, label] = gaps[:, :k]
        found *= self._unit**self._p
        return found if self._p == 1 else np.sqrt(found)

    def nearest_rows(self, sample: Scores) -> list[Scores]:
        """The rows behind one sample's distances, by class."""
        by_class = zip(self.rows, self._gaps(self._keys(sample[None])), strict=True)
        return [rows[gaps[0].argsort(kind="stable")[: self._k]] for rows, gaps in by_class]

    def _keys(self, samples: Scores) -> NDArray[np.intp]:
        """The table's rows that add up to each sample's distances, as [group, sample]."""
        keys: NDArray[np.intp] = self._place_values @ samples.T + self._starts
        return keys

    def _gaps(self, keys: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
        terms = self._table.take(keys, axis=0)
        sums = np.add.reduce(terms, dtype=terms.dtype, initial=None)  # starts from the first term
        gaps = sums.astype(self._sortable, copy=False)
        return gaps[:, : self._split], gaps[:, self._split :]
