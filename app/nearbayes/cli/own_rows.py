"""The rows that a user gives `train`, and what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from nearbayes.cli.inputs import read_labelled
from nearbayes.cli.measures import counted
from nearbayes.core.predictor import Predictor
from nearbayes.core.sms.inputs import Message
from nearbayes.files.corrections import read_corrections
from nearbayes.files.labelled import Labelled, LeftOut
from nearbayes.files.reading.options import ReadOptions

_SHOWN = 50  # This many runs of row numbers are listed for each file.
_WHY_NOT_LEARNT = (
    "They are in no language that it knows. To add one, give 10 ham and 10 spam in it."
)


@dataclass(frozen=True)
class OwnRows:
    labelled: Labelled
    places: list[tuple[str, int]]
    """Each row's file and number."""

    def outcome(self, model: Predictor[Any], unlearnt: Sequence[int]) -> str:
        """Says which rows the model gets right, and which it didn't learn."""
        right = np.equal(model.score(self.labelled.inputs).flagged, self.labelled.positive)
        lines = [
            f"The model itself gets {right.sum():,} of your {counted(len(right), 'row')} right.",
            *self._listed("Right", np.flatnonzero(right)),
            *self._listed("Still wrong", np.flatnonzero(~right)),
        ]
        if unlearnt:
            lines += [*self._listed("Not learnt", unlearnt), _WHY_NOT_LEARNT]
        return "\n".join(lines)

    def _listed(self, title: str, rows: Any) -> list[str]:
        by_file: dict[str, list[int]] = {}
        for row in rows:
            file, number = self.places[row]
            by_file.setdefault(file, []).append(number)
        return [f"{title}: {file}, {_in_runs(numbers)}" for file, numbers in by_file.items()]


def read_own_rows(
    data: Sequence[Path], reading: ReadOptions, skip_bad_rows: bool, corrections: Path | None
) -> OwnRows | None:
    parts, places, left_out = list[Labelled](), list[tuple[str, int]](), LeftOut()
    for rows in read_labelled(data, reading, left_out) if data else ():
        assert rows.origin is not None
        places += [(rows.origin.file, number) for number in rows.origin.numbers]
        parts.append(replace(rows, origin=None))  # which holds the file's other columns
    if left_out.bad and not skip_bad_rows:
        raise click.ClickException(
            f"Nothing was trained, because of {counted(left_out.bad, 'bad row')}. "
            "Mend the data, or pass --skip-bad-rows"
        )
    if corrections:
        table = read_corrections(corrections)
        # Of two rows with one text the later holds, as in the service.
        texts = table.of_kind("text")
        kept = sorted({row.value: row for row in texts}.values(), key=lambda row: row.number)
        messages, labels = [Message(row.value) for row in kept], [row.label for row in kept]
        parts.append(Labelled(reading.model, messages, labels, [""] * len(kept)))
        places += [(str(corrections), row.number) for row in kept]
        if others := len(table.rows) - len(texts):
            rest = counted(others, "other row")
            click.echo(f"Only texts are learnt: go on serving the table for its {rest}", err=True)
    return OwnRows(Labelled.joined(parts), places) if places else None


def _in_runs(numbers: list[int]) -> str:
    """Like "rows 2-5, 9"."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    shown = ", ".join(
        f"{run[0]}-{run[-1]}" if run[1:].size else f"{run[0]}" for run in runs[:_SHOWN]
    )
    more = sum(map(len, runs[_SHOWN:]))
    return f"row{'s' * (len(numbers) > 1)} {shown}{f' and {more:,} more' if more else ''}"
