"""Labelled cytology samples, and the Wisconsin table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.cancer.inputs import CANCER
from nearbayes.core.folder import Floats, Source

WISCONSIN = Source(
    name="Wisconsin Breast Cancer (Original), 1989-91",
    rows=699,
    credit="Dr. William H. Wolberg, University of Wisconsin Hospitals; UCI Machine Learning "
    "Repository, DOI 10.24432/C5HP4Z; as `biopsy` in R's MASS package",
    licence="CC BY 4.0",
)


@dataclass(frozen=True)
class Samples:
    scores: Floats
    """Nine columns in the interface's order, with NaN for a missing bare_nuclei."""
    malignant: NDArray[np.bool_]
    patients: NDArray[Any] | None = None
    """Rows with the same id stay on one side of every split. A row with none is a patient."""

    @property
    def labels(self) -> NDArray[Any]:
        return np.take(CANCER.labels, self.malignant.astype(int))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Any) -> "Samples":
        patients = None if self.patients is None else self.patients[rows]
        return Samples(self.scores[rows], self.malignant[rows], patients)

    def canonical(self) -> "Samples":
        """Sorted, with patients numbered, so that nothing learnt depends on the rows' order."""
        keys = [self.malignant, *np.nan_to_num(self.scores).T]
        patients = np.full(len(self), "") if self.patients is None else self.patients
        ids, numbers = np.unique(patients, return_inverse=True)
        order = np.lexsort([numbers, *keys])
        numbers = numbers[order]
        # One id for every row is a placeholder, not a patient.
        unknown = (patients[order] == "") | (len(ids) == 1)
        numbers[unknown] = len(ids) + np.arange(unknown.sum())
        return Samples(self.scores[order], self.malignant[order], numbers)

    def at_most(self, rows: int) -> "Samples":
        """A seeded subset that keeps up to half its places for the rarer class."""
        if len(self) <= rows:
            return self
        order = np.random.default_rng(0).permutation(len(self))
        rare = self.malignant[order] == (self.malignant.mean() < 0.5)
        kept = order[rare][: rows // 2]
        return self[np.sort(np.concatenate([kept, order[~rare][: rows - len(kept)]]))]


def wisconsin() -> Samples:
    """The 699 rows, in their published order."""
    path = Path(__file__).with_name("wisconsin.csv")
    cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
    scores = np.where(cells[:, 1:10] == "", "nan", cells[:, 1:10]).astype(float)
    return Samples(scores, cells[:, 10] == "malignant", cells[:, 0])
