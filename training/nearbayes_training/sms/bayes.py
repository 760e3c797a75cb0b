"""TF-IDF and multinomial naive Bayes for each language."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

from nearbayes.core.folder import Floats
from nearbayes_training.sms.counts import LEAST_TEXTS, LINK, Vocabulary
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_padded_too, is_spam, labels_of
from nearbayes_training.sms.languages import MAIN, Votes

ALPHA = 0.3
_SMALL_CORPUS = 5000  # With fewer texts than this, a language's smoothing shrinks toward half.
_GREATEST_WEIGHT = 10
_CHAT_IN_PADDING = 0.8
_COMMON_LINK_TERM = 20  # Links look alike everywhere, so with this many the main language decides.


@dataclass(frozen=True)
class Table:
    """What one language has learnt."""

    terms: NDArray[np.intp]
    idf: Floats
    log_likelihoods: Floats
    """It has a row for each of `terms`, and a column for each kind."""


def fit_tables(
    examples: Examples, vocabulary: Vocabulary, alpha: float
) -> tuple[Votes, dict[int, Table]]:
    """A table for each language that has texts, by its number."""
    sizes = np.bincount(examples.languages, minlength=len(examples.language_names))
    uses = np.zeros((len(sizes), len(vocabulary.keys)), np.int32)
    for language in np.flatnonzero(sizes):
        terms = examples.presence[examples.languages == language].indices
        uses[language] = np.bincount(terms, minlength=len(vocabulary.keys))
    uses *= uses >= LEAST_TEXTS[vocabulary.sorts]
    uses[MAIN + 1 :, (vocabulary.sorts == LINK) & (uses[MAIN] >= _COMMON_LINK_TERM)] = 0
    tables = {
        language: _fit_table(examples[examples.languages == language], uses[language], alpha)
        for language in np.flatnonzero(uses.any(axis=1)).tolist()
    }
    return Votes.of(uses, sizes, vocabulary), tables


def _fit_table(examples: Examples, uses: NDArray[Any], alpha: float) -> Table:
    """`uses` counts the language's texts with each term, and is 0 for a term not to learn."""
    texts, terms = len(examples.languages), np.flatnonzero(uses)
    idf = np.where(uses > 0, np.log((1 + texts) / (1 + uses)) + 1, 0)
    lengths = np.sqrt(np.maximum(examples.presence @ idf**2, 1))
    # Naive Bayes needs only each kind's sum of TF-IDF vectors, which spares a copy of them all.
    weights = _weights(examples)
    is_present = weights.any(axis=1)
    sums = (csr_array(weights[is_present] / lengths) @ examples.presence).toarray() * idf
    alpha *= (1 + min(texts / _SMALL_CORPUS, 1)) / 2
    bayes = MultinomialNB(alpha=alpha).fit(sums[:, terms], np.arange(len(sums)))

    learnt, names = np.exp(bayes.feature_log_prob_), examples.kinds[is_present]
    chances = np.array([learnt[_nearest(kind, names)].mean(axis=0) for kind in examples.kinds])
    chat = learnt[_nearest("personal/any", names)].mean(axis=0)
    plain = chances[is_padded_too(examples.kinds)]
    padded = (1 - _CHAT_IN_PADDING) * plain + _CHAT_IN_PADDING * chat
    logs = np.log(np.vstack([chances, padded]))
    # Centring changes no answer, and lets one language borrow another's row.
    return Table(terms, idf[terms], (logs - logs.mean(axis=0)).T)


def _weights(examples: Examples) -> Floats:
    """By kind and text. Kinds weigh alike, or smoothing would blur the small ones."""
    weights = examples.memberships.T * examples.weights
    sizes = weights.sum(axis=1, keepdims=True)
    balance = np.minimum(sizes[sizes > 0].mean() / np.maximum(sizes, 1e-9), _GREATEST_WEIGHT)
    balanced: Floats = weights * balance
    return balanced


def _nearest(kind: str, names: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of a language's kinds stand for this one: itself, or else its nearest kin."""
    for kin in (
        names == kind,
        labels_of(names) == labels_of([kind]),
        is_spam(names) == is_spam([kind]),
    ):
        if kin.any():
            return np.asarray(kin)
    return np.full(len(names), True)
