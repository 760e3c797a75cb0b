"""Labelled text messages."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes_training.sms.kinds import is_spam

OWN = "own"
"""The origin of a user's messages."""


@dataclass(frozen=True)
class Messages:
    texts: NDArray[Any]
    labels: NDArray[Any]
    """Each is a kind: ham, spam or a category, perhaps with a finer name."""
    origins: NDArray[Any]
    """The corpus that each text is from."""
    languages: NDArray[Any]
    """It is empty where nobody has said."""
    senders: NDArray[Any]
    """It is None where there is none."""

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        labels: Iterable[str],
        origin: str = OWN,
        language: str = "",
        senders: Iterable[str | None] | None = None,
    ) -> "Messages":
        column = np.array(list(texts), object)
        origins, languages = (np.full(len(column), each, object) for each in (origin, language))
        sent_by = np.array([None] * len(column) if senders is None else list(senders), object)
        return cls(column, np.array(list(labels), object), origins, languages, sent_by)

    @property
    def own(self) -> NDArray[np.bool_]:
        return np.asarray(self.origins == OWN)

    @property
    def spam(self) -> NDArray[np.bool_]:
        return is_spam(self.labels)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Any) -> "Messages":
        return Messages(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Messages") -> "Messages":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Messages(*map(np.concatenate, pairs))
