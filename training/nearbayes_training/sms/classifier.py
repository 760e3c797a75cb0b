"""The tuned SMS model as a scikit-learn estimator: what pipeline.joblib holds."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.inputs import SMS, messages_of
from nearbayes.core.sms.scorer import Sides
from nearbayes.core.sms.scoring.bayes import BayesScorer
from nearbayes.core.sms.scoring.index import find_salts
from nearbayes_training.sms.bayes import ALPHA
from nearbayes_training.sms.fitting import Fitting
from nearbayes_training.sms.kinds import categories_of, is_spam
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.packing import patterns_of


class SpamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """From texts to ham or spam. Its state is the served arrays, and the service's code scores."""

    def __init__(self, alpha: float = ALPHA, threshold: float = 0.5) -> None:
        self.alpha, self.threshold = alpha, threshold

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Of the two labels in `y`, the one that sorts last is spam."""
        given = messages_of(X)
        classes, label = np.unique(y, return_inverse=True)
        if len(classes) != 2 or label.shape != (len(given),):
            raise ValueError("y must hold one of two labels for each text")
        texts, senders = [each.text for each in given], [each.sender for each in given]
        messages = Messages.of(texts, np.take(SMS.labels, label).tolist(), senders=senders)
        return self.holding(Fitting(messages, self.alpha).arrays, classes)

    def holding(self, arrays: Arrays, classes: ArrayLike = SMS.labels) -> Self:
        """Becomes the model that has these arrays."""
        self.arrays_, self.classes_ = arrays, np.asarray(classes)
        self.__dict__.pop("_scorer", None)
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        spam = Sides(self.arrays_).probability(self._scorer.score(messages_of(X)).chances)
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> Any:
        flagged = self.predict_proba(X)[:, 1] >= self.threshold
        return self.classes_[flagged.astype(int)]

    @cached_property
    def _scorer(self) -> BayesScorer:
        return BayesScorer(self.arrays_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_scorer"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "table_" in state:
            state["arrays_"] = _arrays_from_0_2_0(state)
        super().__setstate__(state)


def _arrays_from_0_2_0(state: dict[str, Any]) -> Arrays:
    """That release pickled its parts. Their classes keep their names, and only fields are read."""
    table, calibration, keys = state["table_"], state["calibration_"], state["vocabulary_"].keys
    return {
        **state["knowledge_"],
        **vars(table.electorate),
        **patterns_of(table.offsets),
        "keys": keys,
        "salts": find_salts(keys),
        "row_counts": table.row_counts,
        "weights": table.weights,
        "languages": state["languages_"],
        "sharpness": calibration.sharpness,
        "log_priors": calibration.log_priors,
        "spam": is_spam(calibration.kinds),
        "categories": categories_of(calibration.kinds),
    }
