"""Sixteen cars: a table small enough to show what a straight line can and can't separate."""

import warnings
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier

from nearbayes.core.folder import Floats
from nearbayes_training.report.studies.words import NAIVE_BAYES

# Buying price and maintenance cost. No line separates them once the last is added.
_ROWS = "44 43 42 41 34 33 32 31 24 23 14 13 21 12 11 22"
CARS = np.array([list(row) for row in _ROWS.split()], int)
ACCEPTABLE = np.arange(len(CARS)) >= 12
STARTS = 20


def perceptron(rows: int, most_epochs: int) -> tuple[Floats, int]:
    """The bias and two weights after each epoch, and how many of the first `rows` end up wrong."""
    cars, acceptable = CARS[:rows], ACCEPTABLE[:rows]

    def after(epochs: int) -> Any:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return Perceptron(eta0=0.15, random_state=0, max_iter=epochs).fit(cars, acceptable)

    fits = [after(epoch + 1) for epoch in range(after(most_epochs).n_iter_)]
    weights = np.array([[*fit.intercept_, *fit.coef_[0]] for fit in fits])
    return weights, int((fits[-1].predict(cars) != acceptable).sum())


def network() -> dict[str, Any]:
    """How many cars each random start gets right, and the inside of the best network."""
    untrained = MLPClassifier((2,), "logistic", solver="lbfgs", max_iter=1000)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fits = [
            clone(untrained).set_params(random_state=seed).fit(CARS, ACCEPTABLE)
            for seed in range(STARTS)
        ]
    right = [int((fit.predict(CARS) == ACCEPTABLE).sum()) for fit in fits]
    best = fits[np.argmax(right)]
    return {
        "right": right,
        "model": best,
        "hidden": expit(CARS @ best.coefs_[0] + best.intercepts_[0]),
        "output_weights": np.r_[best.intercepts_[1], best.coefs_[1][:, 0]],
    }


def naive_bayes() -> dict[tuple[str, str], Any]:
    """Which cars each model accepts, under two encodings of the same rows."""
    levels = (CARS[:, :, None] == np.arange(1, 5)).reshape(len(CARS), -1)
    return {
        (name, encoding): clone(bayes).fit(features, ACCEPTABLE).predict(features)
        for encoding, features in (("two numbers", CARS), ("a flag for each level", levels))
        for name, bayes in NAIVE_BAYES.items()
    }
