"""The cytology model as scikit-learn estimators: what pipeline.joblib holds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from nearbayes.core.cancer.inputs import BARE_NUCLEI, CANCER, MISSING, scores_of
from nearbayes.core.cancer.neighbours import STEPS, evidence
from nearbayes.core.folder import Arrays, Floats
from nearbayes_training.cancer.neighbourhoods import Neighbourhoods, neighbourhoods_of

ALL_COLUMNS = tuple(range(9))
SCALERS = {
    "min-max": MinMaxScaler,
    "standard": StandardScaler,
    "log": lambda: make_pipeline(FunctionTransformer(np.log), StandardScaler()),
}
_FAMILIAR_SHARE = 0.99


class NeighbourClassifier(BaseEstimator):  # type: ignore[misc]
    """KNN that looks up each class's k nearest rows, so no tie is broken by row order.

    With `textbook`, gaps are filled with the mode and the evidence is not calibrated. Otherwise
    training rows that lack one of `columns` are left out.
    """

    def __init__(
        self,
        k: int = 15,
        p: int = 1,
        scaling: str = "min-max",
        weighting: str = "mean",
        columns: tuple[int, ...] = ALL_COLUMNS,
        textbook: bool = False,
    ) -> None:
        self.k, self.p, self.scaling, self.weighting = k, p, scaling, weighting
        self.columns, self.textbook = columns, textbook

    def fit(self, X: Floats, y: NDArray[np.bool_], groups: Any = None) -> Self:
        """`y` is true for malignant; `groups` are patients."""
        held_out = self.fit_indexes(X, y, groups)
        self.familiar_radius_ = np.quantile(held_out.distances.min(axis=(1, 2)), _FAMILIAR_SHARE)
        if not self.textbook:
            self.calibration_, self.held_out_ = held_out.calibrated(self.weighting)
            self.held_out_weights_ = held_out.weights
        return self

    def fit_indexes(self, X: Floats, y: NDArray[np.bool_], groups: Any = None) -> Neighbourhoods:
        """The first half of `fit`. It returns what the second half calibrates on."""
        self.members_ = self.textbook | ~np.isnan(X[:, self.columns]).any(axis=1)
        patients = np.arange(len(X)) if groups is None else groups
        X, y, patients = X[self.members_], y[self.members_], patients[self.members_]
        self.levels_ = self._levels(X)
        scaled = self._scale(X)
        self.indexes_ = [
            NearestNeighbors(n_neighbors=self.k, p=self.p).fit(scaled[y == label])
            for label in (False, True)
        ]
        return neighbourhoods_of(scaled, y, patients, self.k, self.p)

    def predict_proba(self, X: ArrayLike) -> Floats:
        scaled = self._scale(np.asarray(X, float))
        distances = np.stack([index.kneighbors(scaled)[0] for index in self.indexes_], axis=1)
        found = evidence(distances, self.weighting)[:, None]
        if self.textbook:
            return np.hstack([1 - found, found])
        return np.asarray(self.calibration_.predict_proba(found))

    def _levels(self, X: Floats) -> NDArray[np.int16]:
        """The scaled value of each score (0 is missing) in each column, in whole steps."""
        X = np.nan_to_num(X, nan=MISSING).astype(int)
        modes = [np.bincount(column, minlength=11)[1:].argmax() + 1 for column in X.T]
        scaler = SCALERS[self.scaling]().fit(np.where(X == MISSING, modes, X))
        scores = np.vstack([modes, np.repeat(np.arange(1, 11)[:, None], 9, axis=1)])
        levels = scaler.transform(scores).T * np.isin(ALL_COLUMNS, self.columns)[:, None]
        levels -= levels.min(axis=1, keepdims=True)
        steps: NDArray[np.int16] = np.round(levels * STEPS / levels.max()).astype(np.int16)
        return steps

    def _scale(self, X: Floats) -> Floats:
        scores = np.nan_to_num(X[:, self.columns], nan=MISSING).astype(int)
        scaled: Floats = self.levels_[self.columns, scores].astype(float)
        return scaled


def _checked(X: Any) -> Floats:
    """By the service's rules: named columns are matched by name, and others by position."""
    named = any(isinstance(name, str) for name in getattr(X, "columns", ()))
    scores = scores_of(X if named else np.asarray(X, float))
    return np.where(scores == MISSING, np.nan, scores)


class CytologyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Sends a sample without bare_nuclei to a model that was fitted and calibrated without it."""

    def __init__(
        self, complete: NeighbourClassifier, lacking: NeighbourClassifier, threshold: float = 0.5
    ) -> None:
        self.complete, self.lacking, self.threshold = complete, lacking, threshold

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "views_" in state:  # The pipelines of 0.1.0 lack these two fields.
            state = {"threshold": 0.5, "classes_": np.array(CANCER.labels)} | state
        super().__setstate__(state)

    def fit(self, X: Any, y: ArrayLike, groups: Any = None) -> Self:
        """Of the two labels in `y`, the one that sorts last is malignant. `groups` are patients."""
        X = _checked(X)
        self.classes_, label = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2 or label.shape != (len(X),):
            raise ValueError("y must hold one of two labels for each row")
        self.rows_, self.malignant_ = np.nan_to_num(X, nan=MISSING).astype(np.uint8), label == 1
        views = map(clone, (self.complete, self.lacking))
        self.views_ = [view.fit(X, self.malignant_, groups) for view in views]
        return self

    def predict(self, X: Any) -> Any:
        flagged = self.predict_proba(X)[:, 1] >= self.threshold
        return self.classes_[flagged.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = _checked(X)
        lacking = np.isnan(X[:, BARE_NUCLEI])
        probabilities = np.empty((len(X), 2))
        for view, rows in zip(self.views_, (~lacking, lacking), strict=True):
            if rows.any():
                probabilities[rows] = view.predict_proba(X[rows])
        return probabilities

    def arrays(self) -> Arrays:
        """The fitted model as the server loads it."""
        arrays = {
            "rows": self.rows_,
            "malignant": self.malignant_,
            "k": self.complete.k,
            "p": self.complete.p,
            "weighting": self.complete.weighting,
            "members": [view.members_ for view in self.views_],
            "levels": [view.levels_ for view in self.views_],
            "familiar_radius": [view.familiar_radius_ for view in self.views_],
        }
        if not self.complete.textbook:
            fits = [view.calibration_ for view in self.views_]
            # Rounded, so that another processor's last bits don't change the model's version.
            arrays["sigmoid"] = np.round([[f.coef_[0, 0], f.intercept_[0]] for f in fits], 7)
        return {name: np.asarray(value) for name, value in arrays.items()}
