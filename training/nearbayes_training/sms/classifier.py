"""The tuned SMS model as a scikit-learn estimator: what pipeline.joblib holds."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.features.any_script_1.index import find_salts
from nearbayes.core.sms.features.any_script_1.scoring import UNFAMILIAR
from nearbayes.core.sms.features.any_script_1.terms import TextReader
from nearbayes.core.sms.inputs import SMS, texts_of
from nearbayes_training.sms.bayes import Table, fit_table
from nearbayes_training.sms.calibration import THRESHOLD, Calibration, calibrate
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.counts import Counts, Vocabulary
from nearbayes_training.sms.examples import place
from nearbayes_training.sms.kinds import categories_of, is_spam
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import OWN, Messages
from nearbayes_training.sms.narrow_kinds import with_corrections

ALPHA = 0.3
_FEW = 2000  # of a user's texts; up to this many, each was likely chosen for a reason


class SpamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """From texts to ham or spam: TF-IDF and MultinomialNB by language, calibrated out of fold."""

    def __init__(self, alpha: float = ALPHA, threshold: float = THRESHOLD) -> None:
        self.alpha, self.threshold = alpha, threshold

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Of the two labels in `y`, the one that sorts last is spam."""
        texts = texts_of(X)
        classes, label = np.unique(y, return_inverse=True)
        if len(classes) != 2 or label.shape != (len(texts),):
            raise ValueError("y must hold one of two labels for each text")
        self.fit_messages(Messages.of(texts, np.take(SMS.labels, label).tolist()))
        self.classes_ = classes
        return self

    def fit_messages(self, messages: Messages) -> Floats:
        """Gives each message's probability from a model and a calibration that never saw it."""
        own = messages.origins == OWN
        few = own & (not own.all() and own.sum() <= _FEW)
        self.classes_ = np.array(SMS.labels)
        self.knowledge_ = knowledge(messages, vouching=messages.texts[few & ~messages.spam])
        texts = texts_of(messages.texts)
        # Counted twice, a correction's pairs are kept though no other text has them.
        self.vocabulary_ = Vocabulary.of([*texts, *messages.texts[few]], self._reader)
        counts = Counts.of(texts, self._reader, self.vocabulary_)
        spoken = np.where(own, "", messages.languages)
        examples = place(counts, self.vocabulary_, messages.labels, spoken, few)
        self.languages_ = examples.language_names
        self.learnt_ = examples.languages != UNFAMILIAR

        folds, pooled = folds_of(messages), examples.pooled
        evidence = np.empty((len(messages), len(examples.all_kinds)))
        tables = {}
        for fold in np.unique(folds):
            tables[fold] = fit_table(
                examples[(folds != fold) & pooled], self.vocabulary_, self.alpha
            )
            evidence[folds == fold] = tables[fold].evidence(counts[folds == fold])[0]

        def finished(table: Table, rows: Any) -> tuple[Table, Calibration]:
            calibration = calibrate(examples[rows & pooled], evidence[rows & pooled])
            return with_corrections(table, calibration, examples[rows])

        out_of_fold = np.empty(len(messages))
        for fold in np.unique(folds):
            test = folds == fold
            out_of_fold[test] = _probability(*finished(tables.pop(fold), ~test), counts[test])
        table = fit_table(examples[pooled], self.vocabulary_, self.alpha)
        self.table_, self.calibration_ = finished(table, self.learnt_)
        return out_of_fold

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        counts = Counts.of(texts_of(X), self._reader, self.vocabulary_)
        spam = _probability(self.table_, self.calibration_, counts)
        return np.column_stack([1 - spam, spam])

    def predict(self, X: Any) -> Any:
        flagged = self.predict_proba(X)[:, 1] >= self.threshold
        return self.classes_[flagged.astype(int)]

    def arrays(self) -> Arrays:
        """The fitted model as the server loads it."""
        table, calibration = self.table_, self.calibration_
        by_term = np.ascontiguousarray(table.offsets).view(f"V{len(self.languages_)}").ravel()
        _, examples, patterns = np.unique(by_term, return_index=True, return_inverse=True)
        return self.knowledge_ | {
            "keys": self.vocabulary_.keys,
            "salts": find_salts(self.vocabulary_.keys),
            "homes": table.electorate.homes,
            "votes": table.electorate.votes,
            "row_counts": table.row_counts,
            "patterns": patterns.astype(np.int32),
            "offsets": table.offsets[examples],
            "weights": table.weights,
            "languages": self.languages_,
            "sharpness": calibration.sharpness,
            "log_priors": calibration.log_priors,
            "spam": is_spam(calibration.kinds),
            "categories": categories_of(calibration.kinds),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_reader"}

    @cached_property
    def _reader(self) -> TextReader:
        return TextReader(self.knowledge_)


def _probability(table: Table, calibration: Calibration, counts: Counts) -> Floats:
    return calibration.probability(*table.evidence(counts), counts.standings)
