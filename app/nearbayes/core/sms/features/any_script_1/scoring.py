"""Scoring terms by the table of their text's language."""

from typing import Any

import numpy as np

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.features import Scores
from nearbayes.core.sms.features.any_script_1.hashing import MOST_CHARACTERS, Places
from nearbayes.core.sms.features.any_script_1.index import KeyIndex
from nearbayes.core.sms.features.any_script_1.shares import pieces_of, shares_along_the_way
from nearbayes.core.sms.features.any_script_1.terms import Terms, TextReader, terms_of
from nearbayes.core.sms.features.term_table import category_penalties

UNFAMILIAR = 0  # the language that unknown words vote for, and that wins a tie
SCALE = 128  # weights are whole numbers, so sums are exact in any order and in any batch
_HOME, _VOTE, _FIRST_ROW, _PATTERN = range(4)  # what is held for each term
# Arrays, because NumPy spends longer on converting a Python number than on one text's arithmetic.
_OWNER_SHIFT, _ROW_MASK = np.array(32), np.array(2**32 - 1)
_FIRST_OF_OWNER = np.arange(MOST_CHARACTERS // 10) << _OWNER_SHIFT
_EMPTY_ROW = np.zeros(1, np.intp)


class LanguageTables:
    """A term has a row of weights for each language that knows it; other languages use its first.

    A row holds the term's IDF times its log likelihood in each kind, and then its IDF squared.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._reader = TextReader(arrays)
        self._index = KeyIndex(arrays["keys"], arrays["salts"])
        self._languages = np.array(len(arrays["languages"]))
        # By pattern and language, which of a term's rows to use. Many terms share each pattern.
        self._offsets = arrays["offsets"].ravel().astype(np.intp)
        self._terms = np.empty((len(arrays["keys"]), 4), np.int32)
        self._terms[:, _HOME], self._terms[:, _VOTE] = arrays["homes"], arrays["votes"]
        self._terms[:, _FIRST_ROW] = (
            arrays["row_counts"].cumsum(dtype=np.int32) - arrays["row_counts"]
        )
        self._terms[:, _PATTERN] = arrays["patterns"] * len(arrays["languages"])
        self._weights = arrays["weights"]
        self._sharpness = arrays["sharpness"][:, None] / SCALE**0.5
        self._log_priors = arrays["log_priors"]
        self._spam = arrays["spam"]  # by kind; the ham kinds come first
        self._sides = np.array([0, self._spam.argmax()])
        self._categories = np.array([name or None for name in arrays["categories"].tolist()])
        self._penalties = category_penalties(self._spam, arrays["categories"])

    def score(self, texts: list[str], threshold: float) -> Scores:
        scores = Scores([], [], [])
        for terms in self._reader.runs(texts):
            languages, rows = self._rows(terms)
            sums = self._sums(rows, terms.owners, len(languages))
            joint = sums[:, :-1] * self._scales(sums, languages)
            joint += self._log_priors[languages, terms.standings]
            odds = np.exp(joint - np.maximum.reduce(joint, 1, keepdims=True))
            ham, spam = np.add.reduceat(odds, self._sides, 1).T
            chance = spam / (ham + spam)
            kinds = (joint + self._penalties.take(chance >= threshold, 0)).argmax(1)
            scores.probability.extend(chance.tolist())
            scores.categories.extend(self._categories.take(kinds).tolist())
            scores.unfamiliar.extend(np.logical_not(languages).tolist())
        return scores

    def explain(self, text: str) -> dict[str, Any]:
        """Shares out the whole of the log odds: among terms, links, and all pieces alike."""
        draft, links = self._reader.revise(text, traced=True)
        terms = terms_of([draft.text], {0: links} if links else {})
        languages, rows = self._rows(terms)
        sums = self._sums(rows, terms.owners, 1)
        scale = self._scales(sums, languages).item()
        log_priors = self._log_priors[languages.item()]
        plain, linked = log_priors[0], log_priors[terms.standings[0]]
        at_start, slopes, for_links = shares_along_the_way(
            plain, sums[0, :-1] * scale, linked, self._spam
        )
        _, distinct, repeats = np.unique(rows, return_inverse=True, return_counts=True)
        pushes = self._weights[rows, :-1] @ slopes * scale / repeats[distinct]
        return {"pieces": pieces_of(draft, links, terms.tokens, pushes, for_links, at_start)}

    def _rows(self, terms: Terms) -> tuple[Places, Places]:
        """Each text's language, and each term's row in it."""
        found = self._terms.take(self._index.find(terms.keys), 0).astype(np.intp)
        texts, words = len(terms.standings), found[: len(terms.tokens.keys)]
        ballots = terms.tokens.owners * self._languages + words[:, _HOME]
        votes = np.bincount(ballots, words[:, _VOTE], texts * len(self._sharpness))
        languages = votes.reshape(texts, -1).argmax(1)
        offsets = self._offsets.take(found[:, _PATTERN] + languages.take(terms.owners))
        return languages, found[:, _FIRST_ROW] + offsets

    def _sums(self, rows: Places, owners: Places, texts: int) -> Floats:
        """For each text, the sum of its distinct rows."""
        both = owners << _OWNER_SHIFT
        both |= rows
        both.sort()
        starts = both.searchsorted(_FIRST_OF_OWNER[:texts])
        distinct = both & _ROW_MASK
        np.putmask(distinct[1:], both[1:] == both[:-1], _EMPTY_ROW)
        return np.add.reduceat(self._weights.take(distinct, 0).astype(float), starts)

    def _scales(self, sums: Floats, languages: Places) -> Floats:
        """The language's sharpness over the TF-IDF vector's length, as a column."""
        scales: Floats = self._sharpness.take(languages, 0) / np.sqrt(sums[:, -1:])
        return scales
