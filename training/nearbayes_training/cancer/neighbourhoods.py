"""Each training row's neighbours among other patients, which is how a new sample would see them."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_chunked

from nearbayes.core.cancer.neighbours import evidence
from nearbayes.core.folder import Floats

_MOST_ROWS = 2500  # So many of each class are plenty, and keep the time linear in the rows.
_MAX_LOG_ODDS = 36  # Past this, a probability rounds to exactly 1.


class Neighbourhoods(NamedTuple):
    distances: Floats
    """They are sorted, as [row, class, neighbour]."""
    malignant: NDArray[np.bool_]
    weights: Floats
    """How many of the training rows each of these stands for."""

    def nearest(self, k: int) -> "Neighbourhoods":
        return self._replace(distances=self.distances[:, :, :k])

    def calibrated(self, weighting: str) -> tuple[Any, Floats]:
        """A sigmoid from evidence to probability, and the probability that it gives each row."""
        found = evidence(self.distances, weighting)[:, None]
        sigmoid = LogisticRegression(C=1e3, solver="newton-cholesky")
        # Where a score tells nothing, the solver starts at its answer and warns that it can't move.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            sigmoid.fit(found, self.malignant, self.weights)
        # It must never be certain, even of separable rows.
        excess = max(1, np.abs(sigmoid.decision_function([[0], [1]])).max() / _MAX_LOG_ODDS)
        sigmoid.coef_ /= excess
        sigmoid.intercept_ /= excess
        return sigmoid, sigmoid.predict_proba(found)[:, 1]


def neighbourhoods_of(
    scaled: Floats, malignant: NDArray[np.bool_], patients: NDArray[Any], k: int, p: int
) -> Neighbourhoods:
    classes = np.flatnonzero(~malignant), np.flatnonzero(malignant)
    evenly = np.linspace(0, 1, _MOST_ROWS, endpoint=False)
    rows = np.unique([members[(evenly * len(members)).astype(int)] for members in classes])

    def distances_to(members: NDArray[np.intp]) -> Floats:
        def nearest(distances: Floats, start: int) -> Floats:
            own_patients = patients[rows[start : start + len(distances)], None]
            distances[own_patients == patients[members]] = np.inf
            return np.sort(np.partition(distances, k - 1)[:, :k])

        chunks = pairwise_distances_chunked(
            scaled[rows],
            scaled[members],
            reduce_func=nearest,
            metric="manhattan" if p == 1 else "euclidean",
            working_memory=8,  # This is in MiB.
        )
        return np.concatenate(list(chunks))

    distances = np.stack([distances_to(members) for members in classes], axis=1)
    weights_by_class = np.bincount(malignant) / np.bincount(malignant[rows])
    return Neighbourhoods(distances, malignant[rows], weights_by_class[malignant[rows].astype(int)])
