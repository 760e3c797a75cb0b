"""Each language's sharpness and priors, fitted to the evidence for held-out texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from nearbayes.core.folder import Floats
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_padded_too, with_padded
from nearbayes_training.sms.languages import MAIN

_PULL = 5  # This draws a smaller language's settings toward those of all the smaller ones.
_ABSENT = -1000  # This is the log prior of a kind that a language lacks.


@dataclass(frozen=True)
class Calibration:
    kinds: NDArray[Any]
    sharpness: Floats
    """By language, what multiplies the log likelihoods. Naive Bayes alone is badly scaled."""
    log_priors: Floats
    """By language and kind."""


def calibrate(examples: Examples, evidence: Floats, rows: NDArray[np.bool_]) -> Calibration:
    """It learns from the chosen `rows`. Unfamiliar texts get the smaller languages' settings."""
    truth, languages = examples.memberships, examples.languages
    rows = rows & examples.is_typical & examples.is_learnt

    def fitted(chosen: Any, start: Floats | None = None) -> Floats:
        return _likeliest(evidence[rows & chosen, : truth.shape[1]], truth[rows & chosen], start)

    main, smaller_languages = fitted(languages == MAIN), np.unique(languages[rows])[1:]
    smaller = fitted(languages > MAIN) if len(smaller_languages) else main
    settings = np.tile(smaller, (len(examples.language_names), 1))
    settings[MAIN] = main
    for language in smaller_languages:
        settings[language] = fitted(languages == language, smaller)
    sharpness, log_priors = settings[:, 0], settings[:, 1:]
    # A padded kind starts from the prior of its own kind of spam.
    log_priors = np.hstack([log_priors, log_priors[:, is_padded_too(examples.kinds)]])
    return Calibration(with_padded(examples.kinds), sharpness, log_priors)


def _likeliest(evidence: Floats, truth: Any, start: Floats | None) -> Floats:
    """The sharpness, then the log priors, that make the texts' own kinds likeliest."""
    present = truth.any(axis=0)
    evidence, truth = evidence[:, present], truth[:, present]
    shares = np.log(truth.sum(axis=0) + 1)
    # Some pull is always needed, or separable rows would have no optimum.
    pull, anchor = 1, np.r_[1.0, shares - shares.mean()]
    if start is not None:
        pull, anchor = _PULL, start[np.r_[True, present]]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        chances = softmax(evidence * parameters[0] + parameters[1:], axis=1) + 1e-300
        right = (chances * truth).sum(axis=1, keepdims=True)
        excess = chances - chances * truth / right
        slopes = np.r_[(excess * evidence).sum(), excess.sum(axis=0)]
        drift = parameters - anchor
        return pull * drift @ drift / 2 - np.log(right).sum(), slopes + pull * drift

    bounds = [(0.05, None)] + [(None, None)] * truth.shape[1]
    settings = np.full(len(present) + 1, float(_ABSENT))
    settings[np.r_[True, present]] = minimize(loss, anchor, jac=True, bounds=bounds, tol=1e-12).x
    return settings
