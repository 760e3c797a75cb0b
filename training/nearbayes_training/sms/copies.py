"""Finding texts that are near-copies, so that they stay on one side of every split."""

import html
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nearbayes_training.sms.messages import OWN, Messages

FOLDS = 5
_WORD = re.compile(r"[^\W\d_]+")
_RUN = 8  # words; shorter runs would join unrelated texts through their stock phrases


def copy_groups(texts: Iterable[str]) -> NDArray[Any]:
    """A group number for each text. Ignoring case, digits and punctuation, texts are joined when
    they have the same words, or start or end with the same eight."""
    first_with: dict[int, int] = {}
    links = []
    for row, text in enumerate(texts):
        words = _WORD.findall(html.unescape(text).lower())
        for key in ("".join(words), "".join(words[:_RUN]), "".join(words[-_RUN:])):
            links.append((row, first_with.setdefault(hash(key), row)))
    rows, firsts = np.array(links).T
    graph = coo_array((np.ones(len(rows)), (rows, firsts)), shape=(rows[-1] + 1,) * 2)
    groups: NDArray[Any] = connected_components(graph, directed=False)[1]
    return groups


def without_copies(messages: Messages, of: Messages) -> Messages:
    groups = copy_groups([*of.texts, *messages.texts])
    return messages[~np.isin(groups[len(of) :], groups[: len(of)])]


def without_contradictions(messages: Messages, of: Messages) -> Messages:
    """Without the near-copies of `of` that have the other label."""
    both = of + messages
    groups, spam = copy_groups(both.texts), both.spam
    opposites = 2 * groups[: len(of)] + ~spam[: len(of)]
    return messages[~np.isin((2 * groups + spam)[len(of) :], opposites)]


def folds_of(messages: Messages) -> NDArray[Any]:
    """A fold for each message. Groups are dealt out label by label, so each fold has its share."""
    groups = copy_groups(messages.texts)
    # One sender's templates can chain into a group too large to hold out. Split it by text.
    own = messages.origins == OWN
    chained = own & (np.bincount(groups, own)[groups] > own.sum() / FOLDS)
    groups[chained] = len(groups) + np.unique(messages.texts[chained], return_inverse=True)[1]
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    shuffle = np.random.default_rng(0).random(len(first))
    order = np.lexsort([shuffle, messages.labels[first].astype(str)])
    folds: NDArray[Any] = order.argsort()[group] % FOLDS
    if own.any() and not own.all():
        # The corpora keep the folds that they have alone, so a user's rows don't shake the rest.
        by_group, of_corpora = folds[first], folds_of(messages[~own])
        by_group[group[~own]] = of_corpora
        folds[own], folds[~own] = by_group[group[own]], of_corpora
    return folds
