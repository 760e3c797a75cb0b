"""How each word votes for the language of its text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.scoring.tables import UNFAMILIAR
from nearbayes_training.sms.counts import TOKEN, Vocabulary

MAIN = 1
"""The number of the language with the most texts."""
_UNKNOWN_VOTE = 52
_FULL_VOTES = 90, 255  # A language's own long word gets at least and at most these.
_VOTE_BY_NOVELTY, _NOVELTY_POWER = 330, 0.7
_SIZE_POWER = 0.7  # Under 1, a word that many languages use leans to the larger ones.


@dataclass(frozen=True)
class Votes:
    homes: NDArray[np.uint8]
    """For each term, the language that uses it most."""
    votes: NDArray[np.uint8]

    @classmethod
    def of(cls, uses: NDArray[Any], sizes: NDArray[Any], vocabulary: Vocabulary) -> "Votes":
        """`uses` counts each language's texts with each term, and `sizes` all its texts."""
        rates = uses / np.maximum(sizes, 1)[:, None] ** _SIZE_POWER
        highest = rates.max(axis=0)
        shares = highest / np.maximum(rates.sum(axis=0), 1e-9)
        homes = (rates == highest).argmax(axis=0)  # `rates.argmax` would copy them all.
        # The more of a language's words were seen once only, the more will be new in the next text.
        words = uses[:, vocabulary.worths > 0]
        new = ((words == 1).sum(axis=1) + 1) / (words.sum(axis=1) + 2)
        full_votes = (_VOTE_BY_NOVELTY * (new / (1 - new)) ** _NOVELTY_POWER).clip(*_FULL_VOTES)
        # A short word that was seen rarely may well be some other language's too.
        worths = vocabulary.worths ** (3 / np.sqrt(np.maximum(uses.max(axis=0), 1), dtype=float))
        votes = full_votes[homes] * np.sqrt(shares) * worths
        votes[homes == UNFAMILIAR] = _UNKNOWN_VOTE
        votes *= vocabulary.sorts == TOKEN
        return cls(homes.astype(np.uint8), votes.round().astype(np.uint8))


Electorate = Votes  # A pipeline.joblib from 0.2.0 knows it by this name.
