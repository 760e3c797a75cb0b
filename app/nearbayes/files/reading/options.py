"""What a user can settle about a file, and the error that asks them to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nearbayes.core.description import Description
from nearbayes.core.errors import NearbayesError


class TableError(NearbayesError):
    """A file can't be read or written as it is. The message never repeats a text or a score."""


@dataclass(frozen=True)
class ReadOptions:
    model: Description
    labelled: bool = False
    """Whether the label column is needed."""
    grouped: bool = False
    """Whether the patients' id column is of use."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a field, its column's name or number; empty if it has none."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The meanings of the user's own labels."""
    encoding: str | None = None
    sheet: str | None = None
    lines: bool = False
    """Whether every line is a message, whatever it looks like."""
