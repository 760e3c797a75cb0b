"""Rows with known answers, for evaluating and training."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.description import Description
from nearbayes.files.reading.names import label_meanings, plain, plain_label
from nearbayes.files.reading.options import ReadOptions, TableError
from nearbayes.files.table import BLANKS, Chunk, Table

_WORD = re.compile(r"[\w.+-]{1,20}")  # anything longer may be a message
_SHOWN = 5
_BAD_ROWS_KEPT = 10
_MAX_UNCLEAR = 1000  # past this, the column holds something else


@dataclass(frozen=True)
class Origin:
    """Where in a file some labelled rows are."""

    file: str
    header: list[str]
    chunk: Chunk
    places: list[int]
    """Of each row in the chunk."""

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
    """Where each of the first few is, and why."""


def labelled_rows(
    table: Table, name: str, reading: ReadOptions, left_out: LeftOut
) -> Iterator[Labelled]:
    """The sound rows that have a label, a chunk at a time.

    Read it to the end before acting on any: only then are unclear labels refused.
    """
    own = {plain_label(label): meaning for label, meaning in reading.labels.items()}
    meanings = label_meanings(reading.model) | own
    first_row: dict[str, int] = {}
    for chunk in table:
        left_out.bad += len(chunk.errors)
        for problem in islice(chunk.problems(), _BAD_ROWS_KEPT - len(left_out.first_bad)):
            left_out.first_bad.append(f"{name}, {problem}")
        cells = chunk.texts[table.columns["label"]]
        spellings = {cell: plain_label(cell) for cell in set(cells)}
        sound = [row for row in range(len(cells)) if row not in chunk.errors]
        kept = {at: row for at, row in enumerate(sound) if spellings[cells[row]] not in BLANKS}
        left_out.unlabelled += len(sound) - len(kept)
        labels = [spellings[cells[row]] for row in kept.values()]
        for label, row in zip(labels, kept.values(), strict=True):
            first_row.setdefault(label, chunk.numbers[row])
        if len(first_row) > len(meanings) + _MAX_UNCLEAR:
            break
        if kept and first_row.keys() <= meanings.keys():
            inputs = [chunk.inputs[at] for at in kept]
            ids = chunk.texts[table.columns["id"]] if "id" in table.columns else None
            yield Labelled(
                reading.model,
                inputs if reading.model.takes_text else np.array(inputs),
                [meanings[label] for label in labels],
                [_patient(ids[row]) if ids else "" for row in kept.values()],
                Origin(name, table.header, chunk, list(kept.values())),
            )
    _refuse_unclear(first_row, meanings, own, reading.model)


def _patient(cell: str) -> str:
    return "" if (patient := plain(cell)) in BLANKS else patient


def _refuse_unclear(
    first_row: dict[str, int], meanings: dict[str, str], own: dict[str, str], model: Description
) -> None:
    unclear = [label for label in first_row if label not in meanings]
    codes = [label for label in first_row if label.isdecimal()]
    # Under 1/2 or 0/2, the usual meaning of either number can't be trusted.
    if not (set(codes) <= {"0", "1"} or set(codes) <= {"2", "4"}):
        unclear = [label for label in first_row if label in {*unclear, *codes} - own.keys()]
    if not unclear:
        return
    shown = [(label if _WORD.fullmatch(label) else "", first_row[label]) for label in unclear]
    which = ", ".join(f"{label or 'the one'} (row {row})" for label, row in shown[:_SHOWN])
    more = f" and {len(shown) - _SHOWN:,} more" if len(shown) > _SHOWN else ""
    choices = ", ".join(model.meanings)
    raise TableError(
        f"these labels have no sure meaning: {which}{more}. Say which of {choices} "
        f"each is, as in --label {shown[0][0] or 'VALUE'}=MEANING, "
        "or name another column with --column label=COLUMN"
    )
