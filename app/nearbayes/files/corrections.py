"""Reading a table of corrections, whole or not at all."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import get_args

from nearbayes.core.answers import CorrectionKind
from nearbayes.core.sms.corrections.rows import Corrections, Row
from nearbayes.core.sms.corrections.values import SPELLINGS, misplaced_trust
from nearbayes.core.sms.inputs import SMS
from nearbayes.files.reading.options import ReadOptions, TableError, plain_label
from nearbayes.files.results import unguarded
from nearbayes.files.table import Table, open_table

MOST_ROWS = 200_000
_KINDS: tuple[CorrectionKind, ...] = get_args(CorrectionKind)
_READING = ReadOptions(SMS, labelled=True, also=_KINDS[1:], instead=_KINDS[1:])
_MEANINGS = _READING.meanings
_NO_OPTIONS = (
    ". Those options don't apply to corrections: save them as CSV or JSON Lines in UTF-8, "
    f"with the column label and one or more of {', '.join(_KINDS)}"
)


def read_corrections(path: Path) -> Corrections:
    """One bad row refuses the table: a table with a row left out could trust what it shouldn't."""
    try:
        with open_table(path, _READING) as table:
            rows = list(islice(_rows(table), MOST_ROWS + 1))
            if len(rows) > MOST_ROWS:
                raise TableError(f"it has more than {MOST_ROWS:,} rows, which is the limit")
            if problem := misplaced_trust(rows):
                raise TableError(problem)
    except OSError as error:
        raise TableError(f"{path} can't be read: {error.strerror}") from None
    except TableError as error:
        raise TableError(f"{error}{_NO_OPTIONS if ' --' in str(error) else ''}") from None
    return Corrections(rows)


def _rows(table: Table) -> Iterator[Row]:
    for chunk in table:
        if problem := next(chunk.problems(), ""):
            raise TableError(problem)
        columns = {field: chunk.texts[at] for field, at in table.columns.items()}
        meanings = {cell: _MEANINGS.get(plain_label(cell)) for cell in set(columns["label"])}
        for place, number in enumerate(chunk.numbers):
            cells = {kind: columns[kind][place] for kind in _KINDS if kind in columns}
            try:
                yield _row(meanings[columns["label"][place]], cells, number)
            except ValueError as error:
                raise TableError(f"row {number}: {error}") from None


def _row(label: str | None, cells: dict[CorrectionKind, str], number: int) -> Row:
    if not label:
        raise ValueError(f"Its label must be one of {', '.join(SMS.meanings)}")
    filled = [kind for kind, cell in cells.items() if cell.strip()]
    # Beside a text or a host, the other columns are only notes, as in an export of an inbox.
    kinds = [kind for kind in filled if kind in ("text", "host")] or filled
    if len(kinds) != 1:
        raise ValueError(f"It needs exactly one of {', '.join(_KINDS)}")
    [kind] = kinds
    value = SPELLINGS[kind](unguarded(cells[kind]))
    return Row(kind, label, value, number, blocks=label in SMS.positive_meanings)
