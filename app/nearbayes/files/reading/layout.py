"""Finding, in a table's first rows, its header and where its data starts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from nearbayes.core.column_names import plain_name
from nearbayes.files.reading.columns import MAX_COLUMNS, find_columns, named_columns
from nearbayes.files.reading.options import ReadOptions, TableError, plain_label

Head = list[list[str]]
_HEAD_ROWS = 100
_NUMBERS = re.compile(r"\W*\d[\W\dTZ]*")  # It is an id, a date or a phone number.
_ONE_SHORT_WORD = re.compile(r"\s*\S{0,12}\s*")


@dataclass(frozen=True)
class Layout:
    header: list[str]
    columns: dict[str, int]
    """Each field's place in a row."""
    start: int = 0
    """How many rows come before the data."""
    headed: bool = False
    """Whether the last of those is the header. If not, the names are ours."""
    width: int | None = None
    """How many cells a row must have, where a lost or added one would shift the others."""
    runs_on: bool = False
    """Whether cells past the last column are the rest of a text that wasn't quoted."""


def head_of(rows: Iterable[list[str]]) -> Head:
    """The first rows, cut just past the limit of columns, so that judging them is quick."""
    return [row[: MAX_COLUMNS + 1] for row in islice(rows, _HEAD_ROWS)]


def filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def most(checks: Iterable[object]) -> bool:
    """Whether at least half hold, so that a few bad rows don't hide a table's shape."""
    results = list(map(bool, checks))
    return 2 * sum(results) >= len(results)


def header_row(head: Head, reading: ReadOptions) -> int | None:
    """The place of the fullest row that names an input, and can't be mistaken for data."""
    rows = {at: row for at, row in enumerate(head) if filled(row)}
    if reading.header is not None:
        return reading.header - 1 if reading.header - 1 in rows else None
    ranks = {}
    for at, row in rows.items():
        named = named_columns(row, reading)
        inputs = [named[field][0] for field in reading.inputs if field in named]
        if not inputs or (len(named) < 3 and _could_be_data(row, inputs[0], head)):
            continue
        below = [other for other in head[at + 1 :] if filled(other)]
        if at == min(rows) or (below and most(len(other) >= filled(row) for other in below)):
            ranks[at] = (filled(row), len(named))
    return max(ranks, key=ranks.__getitem__, default=None)


def _could_be_data(row: list[str], column: int, head: Head) -> bool:
    """A row of an export may say "SMS" too: beside a number, or in a column of such words."""
    if any(map(_NUMBERS.fullmatch, row)):
        return True
    cells = [other[column] for other in head if other != row and len(other) > column]
    is_a_type = len(row) > 1 and (plain_name(row[column]) == "sms" or row[column] in cells)
    return is_a_type and all(map(_ONE_SHORT_WORD.fullmatch, cells))


def published_layout(head: Head, reading: ReadOptions) -> Layout | None:
    """UCI's files have no header and Kaggle's has no names, but their labels give them away."""
    if reading.header or not reading.columns.keys().isdisjoint(reading.model.fields):
        return None
    if reading.model.takes_text:
        header, labels = ["label", "text"], reading.meanings.keys() - {"yes", "no"}
    else:
        # Not 0 or 1, which a last column of mitoses would pass for.
        header, labels = ["id", *reading.model.fields, "label"], {"2", "4", "benign", "malignant"}

    def fits(row: list[str]) -> bool:
        spare = _has_third_cell(row) if reading.model.takes_text else filled(row[len(header) :])
        label = row[header.index("label")] if len(row) >= len(header) else ""
        return plain_label(label) in labels and not spare

    start = next((at for at, row in enumerate(head) if filled(row[1:]) or fits(row)), None)
    if start is None or not most(fits(row) for row in head if filled(row)):
        return None
    if re.fullmatch(r"v1v2(unnamed\d)*", "".join(map(plain_name, head[start]))):
        header = head[start][:2]
        reading = replace(reading, columns={"label": "1", "text": "2", **reading.columns})
        return Layout(header, find_columns(header, reading), start + 1, headed=True)
    if reading.header == 0 or (fits(head[start]) and header_row([head[start]], reading) is None):
        return Layout(header, find_columns(header, reading), start)
    return None


def _has_third_cell(row: list[str]) -> bool:
    """Not counting one that starts with a space, as the rest of a sentence does."""
    return len(row) > 2 and bool(row[2][:1].strip())


def find_layout(head: Head, reading: ReadOptions) -> Layout:
    layout = _find_header(head, reading)
    rows = [row for row in head[layout.start :] if filled(row)]
    # Some programs end the header, or else every row, with a spare separator.
    widths = Counter(map(len, [layout.header, *rows]))
    in_use = [*layout.columns.values(), *(at for at, n in enumerate(layout.header) if n.strip())]
    usual = max((width for width in widths if width > max(in_use)), key=widths.__getitem__)
    text_ends_pair = layout.columns.get("text") == 1 and len(layout.header) == 2
    runs_on = text_ends_pair and most(not _has_third_cell(row) for row in rows)
    return replace(layout, width=usual, runs_on=runs_on)


def _find_header(head: Head, reading: ReadOptions) -> Layout:
    if not any(map(filled, head)):
        raise TableError("it is empty")
    if layout := published_layout(head, reading):
        return layout
    at = header_row(head, reading)
    if at is None:
        return _without_header(head, reading)
    columns = find_columns(head[at], reading)
    if reading.header is None:
        _refuse_data_above(head, at, [columns[f] for f in reading.inputs if f in columns])
    return Layout(head[at], columns, at + 1, headed=True)


def _without_header(head: Head, reading: ReadOptions) -> Layout:
    """One column of messages, or columns that the user has numbered. All else is refused."""
    if reading.header:
        raise TableError(f"there is no header in row {reading.header}")
    fullest = max(map(filled, head))
    at = next(at for at, row in enumerate(head) if 2 * filled(row) > fullest)  # below any title
    if fullest == 1 == len(head[at]) and reading.model.takes_text and not reading.columns:
        return Layout(["text"], find_columns(["text"], reading))
    if reading.columns and all(name.isdecimal() for name in reading.columns.values() if name):
        width = Counter(len(row) for row in head[at:] if filled(row)).most_common(1)[0][0]
        header = [f"column_{number}" for number in range(1, width + 1)]
        return Layout(header, find_columns(header, reading))
    find_columns(head[at], reading)  # which says what is missing, unless the row does name it
    option = "text=NUMBER" if reading.model.takes_text else "scores=NUMBER,NUMBER,..."
    raise TableError(
        f"row {at + 1} could be the header, or data. Pass --header {at + 1} if it is the header, "
        f"or else count the columns from 1 and pass --column {option}"
    )


def _refuse_data_above(head: Head, at: int, inputs: list[int]) -> None:
    """Only titles are skipped unasked, and details such as "Sent by,Ann" above an empty row."""
    for number, row in enumerate(head[:at], 1):
        set_apart = not all(map(filled, head[number:at]))
        is_title = filled(head[at]) > 1 and filled(row) <= (2 if set_apart else 1)
        if not is_title and most(filled(row[column : column + 1]) for column in inputs):
            raise TableError(
                f"row {at + 1} looks like the header, but row {number} above it could be data. "
                f"Pass --header {at + 1} to skip the rows above it, or name another row; "
                "--header 0 if there is no header"
            )
