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
    _, firsts, groups = np.unique(_groups_of(messages), return_index=True, return_inverse=True)
    shuffle = np.random.default_rng(0).random(len(firsts))
    dealing_order = np.lexsort([shuffle, messages.labels[firsts].astype(str)])
    fold_of_group: NDArray[Any] = dealing_order.argsort() % FOLDS
    own = messages.own
    if own.all() or not own.any():
        return np.asarray(fold_of_group[groups])
    # The corpora keep the folds that they have alone, so a user's rows don't shake the rest.
    folds = np.empty(len(messages), np.intp)
    folds[~own] = folds_of(messages[~own])
    fold_of_group[groups[~own]] = folds[~own]
    folds[own] = fold_of_group[groups[own]]
    return folds


def _groups_of(messages: Messages) -> NDArray[np.intp]:
    """One sender's templates can chain into a group too large to hold out, which is split up."""
    groups, own = copy_groups(messages.texts), messages.own
    own_rows_in_group = np.bincount(groups, own)[groups]
    is_chained = own & (own_rows_in_group > own.sum() / FOLDS)
    _, by_text = np.unique(messages.texts[is_chained], return_inverse=True)
    groups[is_chained] = len(groups) + by_text
    return groups
