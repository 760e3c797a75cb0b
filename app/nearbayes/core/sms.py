"""The SMS predictor: TF-IDF and multinomial naive Bayes over kinds of message."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import repeat
from typing import Any

import numpy as np

from nearbayes.core import text_features
from nearbayes.core.answers import SmsPrediction
from nearbayes.core.errors import ModelError
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.inputs import TEXT
from nearbayes.core.neighbours import Floats
from nearbayes.core.predictor import Predictions, Predictor, Record

TEXTBOOK_FEATURES = "textbook-1"
_PIECE = re.compile(r"\S+")
_PIECES_EACH_WAY = 5
_TEXTS_AT_ONCE = 256
_FAMILIAR_SHARE = 0.1
_WARNINGS = ((), ("unfamiliar_text",))


def _feature_function(name: str) -> Callable[[str], Collection[str]]:
    if name != TEXTBOOK_FEATURES:
        return text_features.text_features
    try:
        from nearbayes.core import textbook_features as textbook
    except ImportError:
        raise ModelError("A textbook SMS model needs nearbayes's `train` extra") from None
    try:
        textbook.load_data()
    except LookupError:
        command = f"python -m nltk.downloader {' '.join(textbook.NLTK_DATA)}"
        raise ModelError(f"A textbook SMS model needs NLTK's data. Run: {command}") from None
    return textbook.textbook_features


class SmsPredictor(Predictor[SmsPrediction]):
    """Takes a list of texts."""

    labels = ("ham", "spam")
    known_features = (text_features.NAME, TEXTBOOK_FEATURES)
    prediction = SmsPrediction

    def __init__(self, card: Card, arrays: Arrays) -> None:
        super().__init__(card, arrays)
        self._features = _feature_function(card.features)
        self._counts_repeats = card.features == TEXTBOOK_FEATURES
        terms = arrays["terms"].tobytes().decode().split("\n")
        self._row_of = {term: row for row, term in enumerate(terms, start=1)}
        # Row 0 is for unknown terms. Columns: each kind's weight, then IDF squared.
        idf = arrays["idf"][:, None]
        table = np.pad(np.hstack([arrays["log_likelihoods"] * idf, idf**2]), ((1, 0), (0, 0)))
        # Rounded to a binary grid, so that sums are exact in whichever order a set yields terms.
        self._table = np.round(table * 2**30) / 2**30
        self._log_priors = arrays["log_priors"]
        self._ham_kinds = int(arrays["ham_kinds"])  # these come first
        self._categories = [name or None for name in arrays["categories"].tolist()]
        self._slope, self._intercept = arrays["sigmoid"].tolist()

    def validate(self, inputs: Any) -> list[str]:
        return TEXT.many(list(inputs))

    def _score(self, batch: list[str], threshold: float) -> Predictions[SmsPrediction]:
        categories: list[str | None] = []
        predictions = Predictions(self, threshold, [], [], {"category": categories})
        for start in range(0, len(batch), _TEXTS_AT_ONCE):
            joint, unfamiliar = self._log_joint(batch[start : start + _TEXTS_AT_ONCE])
            ham, spam = np.logaddexp.reduceat(joint, (0, self._ham_kinds), axis=1).T
            chance = 1 / (1 + np.exp((ham - spam) * self._slope - self._intercept))
            best_ham = joint[:, : self._ham_kinds].argmax(axis=1)
            best_spam = joint[:, self._ham_kinds :].argmax(axis=1) + self._ham_kinds
            kinds = np.where(chance >= threshold, best_spam, best_ham)
            predictions.probability += chance.tolist()
            predictions.warnings += [_WARNINGS[flag] for flag in unfamiliar]
            categories += [self._categories[kind] for kind in kinds.tolist()]
        return predictions

    def _log_joint(self, texts: list[str]) -> tuple[Floats, list[bool]]:
        rows: list[int] = []
        starts = []
        for text in texts:
            starts.append(len(rows))
            rows.append(0)
            rows += map(self._row_of.get, self._features(text), repeat(0))
        weights = self._table.take(rows, axis=0)
        if self._counts_repeats:
            for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
                counts = Counter(rows[start:end])
                weights[start:end, -1] *= [counts[row] for row in rows[start:end]]
        sums = np.add.reduceat(weights, starts)
        lengths = np.sqrt(sums[:, -1:]) + 1e-300
        return sums[:, :-1] / lengths + self._log_priors, (sums[:, -1] == 0).tolist()

    def _explain(self, item: str) -> Record:
        return {"pieces": []}
