"""What a user can settle about a file, and the error that asks them to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from nearbayes.core.column_names import plain
from nearbayes.core.description import Description
from nearbayes.core.errors import NearbayesError


class TableError(NearbayesError):
    """A file can't be read or written as it is. The message never repeats a text or a score."""


@dataclass(frozen=True)
class ReadOptions:
    model: Description
    labelled: bool = False
    """Whether the label column is needed."""
    also: tuple[str, ...] = ()
    """Further fields to find if the file has them, such as the patients' id."""
    instead: tuple[str, ...] = ()
    """Those of `also` that a row, or the whole table, may have in place of a text."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a field, its column's name or number; empty if it has none."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The meanings of the user's own labels."""
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None
    """The header's row, from 1; 0 if there is none."""
    multiline: bool | None = None
    """Whether quotes may hold line breaks. By default they may, unless those look like rows."""
    lines: bool = False
    """Whether every line is a message, whatever it looks like."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """The fields of which a header must name one."""
        return (*self.model.fields, *self.instead)

    @property
    def meanings(self) -> dict[str, str]:
        """What each label means, by its `plain_label`: the usual spellings, then the user's."""
        usual = self.model.meanings.items()
        meanings = {word: meaning for meaning, words in usual for word in (meaning, *words)}
        return meanings | {plain_label(label): meaning for label, meaning in self.labels.items()}


@lru_cache(1024)  # a column of labels has few spellings
def plain_label(cell: str) -> str:
    return re.sub(r"\.0*$", "", plain(cell))
