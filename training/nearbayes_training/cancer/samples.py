"""Labelled cytology samples, and the Wisconsin table."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearbayes.core.cancer.inputs import CANCER, MISSING, SCORE_NAMES, scores_of
from nearbayes.core.errors import InputError
from nearbayes.core.folder import Floats, Source

WISCONSIN = Source(
    name="Wisconsin Breast Cancer (Original), 1989-91",
    rows=699,
    credit="Dr. William H. Wolberg, University of Wisconsin Hospitals; UCI Machine Learning "
    "Repository, DOI 10.24432/C5HP4Z; as `biopsy` in R's MASS package",
    licence="CC BY 4.0",
)


class Samples:
    def __init__(self, scores: Any, malignant: ArrayLike, patients: ArrayLike | None = None):
        """`scores` is a data frame or nine columns. `malignant` may be labels, as in a file."""
        if any(isinstance(name, str) for name in getattr(scores, "columns", ())):
            scores = scores_of(scores)
            scores = np.where(scores == MISSING, np.nan, scores)
        self.scores: Floats = np.asarray(scores)
        """Nine columns in the interface's order, with NaN for a missing bare_nuclei."""
        self.malignant = _is_malignant(np.asarray(malignant))
        self.patients = None if patients is None else np.asarray(patients)
        """Rows with the same id stay on one side of every split. A row with none is a patient."""
        for name, column in ("malignant", self.malignant), ("patients", self.patients):
            if column is not None and column.shape != (len(self),):
                raise InputError.at((name,), "Give exactly one for each sample", "shape")

    @property
    def labels(self) -> NDArray[Any]:
        return np.take(CANCER.labels, self.malignant.astype(int))

    def to_frame(self) -> Any:
        """The patient, the nine scores and the label. Needs pandas."""
        import pandas

        scores = dict(zip(SCORE_NAMES, self.scores.T, strict=True))
        return pandas.DataFrame({"patient": self.patients, **scores, "label": self.labels})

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


def _is_malignant(labels: NDArray[Any]) -> NDArray[np.bool_]:
    if labels.dtype.kind == "b":
        return labels
    words = [str(label).strip().lower().removesuffix(".0") for label in labels]
    # Both must be of one pair, for under 1 and 2 the usual meaning of either can't be trusted.
    for benign, malignant in [CANCER.labels, *zip(*CANCER.meanings.values(), strict=True)]:
        if set(words) <= {benign, malignant}:
            return np.array([word == malignant for word in words], bool)
    problem = "The labels must be benign and malignant, B and M, 2 and 4, 0 and 1, or booleans"
    raise InputError.at(("malignant",), problem, "label")


def wisconsin() -> Samples:
    """The 699 rows, in their published order."""
    path = Path(__file__).with_name("wisconsin.csv")
    cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
    scores = np.where(cells[:, 1:10] == "", "nan", cells[:, 1:10]).astype(float)
    return Samples(scores, cells[:, 10] == "malignant", cells[:, 0])
