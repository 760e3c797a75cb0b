"""Labelled text messages."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.inputs import SMS

OWN = "own"  # the origin of a user's messages


@dataclass(frozen=True)
class Messages:
    texts: NDArray[Any]
    labels: NDArray[Any]
    """A category (personal, service, promotion, scam), or just ham or spam."""
    origins: NDArray[Any]
    """The corpus that each text is from."""

    @classmethod
    def of(cls, texts: Iterable[str], labels: Iterable[str], origin: str = OWN) -> "Messages":
        column = np.array(list(texts), object)
        return cls(column, np.array(list(labels), object), np.full(len(column), origin, object))

    @property
    def spam(self) -> NDArray[np.bool_]:
        return np.isin(self.labels, SMS.positive_meanings)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Any) -> "Messages":
        return Messages(self.texts[rows], self.labels[rows], self.origins[rows])

    def __add__(self, other: "Messages") -> "Messages":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Messages(*map(np.concatenate, pairs))
