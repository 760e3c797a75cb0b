"""The nearest-neighbour index, and how neighbours become evidence of malignancy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.cancer.inputs import Scores
from nearbayes.core.folder import Floats

# Scaled scores are rounded to whole steps. Distances are then exact, so a tie is a true tie
# whatever the order of the rows or the size of the batch, and nine of them fit in 16 bits.
STEPS = 3600
_CELLS_AT_ONCE = 1 << 16  # distances held at a time: they should stay in the CPU's cache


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
        # Far from the benign rows speaks for malignancy. On top of both, the share is one half.
        toward, against = np.add.reduce(distances, axis=2, initial=1e-9).T
    share: Floats = toward / (toward + against)
    return share


class NeighbourIndex:
    """Training rows, with each one's distance from every value of every score worked out."""

    def __init__(
        self, rows: Scores, malignant: NDArray[np.bool_], levels: NDArray[Any], k: int, p: int
    ) -> None:
        """`levels[column, score]` is the scaled score: all zeros for a column left out."""
        self.rows = (rows[~malignant], rows[malignant])
        self._k, self._p = k, p
        self._columns = np.flatnonzero(np.ptp(levels, axis=1))
        self._offsets = np.arange(len(self._columns))[:, None] * levels.shape[1]
        # Time goes to moving the table's rows, so hold it in the narrowest type that is exact.
        self._unit = int(np.gcd.reduce(levels, axis=None))
        levels = (levels[self._columns] // self._unit).astype(np.int32)
        narrowest = np.min_scalar_type((levels.max(axis=1) ** p).sum())
        stored = np.take_along_axis(levels, np.concatenate(self.rows).T[self._columns], axis=1)
        self._table = np.concatenate(
            [
                (np.abs(values[:, None] - column) ** p).astype(narrowest)
                for values, column in zip(levels, stored, strict=True)
            ]
        )
        self._split = len(self.rows[0])
        self._chunk = max(1, _CELLS_AT_ONCE // len(rows))

    def nearest(self, samples: Scores) -> Floats:
        """Sorted distances to each class's k nearest rows, as [sample, class, neighbour]."""
        k = self._k
        found = np.empty((len(samples), 2, k))
        for start in range(0, len(samples), self._chunk):
            chunk = slice(start, start + self._chunk)
            for label, gaps in enumerate(self._gaps(samples[chunk])):
                gaps.partition(k - 1)
                found[chunk, label] = gaps[:, :k]
        found.sort()
        return found * self._unit if self._p == 1 else np.sqrt(found * self._unit**2)

    def nearest_rows(self, sample: Scores) -> list[Scores]:
        """The rows behind one sample's distances, by class."""
        by_class = zip(self.rows, self._gaps(sample[None]), strict=True)
        return [rows[gaps[0].argsort(kind="stable")[: self._k]] for rows, gaps in by_class]

    def _gaps(self, samples: Scores) -> tuple[NDArray[Any], NDArray[Any]]:
        terms = self._table.take(samples.T[self._columns] + self._offsets, axis=0)
        # NumPy's vectorised selection needs 32 bits on most processors.
        gaps = np.add.reduce(terms, dtype=terms.dtype).astype(np.int32, copy=False)
        return gaps[:, : self._split], gaps[:, self._split :]
