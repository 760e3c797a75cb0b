"""TF-IDF and multinomial naive Bayes for each language, joined into one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.any_script_1.scoring import SCALE
from nearbayes_training.sms.counts import LEAST_TEXTS, LINK, Counts, Vocabulary
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_spam, labels_of
from nearbayes_training.sms.languages import MAIN, Electorate

_SMALL_CORPUS = 5000  # texts; smoothing shrinks toward half as a language has fewer
_GREATEST_WEIGHT = 10
_OWN_WEIGHT = 8
_CHAT_IN_PADDING = 0.8
_COMMON_LINK_TERM = 20  # texts; links look alike everywhere, so the main language speaks for all


@dataclass(frozen=True)
class Table:
    electorate: Electorate
    weights: NDArray[np.int16]
    """Rows as the server reads them, each term's together."""
    row_counts: NDArray[np.uint8]
    offsets: NDArray[np.uint8]
    """By term and language, which of the term's rows to use."""

    def evidence(self, counts: Counts) -> tuple[Floats, NDArray[np.intp]]:
        """Each text's log likelihood in each kind, but for a constant; and its language."""
        sums, lengths, languages = self._sums(counts)
        return sums / lengths[:, None], languages

    def lengths(self, counts: Counts) -> Floats:
        """Of each text's TF-IDF vector."""
        return self._sums(counts)[1]

    def _sums(self, counts: Counts) -> tuple[Floats, Floats, NDArray[np.intp]]:
        languages = self.electorate.languages_of(counts)
        terms, bounds = counts.terms.indices, counts.terms.indptr
        rows = self.row_counts.cumsum(dtype=np.intp)[terms] - self.row_counts[terms]
        rows += self.offsets[terms, languages.repeat(np.diff(bounds))]
        used, columns = np.unique(rows, return_inverse=True)
        present = csr_array((np.ones(len(rows)), columns, bounds), (len(languages), len(used)))
        sums = present @ (self.weights[used] / SCALE)
        return sums[:, :-1], np.sqrt(np.maximum(sums[:, -1], 1)), languages


def fit_table(examples: Examples, vocabulary: Vocabulary, alpha: float) -> Table:
    sizes = np.bincount(examples.languages, minlength=len(examples.language_names))
    uses = examples.counts.uses(examples.languages, len(sizes))
    uses *= uses >= LEAST_TEXTS[vocabulary.sorts]
    uses[:, 0] = 0
    uses[MAIN + 1 :, (vocabulary.sorts == LINK) & (uses[MAIN] >= _COMMON_LINK_TERM)] = 0
    electorate = Electorate.of(uses, sizes, vocabulary)

    # A term's first row is for the languages that lack it: the main one's, or else its home's.
    known = uses > 0
    first = np.where(known[MAIN], MAIN, electorate.homes)
    further = known & (np.arange(len(sizes))[:, None] != first)
    offsets = further.cumsum(axis=0, dtype=np.uint8) * further
    row_counts = further.sum(axis=0, dtype=np.uint8) + np.uint8(1)
    first_rows = row_counts.cumsum(dtype=np.intp) - row_counts
    weights = np.zeros((row_counts.sum(), len(examples.all_kinds) + 1), np.int16)
    for language in np.flatnonzero(known.any(axis=1)):
        terms = np.flatnonzero(known[language])
        rows = _rows(examples[examples.languages == language], terms, alpha)
        weights[first_rows[terms] + offsets[language, terms]] = np.round(rows * SCALE)
    return Table(electorate, weights, row_counts, offsets.T)


def _rows(examples: Examples, terms: NDArray[np.intp], alpha: float) -> Floats:
    """One language's rows for its terms."""
    present = examples.counts.terms[:, terms].sign().astype(float)
    tfidf = TfidfTransformer().fit(present)
    texts, kinds = np.nonzero(examples.memberships)
    alpha *= (1 + min(len(examples.languages) / _SMALL_CORPUS, 1)) / 2
    bayes = MultinomialNB(alpha=alpha).fit(
        tfidf.transform(present)[texts], kinds, _sample_weights(kinds, examples.own[texts])
    )
    learnt = np.exp(bayes.feature_log_prob_)
    names = examples.kinds[bayes.classes_]
    chances = np.array([_likest(kind, names, learnt) for kind in examples.kinds])
    chat = _likest("personal", names, learnt, exactly=False)
    padded = (1 - _CHAT_IN_PADDING) * chances[is_spam(examples.kinds)] + _CHAT_IN_PADDING * chat
    logs = np.log(np.vstack([chances, padded]))
    logs -= logs.mean(axis=0)  # which changes no answer, and lets one language borrow another's row
    return np.column_stack([(logs * tfidf.idf_).T, tfidf.idf_**2]).clip(-255, 255)


def _sample_weights(kinds: NDArray[Any], own: NDArray[np.bool_]) -> Floats:
    """A user's few rows count for more. Kinds weigh alike, or smoothing would blur small ones."""
    of_corpus, of_user = np.bincount(kinds, ~own), np.bincount(kinds, own)
    boosts = (of_corpus / np.maximum(of_user, 1)).clip(1, _OWN_WEIGHT)
    weights = np.where(own, boosts[kinds], 1)
    sizes = np.bincount(kinds, weights)
    balanced: Floats = weights * np.minimum(
        sizes[sizes > 0].mean() / sizes[kinds], _GREATEST_WEIGHT
    )
    return balanced


def _likest(kind: str, names: NDArray[Any], learnt: Floats, exactly: bool = True) -> Floats:
    """The kind's term probabilities; if the language lacks it, the mean of its nearest kin."""
    kin = (
        (names == kind) & exactly,
        labels_of(names) == labels_of([kind]),
        is_spam(names) == is_spam([kind]),
        np.full(len(names), True),
    )
    mean: Floats = learnt[next(each for each in kin if each.any())].mean(axis=0)
    return mean
