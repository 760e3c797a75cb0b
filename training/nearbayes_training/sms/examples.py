"""Training texts, each placed in a language and in its kinds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.features.any_script_1.scoring import UNFAMILIAR
from nearbayes.core.sms.inputs import SMS
from nearbayes_training.sms.counts import Counts, Vocabulary
from nearbayes_training.sms.kinds import is_spam
from nearbayes_training.sms.languages import Electorate

OWN_LANGUAGE = "own"  # of a user's texts that are in none of the corpora's languages
_LEAST_FOR_A_LANGUAGE = 10  # of ham, and of spam
_LEAST_FOR_A_SAMPLE = 50  # likewise; fewer are taken for corrections, not a sample of the traffic


@dataclass(frozen=True)
class Examples:
    counts: Counts
    languages: NDArray[np.intp]
    memberships: NDArray[np.bool_]
    """By text and kind."""
    labels: NDArray[Any]
    own: NDArray[np.bool_]
    corrections: NDArray[np.bool_]
    """A user's texts that get narrow kinds, if the pooled ones leave them in doubt."""
    language_names: NDArray[Any]
    kinds: NDArray[Any]
    """The ham ones first."""

    @property
    def all_kinds(self) -> NDArray[Any]:
        """With a kind for each kind of spam that is padded with chat."""
        padded = [f"{kind}/padded" for kind in self.kinds[is_spam(self.kinds)]]
        return np.array([*self.kinds, *padded])

    @property
    def pooled(self) -> NDArray[np.bool_]:
        """The texts that the kinds are learnt from."""
        return np.asarray(self.memberships.any(axis=1))

    def __getitem__(self, rows: Any) -> "Examples":
        by_text = ("counts", "languages", "memberships", "labels", "own", "corrections")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_text})


def place(
    counts: Counts,
    vocabulary: Vocabulary,
    labels: NDArray[Any],
    spoken: NDArray[Any],
    few: NDArray[np.bool_],
) -> Examples:
    """`spoken` names each text's language, and is empty for a user's own.

    `few` marks a user's texts when they are so few that each is to come out right.
    """
    own = spoken == ""
    names, sizes = np.unique(spoken[~own], return_counts=True)
    names = np.array(["", *names[np.argsort(-sizes, kind="stable")]], object)
    number_of = {name: number for number, name in enumerate(names)}
    languages = np.array([number_of[name] for name in spoken])
    if own.any() and not own.all():
        uses = counts[~own].uses(languages[~own], len(names))
        uses[:, 0] = 0
        electorate = Electorate.of(uses, np.bincount(languages[~own]), vocabulary)
        languages[own] = electorate.languages_of(counts[own])
    sizes = np.zeros((len(names), 2), int)
    np.add.at(sizes, (languages[own], is_spam(labels[own]).astype(int)), 1)
    strange = languages == UNFAMILIAR
    apart = own & ~strange & (sizes.min(axis=1) < _LEAST_FOR_A_SAMPLE)[languages]
    corrections = apart | (few & ~strange)
    # With spam alone, a language would itself become evidence of spam. Such rows stay unlearnt.
    if own.all() or sizes[UNFAMILIAR].min() >= _LEAST_FOR_A_LANGUAGE:
        languages[strange], names = len(names), np.append(names, OWN_LANGUAGE)

    kinds, kind = np.unique(labels, return_inverse=True)
    memberships = kind[:, None] == np.arange(len(kinds))
    # A user's plain "ham" joins every ham kind that the corpora have in its language; so for spam.
    in_corpora = np.zeros((len(names), len(kinds)), bool)
    in_corpora[languages[~own], kind[~own]] = True
    wider = in_corpora[languages] & (is_spam(kinds) == is_spam(kinds)[kind, None])
    plain = own & np.isin(labels, SMS.labels) & wider.any(axis=1)
    memberships[plain] = wider[plain]
    memberships[apart | (languages == UNFAMILIAR)] = False
    order = [
        each for each in np.argsort(is_spam(kinds), kind="stable") if memberships[:, each].any()
    ]
    return Examples(
        counts,
        languages,
        memberships[:, order],
        labels,
        own,
        corrections,
        names.astype(str),
        kinds[order],
    )
