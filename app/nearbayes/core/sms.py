"""The SMS predictor: TF-IDF and multinomial naive Bayes over kinds of message."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core import familiarity, text_features
from nearbayes.core.answers import SmsPrediction
from nearbayes.core.errors import ModelError
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.inputs import TEXT
from nearbayes.core.neighbours import Floats
from nearbayes.core.pieces import FeatureFunction, telling_pieces
from nearbayes.core.predictor import Predictions, Predictor, Record

TEXTBOOK_FEATURES = "textbook-1"
_TEXTS_AT_ONCE = 128
_UNKNOWN, _START = 0, 1  # rows of the table before the terms'
_KINDS, _IDF_SQUARED, _SUBSTANCE, _FAMILIARITY = slice(0, -3), -3, -2, -1  # its columns
_WARNINGS: tuple[tuple[str, ...], ...] = ((), ("unfamiliar_text",))


def feature_function(name: str) -> FeatureFunction:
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
        self._features = feature_function(card.features)
        self._textbook = card.features == TEXTBOOK_FEATURES
        terms = arrays["terms"].tobytes().decode().split("\n")
        self._row_of = {term: row for row, term in enumerate(terms, start=2)}

        idf, log_likelihoods = arrays["idf"], arrays["log_likelihoods"]
        table = np.zeros((len(terms) + 2, log_likelihoods.shape[1] + 3))
        table[2:, _KINDS] = log_likelihoods * idf[:, None]
        table[2:, _IDF_SQUARED] = idf**2
        table[2:, _FAMILIARITY] = familiarity.word_worth(terms)
        table[_UNKNOWN, _FAMILIARITY] = -familiarity.UNKNOWN_FEATURE_COST
        table[2:, _SUBSTANCE] = familiarity.substance(terms)
        # On a binary grid, sums are exact in whichever order a set yields its terms.
        self._table = np.round(table * 2**32) / 2**32

        self._log_priors = arrays["log_priors"]
        self._spam = arrays["spam"]  # by kind; the ham kinds come first
        self._sides = np.array([0, self._spam.argmax()])
        self._categories = [name or None for name in arrays["categories"].tolist()]
        # By label, what keeps a kind from naming the category: the other label, or having none.
        sides = self._spam == np.array([[False], [True]])
        self._handicaps = np.where(sides, -1e9 * (arrays["categories"] == ""), -np.inf)

    def validate(self, inputs: Any) -> list[str]:
        return TEXT.many(list(inputs))

    def _score(self, batch: list[str], threshold: float) -> Predictions[SmsPrediction]:
        categories: list[str | None] = []
        predictions = Predictions(self, threshold, [], [], {"category": categories})
        for start in range(0, len(batch), _TEXTS_AT_ONCE):
            sums = self._sums(batch[start : start + _TEXTS_AT_ONCE])
            joint = sums[:, _KINDS] / _lengths(sums) + self._log_priors
            ham, spam = np.logaddexp.reduceat(joint, self._sides, axis=1).T
            chance = np.exp(spam - np.logaddexp(ham, spam))
            if not self._textbook:
                chance = familiarity.doubted(chance, sums[:, _SUBSTANCE])
            kinds = (joint + self._handicaps.take(chance >= threshold, axis=0)).argmax(axis=1)
            predictions.probability += chance.tolist()
            predictions.warnings += [_WARNINGS[f <= 0] for f in sums[:, _FAMILIARITY].tolist()]
            categories += [self._categories[kind] for kind in kinds.tolist()]
        return predictions

    def _rows(self, features: Collection[str]) -> "map[int]":
        return map(self._row_of.get, features, repeat(_UNKNOWN))

    def _sums(self, texts: list[str]) -> Floats:
        """For each text, the sum of its features' rows of the table."""
        rows: list[int] = []
        starts = []
        for features in map(self._features, texts):
            starts.append(len(rows))
            rows.append(_START)  # reduceat can't sum nothing
            rows += self._rows(features)
        weights = self._table.take(np.fromiter(rows, np.intp, len(rows)), axis=0)
        if self._textbook:  # its features repeat, and count
            for start, end in pairwise([*starts, len(rows)]):
                counts = Counter(rows[start:end])
                weights[start:end, _IDF_SQUARED] *= [counts[row] for row in rows[start:end]]
        return np.add.reduceat(weights, starts)

    def _explain(self, item: str) -> Record:
        """A feature's push is its TF-IDF value times the slope of the log odds along it."""
        sums = self._sums([item])
        length = _lengths(sums).item()
        joint = sums[0, _KINDS] / length + self._log_priors
        ham, spam = np.logaddexp.reduceat(joint, self._sides)
        shares = np.exp(joint - np.where(self._spam, spam, ham)) * np.where(self._spam, 1, -1)
        counts = Counter(self._features(item))
        slopes = self._table[list(self._rows(counts)), _KINDS] @ shares
        pushes = slopes * list(counts.values()) / length
        by_feature = dict(zip(counts, pushes.tolist(), strict=True))
        return {"pieces": telling_pieces(item, by_feature, self._features)}


def _lengths(sums: Floats) -> NDArray[Any]:
    """The L2 norms of the TF-IDF vectors, as a column. Never 0: a known term's IDF is 1 or more."""
    return np.sqrt(np.maximum(sums[:, _IDF_SQUARED, None], 1))
