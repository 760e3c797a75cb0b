"""Rows with known answers, for evaluating and training."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.description import Description
from nearbayes.files.reading.names import label_meanings, plain, plain_label
from nearbayes.files.reading.options import ReadOptions, TableError
from nearbayes.files.table import BLANKS, Table

_WORD = re.compile(r"[\w.+-]{1,20}")  # anything longer may be a message
_SHOWN = 5


@dataclass
class Labelled:
    model: Description
    inputs: list[Any] = field(default_factory=list)
    """Texts, or each sample's nine scores as bytes."""
    labels: list[str] = field(default_factory=list)
    patients: list[str] = field(default_factory=list)
    """Empty where the id is unknown."""
    unlabelled: int = 0
    bad_rows: list[str] = field(default_factory=list)
    """Where each is, and why."""

    @property
    def positive(self) -> NDArray[np.bool_]:
        return np.isin(np.array(self.labels, object), self.model.positive_meanings)

    @property
    def batch(self) -> Any:
        """The inputs, ready for a predictor's `score`."""
        if self.model.takes_text:
            return self.inputs
        return np.frombuffer(b"".join(self.inputs), np.uint8).reshape(len(self.inputs), -1)

    def add(self, table: Table, name: str, reading: ReadOptions) -> None:
        spellings: dict[str, str] = {}
        first_row: dict[str, int] = {}
        labels = []
        for number, item, cell, patient in self._sound_rows(table, name):
            if cell not in spellings:
                spellings[cell] = plain_label(cell)
                first_row.setdefault(spellings[cell], number)
            if spellings[cell] in BLANKS:
                self.unlabelled += 1
                continue
            labels.append(spellings[cell])
            self.inputs.append(item if isinstance(item, str) else item.tobytes())
            self.patients.append("" if patient in BLANKS else patient)
        found = {label: row for label, row in first_row.items() if label not in BLANKS}
        self.labels += map(_meanings(found, reading).__getitem__, labels)

    def _sound_rows(self, table: Table, name: str) -> Iterator[tuple[int, Any, str, str]]:
        for chunk in table:
            self.bad_rows += [f"{name}, {problem}" for problem in chunk.problems()]
            labels = chunk.texts[table.columns["label"]]
            ids = chunk.texts[table.columns["id"]] if "id" in table.columns else None
            sound = (row for row in range(len(labels)) if row not in chunk.errors)
            for row, item in zip(sound, chunk.inputs, strict=True):
                yield chunk.numbers[row], item, labels[row], plain(ids[row]) if ids else ""


def _meanings(first_row: dict[str, int], reading: ReadOptions) -> dict[str, str]:
    own = {plain_label(label): meaning for label, meaning in reading.labels.items()}
    meanings = label_meanings(reading.model) | own
    unclear = [label for label in first_row if label not in meanings]
    codes = [label for label in first_row if label.isdecimal()]
    # Under 1/2 or 0/2, the usual meaning of either number can't be trusted.
    if not (set(codes) <= {"0", "1"} or set(codes) <= {"2", "4"}):
        unclear = [label for label in first_row if label in {*unclear, *codes} - own.keys()]
    if not unclear:
        return meanings
    shown = [(label if _WORD.fullmatch(label) else "", first_row[label]) for label in unclear]
    which = ", ".join(f"{label or 'the one'} (row {row})" for label, row in shown[:_SHOWN])
    more = f" and {len(shown) - _SHOWN:,} more" if len(shown) > _SHOWN else ""
    choices = ", ".join(reading.model.meanings)
    raise TableError(
        f"these labels have no sure meaning: {which}{more}. Say which of {choices} "
        f"each is, as in --label {shown[0][0] or 'VALUE'}=MEANING, "
        "or name another column with --column label=COLUMN"
    )
