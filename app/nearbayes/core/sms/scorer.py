"""What every SMS model gives: for each message, the chance of each kind of message."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.answers import Flag
from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.inputs import Message
from nearbayes.core.sms.text.reader import Reader, Reading

Mask = NDArray[np.bool_]


class Scores(NamedTuple):
    chances: Floats
    """A row for each message, and a column for each kind."""
    unfamiliar: list[bool]
    readings: list[Reading]
    """They are passed on, if the scorer has kept them, so that corrections needn't read again."""


class Scorer(Protocol):
    @property
    def reader(self) -> Reader | None: ...
    def score(self, messages: Sequence[Message]) -> Scores: ...
    def explain(self, message: Message, flagged_kinds: Mask) -> dict[str, Any]: ...


def softmax(log_joint: Floats) -> Floats:
    """Turns each row's log probabilities into chances that add up to 1."""
    odds: Floats = np.exp(log_joint - np.maximum.reduce(log_joint, 1, keepdims=True))
    odds /= np.add.reduce(odds, 1, keepdims=True)
    return odds


class Sides:
    """A model's kinds, parted into those that a flag holds back and those that it lets pass."""

    def __init__(self, arrays: Arrays, flag: Flag = "spam") -> None:
        categories = arrays["categories"]
        self.flagged_kinds: Mask = arrays["spam"]
        if flag == "scam":
            self.flagged_kinds = self.flagged_kinds & (categories != "promotion")
        self._categories = np.array([name or None for name in categories.tolist()])
        # A kind can't name the category of the other side, and does so last if it has none.
        on_side = np.stack([~self.flagged_kinds, self.flagged_kinds])
        self._penalties = np.where(on_side, -2.0 * (categories == ""), -np.inf)

    def probability(self, chances: Floats) -> Floats:
        total: Floats = np.minimum(np.add.reduce(chances * self.flagged_kinds, 1), 1.0)
        return total

    def categories(self, chances: Floats, flagged: list[bool]) -> list[str | None]:
        """Each message's likeliest category among those that agree with its label."""
        kinds = (chances + self._penalties.take(flagged, 0)).argmax(1)
        names: list[str | None] = self._categories.take(kinds).tolist()
        return names
