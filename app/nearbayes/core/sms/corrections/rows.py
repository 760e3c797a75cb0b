"""A table of corrections, once it has been read."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec

from nearbayes.core.answers import CorrectionKind
from nearbayes.core.sms.inputs import SMS


class Row(NamedTuple):
    kind: CorrectionKind
    label: str
    """Ham, spam or a category."""
    value: str
    """A whole message, or the one spelling of a host, link, phone number or sender."""
    number: int
    """The row's number in its file."""
    blocks: bool
    """Whether a message that it covers is flagged. If not, the row trusts."""

    @property
    def category(self) -> str | None:
        return None if self.label in SMS.labels else self.label


@dataclass(frozen=True, repr=False)
class Corrections:
    rows: list[Row]

    def of_kind(self, kind: CorrectionKind) -> list[Row]:
        return [row for row in self.rows if row.kind == kind]

    def passing_promotions(self) -> "Corrections":
        """The table as `flag=scam` takes it. It is this very one if no row is a promotion."""
        if all(row.label != "promotion" for row in self.rows):
            return self
        return Corrections(
            [row._replace(blocks=False) if row.label == "promotion" else row for row in self.rows]
        )

    @cached_property
    def version(self) -> str:
        """The same rows give the same version, whatever the file's format."""
        content = [(row.kind, row.label, row.value) for row in self.rows]
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:12]
