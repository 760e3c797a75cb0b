"""The SMS classifier as a scikit-learn estimator: the last step of pipeline.joblib."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import MultinomialNB

from nearbayes.core.neighbours import Floats
from nearbayes_training.sms.messages import SPAM_LABELS


class KindsNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """MultinomialNB over kinds of message, added up into ham and spam, then calibrated."""

    classes_ = np.array(["ham", "spam"])

    def __init__(self, alpha: float = 1.0, sigmoid: tuple[float, float] = (1.0, 0.0)) -> None:
        self.alpha, self.sigmoid = alpha, sigmoid

    def fit(self, X: Any, y: NDArray[Any], sample_weight: Floats | None = None) -> Self:
        """Each of `y` is a kind: a label, then optionally a slash and a finer name."""
        self.bayes_ = MultinomialNB(alpha=self.alpha).fit(X, y, sample_weight)
        self.labels_ = np.array([kind.partition("/")[0] for kind in self.bayes_.classes_])
        self.spam_ = np.isin(self.labels_, SPAM_LABELS)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds of spam, before calibration."""
        joint = self.bayes_.predict_joint_log_proba(X)
        odds: Floats = logsumexp(joint[:, self.spam_], 1) - logsumexp(joint[:, ~self.spam_], 1)
        return odds

    def predict_proba(self, X: Any) -> Floats:
        slope, intercept = self.sigmoid
        spam = expit(self.decision_function(X) * slope + intercept)
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class. The service uses the card's threshold instead."""
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
