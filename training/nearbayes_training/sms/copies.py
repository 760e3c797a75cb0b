"""Keeping near-copies on one side of every split."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.near_copies import copy_groups
from nearbayes_training.sms.messages import Messages

FOLDS = 5


def without_copies(messages: Messages, of: Messages) -> Messages:
    groups = copy_groups([*of.texts, *messages.texts])
    return messages[~np.isin(groups[len(of) :], groups[: len(of)])]


def without_contradictions(messages: Messages, of: Messages) -> Messages:
    """Without the near-copies of `of` that have the other label."""
    both = of + messages
    groups, spam = copy_groups(both.texts), both.spam
    given, others = slice(len(of)), slice(len(of), None)
    called_spam = np.isin(groups[others], groups[given][spam[given]])
    called_ham = np.isin(groups[others], groups[given][~spam[given]])
    return messages[~np.where(spam[others], called_ham, called_spam)]


def folds_of(messages: Messages) -> NDArray[Any]:
    """A fold for each message. Groups are dealt out label by label, so each fold has its share."""
    groups = copy_groups(messages.texts)
    # One sender's templates can chain into a group too large to hold out. Split it by text.
    own = messages.own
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
