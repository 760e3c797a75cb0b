"""Rows with known answers, for evaluating and training."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.cells import BLANKS
from nearbayes.core.column_names import plain
from nearbayes.core.description import Description
from nearbayes.files.reading.options import ReadOptions, TableError, plain_label
from nearbayes.files.table import Chunk, Table

# Anything longer may be a message, and a run of digits may be a sender's number.
_WORD = re.compile(r"(?!.*\d{4})[\w.+-]{1,20}")
_SHOWN = 5
_BAD_ROWS_KEPT = 10


@dataclass(frozen=True)
class Origin:
    """Where in a file some labelled rows are."""

    file: str
    header: list[str]
    chunk: Chunk
    places: list[int]
    """Where each row is in the chunk."""

    @property
    def numbers(self) -> list[int]:
        return [self.chunk.numbers[place] for place in self.places]


@dataclass(frozen=True)
class Labelled:
    model: Description
    inputs: Any
    """Ready for a predictor's `score`."""
    labels: list[str]
    """Each is one of the model's meanings."""
    patients: list[str]
    """Empty where the id is unknown."""
    origin: Origin | None = None

    @classmethod
    def joined(cls, parts: Sequence["Labelled"]) -> "Labelled":
        model = parts[0].model
        inputs = [part.inputs for part in parts]
        return cls(
            model,
            list(chain(*inputs)) if model.takes_text else np.concatenate(inputs),
            [label for part in parts for label in part.labels],
            [patient for part in parts for patient in part.patients],
        )

    @property
    def positive(self) -> NDArray[np.bool_]:
        return np.isin(np.array(self.labels, object), self.model.positive_meanings)


@dataclass
class LeftOut:
    unlabelled: int = 0
    bad: int = 0
    first_bad: list[str] = field(default_factory=list)
    """Where each of the first few bad rows is, and why it is bad."""


def labelled_rows(
    table: Table, name: str, reading: ReadOptions, left_out: LeftOut
) -> Iterator[Labelled]:
    """The sound rows that have a label, a chunk at a time."""
    meanings = reading.meanings
    first_row: dict[str, int] = {}  # where each label was first seen
    for chunk in table:
        left_out.bad += len(chunk.errors)
        for problem in islice(chunk.problems(), _BAD_ROWS_KEPT - len(left_out.first_bad)):
            left_out.first_bad.append(f"{name}, {problem}")
        labels = list(map(plain_label, chunk.texts[table.columns["label"]]))
        sound = [row for row in range(len(labels)) if row not in chunk.errors]
        kept = [row for row in sound if labels[row] not in BLANKS]
        left_out.unlabelled += len(sound) - len(kept)
        for row in kept:
            first_row.setdefault(labels[row], chunk.numbers[row])
        _refuse_unclear(first_row, reading)
        if kept:
            inputs = list(compress(chunk.inputs, (labels[row] not in BLANKS for row in sound)))
            ids = chunk.texts[table.columns["id"]] if "id" in table.columns else None
            yield Labelled(
                reading.model,
                inputs if reading.model.takes_text else np.array(inputs),
                [meanings[labels[row]] for row in kept],
                [_patient(ids[row]) if ids else "" for row in kept],
                Origin(name, table.header, chunk, kept),
            )


def _patient(cell: str) -> str:
    return "" if (patient := plain(cell)) in BLANKS else patient


def _refuse_unclear(first_row: dict[str, int], reading: ReadOptions) -> None:
    clear = set(reading.meanings)
    codes = set(filter(str.isdecimal, first_row))
    # Under 1 and 2, or 0 and 2, the usual meaning of either number can't be trusted.
    if not (codes <= {"0", "1"} or codes <= {"2", "4"}):
        clear -= codes - set(map(plain_label, reading.labels))
    if unclear := [label for label in first_row if label not in clear][:_SHOWN]:
        words = [label if _WORD.fullmatch(label) else "" for label in unclear]
        which = ", ".join(
            f"{word or 'the one'} (row {first_row[label]})"
            for word, label in zip(words, unclear, strict=True)
        )
        raise TableError(
            f"these labels have no sure meaning: {which}. Say which of "
            f"{', '.join(reading.model.meanings)} each is, as in --label {words[0] or 'VALUE'}"
            "=MEANING, or name another column with --column label=COLUMN"
        )
