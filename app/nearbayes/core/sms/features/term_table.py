"""Scoring by a table with a row for each term, for `textbook-1` and `words-and-links-1`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.explanation import Span, spans_of, telling_pieces
from nearbayes.core.sms.features import Scores

# Against a known word's 1. An unknown word spoils two pairs too, so it costs three times this.
_UNKNOWN_TERM_COST = 0.15
_DOUBT = 0.4  # under one half, so a doubted text is ham at any threshold that training chooses
_OF_THE_WHOLE_TEXT = ("LENGTH ", "ENDS ", "SPACED ")
_ROWS_AT_ONCE = 4096
_UNKNOWN, _START = 0, 1  # rows of the table before the terms'
_KINDS, _IDF_SQUARED, _SUBSTANCE, _FAMILIARITY = slice(0, -3), -3, -2, -1  # its columns


def doubted(spam_probability: Floats, known_substance: Floats) -> Floats:
    """Digits and symbols alone don't make spam: they are all that is known of a foreign text."""
    return np.where(known_substance < 0.99, spam_probability * _DOUBT, spam_probability)


def _word_worth(terms: list[str]) -> Floats:
    """1 for a word of five letters or more. Short words count less: every language has "se"."""
    letters = np.array([len(term) * term.isalpha() for term in terms])
    worth: Floats = (letters.clip(max=5) / 5) ** 2
    return worth


def substance(terms: list[str]) -> Floats:
    """What each term gives the model to go on: a word its worth, and a link a whole 1."""
    return np.where([term.startswith("SCHEME ") for term in terms], 1, _word_worth(terms))


def _table(terms: list[str], idf: Floats, log_likelihoods: Floats) -> Floats:
    table = np.zeros((len(terms) + 2, log_likelihoods.shape[1] + 3))
    table[2:, _KINDS] = log_likelihoods * idf[:, None]
    table[2:, _IDF_SQUARED] = idf**2
    table[2:, _SUBSTANCE] = substance(terms)
    table[2:, _FAMILIARITY] = _word_worth(terms)
    table[_UNKNOWN, _FAMILIARITY] = -_UNKNOWN_TERM_COST
    # On a binary grid, sums are exact in whichever order a set yields its terms.
    on_grid: Floats = np.round(table * 2**32) / 2**32
    return on_grid


def category_penalties(spam: Any, categories: Any) -> Floats:
    """By label, what keeps a kind from naming the category: the other label, or having none."""
    agrees_with_label = np.stack([~spam, spam])
    return np.where(agrees_with_label, -1e9 * (categories == ""), -np.inf)


class TermTable:
    """A `textbook` model counts repeated terms, and has no doubt rule."""

    def __init__(
        self, arrays: Arrays, terms_of: Callable[[str], Collection[str]], textbook: bool
    ) -> None:
        self._terms_of, self._textbook = terms_of, textbook
        terms = arrays["terms"].tobytes().decode().split("\n")
        self._row_of = {term: row for row, term in enumerate(terms, start=2)}
        self._table = _table(terms, arrays["idf"], arrays["log_likelihoods"])
        self._log_priors = arrays["log_priors"]
        self._spam = arrays["spam"]  # by kind; the ham kinds come first
        self._sides = np.array([0, self._spam.argmax()])
        self._categories = [name or None for name in arrays["categories"].tolist()]
        self._penalties = category_penalties(self._spam, arrays["categories"])

    def score(self, texts: list[str], threshold: float) -> Scores:
        scores = Scores([], [], [])
        for sums in self._sums(texts):
            joint = sums[:, _KINDS] / _lengths(sums) + self._log_priors
            ham, spam = np.logaddexp.reduceat(joint, self._sides, axis=1).T
            chance = np.exp(spam - np.logaddexp(ham, spam))
            if not self._textbook:
                chance = doubted(chance, sums[:, _SUBSTANCE])
            kinds = (joint + self._penalties.take(chance >= threshold, axis=0)).argmax(axis=1)
            scores.probability.extend(chance.tolist())
            scores.categories.extend(self._categories[kind] for kind in kinds.tolist())
            scores.unfamiliar.extend((sums[:, _FAMILIARITY] <= 0).tolist())
        return scores

    def explain(self, text: str) -> dict[str, Any]:
        """A term's push is its TF-IDF value times the slope of the log odds along it."""
        [sums] = self._sums([text])
        length = _lengths(sums).item()
        joint = sums[0, _KINDS] / length + self._log_priors
        ham, spam = np.logaddexp.reduceat(joint, self._sides)
        shares = np.exp(joint - np.where(self._spam, spam, ham)) * np.where(self._spam, 1, -1)
        counts = Counter(term for term in self._terms_of(text) if term in self._row_of)
        slopes = self._table[list(self._rows(counts)), _KINDS] @ shares
        pushes = slopes * list(counts.values()) / length

        spans = spans_of(text)
        holders = self._holders(text, spans)
        weights = [0.0] * len(spans)
        for term, push in sorted(zip(counts, pushes.tolist(), strict=True)):
            if not term.startswith(_OF_THE_WHOLE_TEXT):
                for index in holders[term]:
                    weights[index] += push / len(holders[term])
        return {"pieces": telling_pieces(text, spans, weights)}

    def _holders(self, text: str, spans: list[Span]) -> dict[str, list[int]]:
        """The pieces, or pairs of pieces, that yield each term."""
        known_in = cache(lambda part: self._row_of.keys() & set(self._terms_of(part)))
        alone = [known_in(text[start:end]) for start, end in spans]
        holders = defaultdict(list)
        for index, terms in enumerate(alone):
            for term in terms:
                holders[term].append(index)
            if index:
                pair = known_in(text[spans[index - 1][0] : spans[index][1]])
                for term in pair - terms - alone[index - 1]:
                    holders[term] += (index - 1, index)
        return holders

    def _rows(self, terms: Collection[str]) -> "map[int]":
        return map(self._row_of.get, terms, repeat(_UNKNOWN))

    def _sums(self, texts: list[str]) -> Iterator[Floats]:
        """For each text, the sum of its terms' rows of the table; a few texts at a time."""
        rows: list[int] = []
        starts: list[int] = []
        for number, terms in enumerate(map(self._terms_of, texts), start=1):
            starts.append(len(rows))
            rows.append(_START)  # reduceat can't sum nothing
            rows += self._rows(terms)
            if len(rows) >= _ROWS_AT_ONCE or number == len(texts):
                yield np.add.reduceat(self._weights(rows, starts), starts)
                rows, starts = [], []

    def _weights(self, rows: list[int], starts: list[int]) -> Floats:
        weights = self._table.take(np.fromiter(rows, np.intp, len(rows)), axis=0)
        if self._textbook:
            for start, end in pairwise([*starts, len(rows)]):
                counts = Counter(rows[start:end])
                weights[start:end, _IDF_SQUARED] *= [counts[row] for row in rows[start:end]]
        return weights


def _lengths(sums: Floats) -> Floats:
    """The L2 norms of the TF-IDF vectors, as a column. Never 0: a known term's IDF is 1 or more."""
    return np.sqrt(np.maximum(sums[:, _IDF_SQUARED, None], 1))
