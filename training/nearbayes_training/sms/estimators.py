"""The SMS classifier as a scikit-learn estimator: the last step of pipeline.joblib."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import MultinomialNB

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.term_table import doubted
from nearbayes.core.sms.inputs import SMS

_GREATEST_WEIGHT = 10


def is_spam(kinds: Any) -> NDArray[np.bool_]:
    """A kind is a label, then optionally a slash and a finer name."""
    return np.isin([kind.partition("/")[0] for kind in kinds], SMS.positive_meanings)


def spam_probability(log_joint: Floats, kinds: Any) -> Floats:
    chance: Floats = softmax(log_joint, axis=1)[:, is_spam(kinds)].sum(axis=1).clip(0, 1)
    return chance


class KindsNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """MultinomialNB over kinds of message, whose probabilities add up into ham and spam.

    Calibration sets `sharpness`, which multiplies the log likelihoods, and `log_priors`.
    `substance` holds each term's, for `doubted`.
    """

    classes_ = np.array(["ham", "spam"])

    def __init__(
        self, alpha: float, substance: Floats, sharpness: float = 1.0, log_priors: Any = 0.0
    ) -> None:
        self.alpha, self.substance = alpha, substance
        self.sharpness, self.log_priors = sharpness, log_priors

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        # Kinds get equal weight, or smoothing would blur the small ones and not the large.
        self.kinds_, kind, sizes = np.unique(y, return_inverse=True, return_counts=True)
        weights = np.minimum(sizes.mean() / sizes, _GREATEST_WEIGHT)[kind]
        self.bayes_ = MultinomialNB(alpha=self.alpha).fit(X, kind, weights)
        return self

    def log_likelihoods(self, X: Any) -> Floats:
        return np.asarray(X @ self.bayes_.feature_log_prob_.T)

    def known_substance(self, X: Any) -> Floats:
        return np.asarray(X.sign() @ self.substance)

    def predict_proba(self, X: Any) -> Floats:
        log_joint = self.log_likelihoods(X) * self.sharpness + self.log_priors
        spam = doubted(spam_probability(log_joint, self.kinds_), self.known_substance(X))
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class. The service uses the card's threshold instead."""
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
