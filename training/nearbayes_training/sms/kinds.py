"""Kinds of message. Each is learnt apart, and their probabilities add up into ham and spam.

A kind is a label, then optionally a slash and a finer name.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.inputs import SMS

PADDED = "/padded"
"""It ends the name of a kind of spam that is mixed with chat, as senders do to pass a filter."""


def labels_of(kinds: Any) -> NDArray[Any]:
    return np.array([kind.partition("/")[0] for kind in kinds], str)


def is_spam(kinds: Any) -> NDArray[np.bool_]:
    return np.isin(labels_of(kinds), SMS.positive_meanings)


def is_padded_too(kinds: Any) -> NDArray[np.bool_]:
    """Only the broad kinds of spam are, since every kind costs the server time and memory."""
    return np.isin(kinds, SMS.positive_meanings)


def with_padded(kinds: NDArray[Any]) -> NDArray[Any]:
    return np.array([*kinds, *(kind + PADDED for kind in kinds[is_padded_too(kinds)])])


def categories_of(kinds: Any) -> NDArray[Any]:
    """It is empty for a kind that is only ham or spam."""
    labels = labels_of(kinds)
    return np.where(np.isin(labels, SMS.labels), "", labels)
