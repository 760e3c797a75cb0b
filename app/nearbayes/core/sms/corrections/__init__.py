"""A user's own verdicts on messages and hosts, which overrule the SMS model's.

`templates` and `contacts` say what makes two messages the same, `reading` gathers both while the
model reads a batch, and `overruling` asks `text_rows` and `host_rows` which row covers each.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import msgspec

from nearbayes.core.sms.inputs import SMS


class Row(NamedTuple):
    label: str
    """Ham, spam or a category."""
    value: str
    """A message, or a host in lower case."""

    @property
    def is_spam(self) -> bool:
        return self.label in SMS.positive_meanings


@dataclass(frozen=True, repr=False)
class Corrections:
    """A table's rows of each kind, in its order."""

    texts: list[Row]
    hosts: list[Row]
    text_numbers: list[int] = field(default_factory=list)
    """Of each text's row in its file."""

    @cached_property
    def version(self) -> str:
        """The same rows give the same version, whatever the file's format."""
        return hashlib.sha256(msgspec.json.encode([self.texts, self.hosts])).hexdigest()[:12]
