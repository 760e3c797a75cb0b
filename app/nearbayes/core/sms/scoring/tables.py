"""The tables of naive Bayes, one for each language, packed so that NumPy reads a batch at once."""

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.scoring.index import KeyIndex
from nearbayes.core.sms.scoring.terms import Terms
from nearbayes.core.sms.text.tokens import Places

Sums = NDArray[np.int32]
UNFAMILIAR = 0
"""The language that unknown words vote for, and that wins a tie."""
SCALE = 128
"""Weights are stored times this, as whole numbers, so that sums are exact in any batch."""
_HOME, _VOTE, _FIRST_ROW, _PATTERN = range(4)
# These are arrays because NumPy is slower to convert a Python number than to score a text.
_OWNER_SHIFT, _ROW_MASK = np.array(32), np.array(2**32 - 1)
_EMPTY_ROW = np.zeros(1, np.intp)


class Tables:
    """A term has a row of weights for each language that knows it; other languages use its first.

    A row holds the term's IDF times its log likelihood in each kind, and then its IDF squared.
    Many terms are known to the same languages, and so share a pattern of which row to use.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._index = KeyIndex(arrays["keys"], arrays["salts"])
        self._weights = arrays["weights"]
        self._languages = len(arrays["languages"])
        self._offsets = arrays["offsets"].ravel().astype(np.intp)  # By pattern and language.
        row_counts = arrays["row_counts"]
        # One look-up then finds all four facts of a term.
        self._facts = np.empty((len(row_counts), 4), np.int32)
        self._facts[:, _HOME] = arrays["homes"]
        self._facts[:, _VOTE] = arrays["votes"]
        self._facts[:, _FIRST_ROW] = row_counts.cumsum(dtype=np.int32) - row_counts
        self._facts[:, _PATTERN] = arrays["patterns"] * self._languages

    def evidence(self, terms: Terms) -> tuple[Floats, Places]:
        """Each text's log likelihood in each kind, but for a constant; and its language."""
        languages, rows = self._languages_and_rows(terms)
        sums = self._sums(rows, terms)
        return sums[:, :-1] / _lengths(sums), languages

    def evidence_by_term(self, terms: Terms) -> Floats:
        """One text's evidence, with a row for each of its terms. Repeats share their part."""
        _, rows = self._languages_and_rows(terms)
        _, distinct, repeats = np.unique(rows, return_inverse=True, return_counts=True)
        length = _lengths(self._sums(rows, terms))
        parts: Floats = self._weights[rows, :-1] / length / repeats[distinct, None]
        return parts

    def _languages_and_rows(self, terms: Terms) -> tuple[Places, Places]:
        """The language that each text's tokens vote for, and each term's row in that language."""
        facts = self._facts.take(self._index.find(terms.keys), 0).astype(np.intp)
        voters = facts[: len(terms.tokens.keys)]
        ballots = terms.tokens.owners * self._languages + voters[:, _HOME]
        votes = np.bincount(ballots, voters[:, _VOTE], terms.texts * self._languages)
        languages = votes.reshape(terms.texts, -1).argmax(1)
        offsets = self._offsets.take(facts[:, _PATTERN] + languages.take(terms.owners))
        return languages, facts[:, _FIRST_ROW] + offsets

    def _sums(self, rows: Places, terms: Terms) -> Sums:
        """For each text, the sum of its distinct rows."""
        # With its text's number in the high bits, one sort groups the rows and shows the repeats.
        tagged = terms.owners << _OWNER_SHIFT
        tagged |= rows
        tagged.sort()
        starts = tagged.searchsorted(np.arange(terms.texts) << _OWNER_SHIFT)
        distinct = tagged & _ROW_MASK
        np.putmask(distinct[1:], tagged[1:] == tagged[:-1], _EMPTY_ROW)
        return np.add.reduceat(self._weights.take(distinct, 0), starts, dtype=np.int32)


def _lengths(sums: Sums) -> Floats:
    """The length of each text's TF-IDF vector, at the scale of the weights, as a column."""
    lengths: Floats = np.sqrt(sums[:, -1:] * float(SCALE))
    return lengths
