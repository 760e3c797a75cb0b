"""The last step of the `pipeline.joblib` of a `words-and-links-1` model. It only predicts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.term_table import doubted
from nearbayes_training.sms.kinds import spam_probability


class KindsNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_ = np.array(["ham", "spam"])

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("This pipeline is from an earlier recipe. Use `nearbayes train sms`")

    def predict_proba(self, X: Any) -> Floats:
        log_joint = X @ self.bayes_.feature_log_prob_.T * self.sharpness + self.log_priors
        spam = doubted(spam_probability(log_joint, self.kinds_), X.sign() @ self.substance)
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
