"""The last step of the `pipeline.joblib` of a tuned model from 0.1.0. It only predicts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from nearbayes.core.folder import Floats
from nearbayes.core.sms.released.words import DOUBT
from nearbayes.core.sms.scorer import softmax
from nearbayes.core.sms.term_table import LEAST_SUBSTANCE
from nearbayes_training.sms.kinds import is_spam


class KindsNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_ = np.array(["ham", "spam"])

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("This pipeline is from an earlier recipe. Use `nearbayes train sms`")

    def predict_proba(self, X: Any) -> Floats:
        log_joint = X @ self.bayes_.feature_log_prob_.T * self.sharpness + self.log_priors
        spam = softmax(log_joint)[:, is_spam(self.kinds_)].sum(axis=1).clip(0, 1)
        spam[X.sign() @ self.substance < LEAST_SUBSTANCE] *= DOUBT
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
