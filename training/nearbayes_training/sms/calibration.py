"""From held-out evidence to each language's sharpness and priors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.any_script_1.scoring import UNFAMILIAR
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_spam, labels_of, spam_probability
from nearbayes_training.sms.languages import MAIN

# For the default corpora, which hold far more spam than an inbox does.
THRESHOLD = 0.667
# What a row counts for, if not 1. A real inbox has more service texts than the corpora and less
# chat, and a user's own rows are the best guide to theirs.
_EMPHASIS = {"service": 1.5, "personal/chat": 0.8}
_OWN_EMPHASIS = 3
_PULL = 5  # of a small language's settings toward those of all the small ones together
ABSENT = -1000  # the log prior of a kind that a language lacks

# Texts from one source can't teach the rest, which was chosen on the transfer check. The lists
# shift the log priors by a text's standing: no link, well known, open, shortener, unknown.
_SPAM_SHIFTS = [0, -0.3, 0, 0.3, 0.3]
_PERSONAL_SHIFTS = [1.1, 1.5, 1.5, -3.8, -6]
_UNFAMILIAR_SPAM_SHIFTS = [-2.5, -2.5, -2, 0, 0]
_PADDED_SHIFTS = [-3.2, -3.2, -3.2, -2, -2]
# A small language's invented texts are more alike than its real ones will be.
_SMALL_SHARPNESS = 0.8
_SMALL_SHIFTS = {"service": 0.1, "personal": -1.2}
_SPAM_SHIFT_BY_LANGUAGE = {"th": -0.8}  # where real messages called for one


@dataclass(frozen=True)
class Calibration:
    kinds: NDArray[Any]
    sharpness: Floats
    """By language: what multiplies the log likelihoods."""
    log_priors: Floats
    """By language, standing and kind."""

    def log_joint(self, evidence: Floats, languages: Any, standings: Any) -> Floats:
        priors = self.log_priors[languages, standings]
        return np.asarray(evidence * self.sharpness[languages, None] + priors)

    def probability(self, evidence: Floats, languages: Any, standings: Any) -> Floats:
        return spam_probability(self.log_joint(evidence, languages, standings), self.kinds)


def _emphasis_of(examples: Examples) -> Floats:
    by_kind = np.array([_EMPHASIS.get(kind, 1) for kind in examples.kinds])
    return np.where(examples.own, _OWN_EMPHASIS, by_kind[examples.memberships.argmax(axis=1)])


def calibrate(examples: Examples, evidence: Floats) -> Calibration:
    weights, truth, languages = _emphasis_of(examples), examples.memberships, examples.languages
    evidence = evidence[:, : truth.shape[1]]

    def fitted(rows: Any, start: Floats | None = None) -> Floats:
        return _likeliest(evidence[rows], truth[rows], weights[rows], start)

    main = fitted(languages == MAIN)
    small = fitted(languages > MAIN) if (languages > MAIN).any() else main
    settings = np.tile(small, (len(examples.language_names), 1))
    for language in np.unique(languages[languages > MAIN]):
        settings[language] = fitted(languages == language, small)
    settings[:, 0] *= _SMALL_SHARPNESS
    settings[:, 1:] += [_SMALL_SHIFTS.get(kind, 0) for kind in examples.kinds]
    settings[MAIN] = main
    by_language = [_SPAM_SHIFT_BY_LANGUAGE.get(name, 0) for name in examples.language_names]
    settings[:, 1:] += np.outer(by_language, is_spam(examples.kinds))

    kinds = examples.all_kinds
    padded = settings[:, 1:][:, is_spam(examples.kinds)]
    log_priors = np.hstack([settings[:, 1:], padded])[:, None, :]
    log_priors = log_priors + np.outer(_SPAM_SHIFTS, is_spam(kinds))
    log_priors += np.outer(_PERSONAL_SHIFTS, labels_of(kinds) == "personal")
    log_priors += np.outer(_PADDED_SHIFTS, np.arange(len(kinds)) >= len(examples.kinds))
    log_priors[UNFAMILIAR] += np.outer(_UNFAMILIAR_SPAM_SHIFTS, is_spam(kinds))
    # Rounded, so that another processor's last bits don't change the model's version.
    return Calibration(kinds, settings[:, 0].round(2), log_priors.round(2) + 0.0)


def _likeliest(evidence: Floats, truth: Any, weights: Floats, start: Floats | None) -> Floats:
    """The sharpness, then the log priors, that make the texts' own kinds likeliest."""
    present = truth.any(axis=0)
    evidence, truth = evidence[:, present], truth[:, present]
    shares = np.log(weights @ truth + 1)
    # Some pull is always needed, or separable rows would have no optimum.
    pull, anchor = 1, np.r_[1.0, shares - shares.mean()]
    if start is not None:
        pull, anchor = _PULL, start[np.r_[True, present]]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        chances = softmax(evidence * parameters[0] + parameters[1:], axis=1) + 1e-300
        right = (chances * truth).sum(axis=1, keepdims=True)
        excess = (chances - chances * truth / right) * weights[:, None]
        slopes = np.r_[(excess * evidence).sum(), excess.sum(axis=0)]
        drift = parameters - anchor
        return pull * drift @ drift / 2 - weights @ np.log(right[:, 0]), slopes + pull * drift

    bounds = [(0.05, None)] + [(None, None)] * truth.shape[1]
    settings = np.full(len(present) + 1, float(ABSENT))
    settings[np.r_[True, present]] = minimize(loss, anchor, jac=True, bounds=bounds, tol=1e-12).x
    return settings
