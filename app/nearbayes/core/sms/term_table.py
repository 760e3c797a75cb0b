"""Scoring by a table with a row for each term, for the textbook model and those from 0.1.0."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.inputs import Message
from nearbayes.core.sms.pieces import Span, spans_of, telling_pieces
from nearbayes.core.sms.scorer import Mask, Scores, softmax
from nearbayes.core.sms.scoring.explanation import mean_slopes

# Against a known word's 1. An unknown word spoils two pairs too, so it costs three times this.
_UNKNOWN_TERM_COST = 0.15
LEAST_SUBSTANCE = 0.99
"""A long word or a link is 1, and a short word is less."""
_OF_THE_WHOLE_TEXT = ("LENGTH ", "ENDS ", "SPACED ")
_ROWS_AT_ONCE = 4096
_UNKNOWN, _START = 0, 1  # These rows of the table come before the terms'.
# These are its columns.
_KINDS, _IDF_SQUARED, _SUBSTANCE, _FAMILIARITY = slice(0, -3), -3, -2, -1


def _word_worth(terms: list[str]) -> Floats:
    """1 for a word of five letters or more. Short words count less: every language has "se"."""
    letters = np.array([len(term) * term.isalpha() for term in terms])
    worth: Floats = (letters.clip(max=5) / 5) ** 2
    return worth


def _table(terms: list[str], idf: Floats, log_likelihoods: Floats) -> Floats:
    table = np.zeros((len(terms) + 2, log_likelihoods.shape[1] + 3))
    table[2:, _KINDS] = log_likelihoods * idf[:, None]
    table[2:, _IDF_SQUARED] = idf**2
    is_a_link = [term.startswith("SCHEME ") for term in terms]
    table[2:, _SUBSTANCE] = np.where(is_a_link, 1, _word_worth(terms))
    table[2:, _FAMILIARITY] = _word_worth(terms)
    table[_UNKNOWN, _FAMILIARITY] = -_UNKNOWN_TERM_COST
    # On a binary grid, sums are exact in whichever order a set yields its terms.
    on_grid: Floats = np.round(table * 2**32) / 2**32
    return on_grid


class TermTable:
    """`doubt` scales the chance of spam for a text with next to no known words or links."""

    reader = None

    def __init__(
        self, arrays: Arrays, terms_of: Callable[[str], Collection[str]], doubt: float = 1
    ) -> None:
        self._terms_of = terms_of
        terms = arrays["terms"].tobytes().decode().split("\n")
        self._row_of = {term: row for row, term in enumerate(terms, start=2)}
        self._table = _table(terms, arrays["idf"], arrays["log_likelihoods"])
        self._log_priors = arrays["log_priors"]
        self._doubts = np.where(arrays["spam"], doubt, 1)

    def score(self, messages: Sequence[Message]) -> Scores:
        none = self._table[:0]
        sums = np.concatenate([none, *self._sums([message.text for message in messages])])
        chances = softmax(sums[:, _KINDS] / _lengths(sums) + self._log_priors)
        chances[sums[:, _SUBSTANCE] < LEAST_SUBSTANCE] *= self._doubts
        return Scores(chances, (sums[:, _FAMILIARITY] <= 0).tolist(), [])

    def explain(self, message: Message, flagged_kinds: Mask) -> dict[str, Any]:
        """A term's push is its TF-IDF value times the slope of the log odds along it."""
        text = message.text
        [sums] = self._sums([text])
        length = _lengths(sums).item()
        joint = sums[:, _KINDS] / length + self._log_priors
        shares = mean_slopes(joint[0], joint[0], flagged_kinds)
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
            rows.append(_START)  # With this, no text has nothing to sum.
            rows += self._rows(terms)
            if len(rows) >= _ROWS_AT_ONCE or number == len(texts):
                weights = self._table.take(np.fromiter(rows, np.intp, len(rows)), axis=0)
                if not isinstance(terms, set):  # A repeated term counts each time.
                    for start, end in pairwise([*starts, len(rows)]):
                        counts = Counter(rows[start:end])
                        weights[start:end, _IDF_SQUARED] *= [counts[row] for row in rows[start:end]]
                yield np.add.reduceat(weights, starts)
                rows, starts = [], []


def _lengths(sums: Floats) -> Floats:
    """The L2 norms of the TF-IDF vectors, as a column. Never 0: a known term's IDF is 1 or more."""
    return np.sqrt(np.maximum(sums[:, _IDF_SQUARED, None], 1))
