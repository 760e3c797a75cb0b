"""Nearest neighbours: the textbook's settings and selection, many dimensions, and one vote."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes.core.folder import Floats
from nearbayes.core.loading import load
from nearbayes.core.quality import decision_quality
from nearbayes_training.cancer.estimators import ALL_COLUMNS, SCALERS
from nearbayes_training.cancer.samples import Samples, wisconsin

KS = range(1, 11)
DIMENSIONS = np.arange(1, 200, 5)
BORDERLINE = (5, 4, 3, 3, 3, 3, 3, 3, 1)  # an invented sample
_MODE = 1


def _filled(scores: Any) -> Floats:
    return np.asarray(np.nan_to_num(np.array(scores, float), nan=_MODE))


def _textbook_split(scaling: str = "standard") -> tuple[Samples, Samples]:
    """As published: the scaler sees the test rows too."""
    samples = wisconsin()
    scaled = Samples(SCALERS[scaling]().fit_transform(_filled(samples.scores)), samples.malignant)
    train, test = train_test_split(np.arange(len(scaled)), test_size=0.3, random_state=42)
    return scaled[train], scaled[test]


def _knn_quality(
    train: Samples, test: Samples, k: int = 3, p: int = 2, columns: Sequence[int] = ALL_COLUMNS
) -> dict[str, Any]:
    knn = KNeighborsClassifier(k, p=p).fit(train.scores[:, columns], train.malignant)
    return decision_quality(test.malignant, knn.predict(test.scores[:, columns]))


def accuracy_by_k(scaling: str, p: int) -> dict[str, list[float]]:
    train, test = _textbook_split(scaling)
    return {
        name: [_knn_quality(train, rows, k, p)["accuracy"] for k in KS]
        for name, rows in (("training rows", train), ("test rows", test))
    }


def backward_selection() -> list[dict[str, Any]]:
    """The columns kept and their quality, from nine down to one. A tie drops the later column."""
    train, test = _textbook_split()
    steps: list[dict[str, Any]] = []
    for size in range(len(ALL_COLUMNS), 0, -1):
        subsets = combinations(steps[-1]["columns"] if steps else ALL_COLUMNS, size)
        trials = [{"columns": each, **_knn_quality(train, test, columns=each)} for each in subsets]
        steps.append(max(trials, key=lambda trial: trial["accuracy"]))
    return steps


def random_points(count: int, dimensions: int) -> Floats:
    return np.random.default_rng(0).random((count, dimensions))


def pair_distances() -> tuple[Floats, Floats]:
    """The least and the mean distance of 1,000 random pairs, in each of DIMENSIONS."""
    pairs = (random_points(2000, int(size)).reshape(2, 1000, size) for size in DIMENSIONS)
    distances = np.array([np.linalg.norm(one - other, axis=1) for one, other in pairs])
    return distances.min(axis=1), distances.mean(axis=1)


def vote() -> dict[str, Any]:
    """The bundled model's answer for BORDERLINE, and where everything lies in two dimensions."""
    samples, model = wisconsin(), load("cancer")
    prediction: Any = model.predict(np.array([BORDERLINE]), explain=True)[0]
    voters = prediction.explanation.neighbours
    project = PCA(2).fit(_filled(samples.scores)).transform
    rows = project(_filled(samples.scores))
    return {
        "prediction": prediction,
        "threshold": model.threshold,
        "rows": {"benign": rows[~samples.malignant], "malignant": rows[samples.malignant]},
        "sample": project([BORDERLINE])[0],
        "voters": project(_filled([[each.scores[n] for n in SCORE_NAMES] for each in voters])),
        "labels": np.array([each.label for each in voters]),
        "distances": np.array([each.distance for each in voters]),
    }
