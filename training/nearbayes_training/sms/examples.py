"""Training texts, each placed in a language and in its kinds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Floats
from nearbayes.core.sms.inputs import SMS
from nearbayes.core.sms.scoring.tables import UNFAMILIAR
from nearbayes_training.sms.kinds import is_spam, labels_of
from nearbayes_training.sms.languages import MAIN
from nearbayes_training.sms.messages import Messages

OWN_LANGUAGE = "own"
"""The language of a user's texts that are in none of the corpora's."""
LEAST_FOR_A_SAMPLE = 50
"""With fewer of ham or of spam, a user's rows say little about their traffic as a whole."""
_LEAST_FOR_A_LANGUAGE = 10  # Of ham, and of spam.
# A few rows count for more in the main language, whose corpora would drown them. Ham counts for
# little, because whatever teaches the model a true notice also teaches it a forged copy.
_WEIGHT_IN_MAIN_LANGUAGE, _WEIGHT_OF_HAM = 3.0, 0.15


@dataclass(frozen=True)
class Examples:
    presence: Any
    """Which terms each text has."""
    languages: NDArray[np.intp]
    memberships: NDArray[np.bool_]
    """By text and kind. A text in no kind is not learnt."""
    weights: Floats
    is_typical: NDArray[np.bool_]
    """Whether a text belongs to a sample of traffic, and so may set the priors."""
    language_names: NDArray[Any]
    kinds: NDArray[Any]
    """The kinds of ham come first."""

    @classmethod
    def of(cls, messages: Messages, presence: Any) -> "Examples":
        """Each message must have a language, or else it is taken to be in an unfamiliar one."""
        spoken = _with_own_language(messages)
        names, sizes = np.unique(spoken[spoken != ""], return_counts=True)
        names = np.array(["", *names[np.argsort(-sizes, kind="stable")]], str)
        number_of = {name: number for number, name in enumerate(names)}
        languages = np.array([number_of[name] for name in spoken])
        kinds, memberships = _memberships(messages, languages)
        is_typical = _is_typical(messages, languages, names)
        by_language = np.where(languages == MAIN, _WEIGHT_IN_MAIN_LANGUAGE, 1)
        by_label = np.where(messages.spam, 1, _WEIGHT_OF_HAM)
        weights = np.where(is_typical, 1, by_language * by_label)
        return cls(presence, languages, memberships, weights, is_typical, names, kinds)

    @property
    def is_learnt(self) -> NDArray[np.bool_]:
        return np.asarray(self.memberships.any(axis=1))

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Examples":
        if rows.all():
            return self
        by_text = ("presence", "languages", "memberships", "weights", "is_typical")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_text})


def _with_own_language(messages: Messages) -> NDArray[Any]:
    """Unfamiliar texts form a language only if both labels have enough, or it would mean spam."""
    is_unfamiliar = messages.languages == ""
    counts = np.bincount(messages.spam[is_unfamiliar], minlength=2)
    if is_unfamiliar.all() or counts.min() >= _LEAST_FOR_A_LANGUAGE:
        return np.where(is_unfamiliar, OWN_LANGUAGE, messages.languages)
    return messages.languages


def _is_typical(
    messages: Messages, languages: NDArray[np.intp], names: NDArray[Any]
) -> NDArray[np.bool_]:
    """The corpora's texts all are. A user's are if their language has enough of each label."""
    ham, spam = (
        np.bincount(languages[messages.own & label], minlength=len(names))
        for label in (~messages.spam, messages.spam)
    )
    is_sampled = (np.minimum(ham, spam) >= LEAST_FOR_A_SAMPLE) | (names == OWN_LANGUAGE)
    return np.asarray(~messages.own | is_sampled[languages])


def _memberships(
    messages: Messages, languages: NDArray[np.intp]
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The kinds that have texts, and which texts each has."""
    kinds = np.array(sorted(set(messages.labels), key=lambda kind: (is_spam([kind])[0], kind)))
    memberships = messages.labels[:, None] == kinds.astype(object)
    # A user's plain "ham" or "spam" joins each such category that the corpora have in its language.
    # It joins no finer kind, since one row would sway a small one.
    in_corpora = np.zeros((languages.max() + 1, len(kinds)), bool)
    np.logical_or.at(in_corpora, languages[~messages.own], memberships[~messages.own])
    in_corpora &= kinds == labels_of(kinds)
    on_its_side = in_corpora[languages] & (is_spam(kinds) == messages.spam[:, None])
    is_plain = messages.own & np.isin(messages.labels, SMS.labels) & on_its_side.any(axis=1)
    memberships[is_plain] = on_its_side[is_plain]
    memberships[languages == UNFAMILIAR] = False
    has_texts = memberships.any(axis=0)
    return kinds[has_texts], memberships[:, has_texts]
