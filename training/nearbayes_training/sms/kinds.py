"""Kinds of message. Each is learnt apart, and their probabilities add up into ham and spam.

A kind is a label, then optionally a slash and a finer name.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from nearbayes.core.folder import Floats
from nearbayes.core.sms.inputs import SMS


def labels_of(kinds: Any) -> NDArray[Any]:
    return np.array([kind.partition("/")[0] for kind in kinds], str)


def is_spam(kinds: Any) -> NDArray[np.bool_]:
    return np.isin(labels_of(kinds), SMS.positive_meanings)


def categories_of(kinds: Any) -> NDArray[Any]:
    """Empty for a kind that is only ham or spam."""
    labels = labels_of(kinds)
    return np.where(np.isin(labels, SMS.labels), "", labels)


def spam_probability(log_joint: Floats, kinds: Any) -> Floats:
    chance: Floats = softmax(log_joint, axis=1)[:, is_spam(kinds)].sum(axis=1).clip(0, 1)
    return chance
