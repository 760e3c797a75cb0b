"""Finding, in a table's first rows, its header and where its data starts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes.files.reading.columns import MAX_COLUMNS, find_columns
from nearbayes.files.reading.names import label_meanings, named_columns, plain_label, plain_name
from nearbayes.files.reading.options import ReadOptions, TableError

Head = list[list[str]]
HEAD_ROWS = 100


@dataclass(frozen=True)
class Layout:
    header: list[str]
    columns: dict[str, int]
    """Each field's place in a row."""
    start: int = 0
    """How many rows come before the data."""
    headed: bool = False
    """Whether the last of those is the header. If not, the names are ours."""
    cells: int | None = None
    """How many a row must have, where a lost or added one would shift the others."""
    runs_on: bool = False
    """Whether cells past the last column are the rest of a text that wasn't quoted."""


def head_of(rows: Iterable[list[str]]) -> Head:
    """The first rows, cut just past the limit of columns, so that judging them is quick."""
    return [row[: MAX_COLUMNS + 1] for row in islice(rows, HEAD_ROWS)]


def filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def most(checks: Iterable[object]) -> bool:
    """Whether at least half hold, so that a few bad rows don't hide a table's shape."""
    results = list(map(bool, checks))
    return 2 * sum(results) >= len(results)


def header_row(head: Head, reading: ReadOptions) -> int | None:
    """The first of the rows that name the most fields, one of them an input."""
    rows = {at: row for at, row in enumerate(head) if filled(row)}
    if reading.header is not None:
        return reading.header - 1 if reading.header - 1 in rows else None
    widths = [_width(row) for row in rows.values()]
    ranks = {}
    for at, row in rows.items():
        named = named_columns(row, reading)
        inputs = [
            named[field][0] for field in (*reading.model.fields, *reading.instead) if field in named
        ]
        if inputs and (at == min(rows) or _heads(row, head[at + 1 :], inputs[0])):
            spans_the_table = most(_width(row) >= width for width in widths)
            ranks[at] = (spans_the_table, len(named), filled(row) > 1)
    return max(ranks, key=ranks.__getitem__, default=None)


def _width(row: list[str]) -> int:
    return max(number for number, cell in enumerate(row, 1) if cell.strip())


def _heads(row: list[str], below: Head, column: int) -> bool:
    """Whether a row that says "text" or "SMS" in `column` is a header, and not data."""
    data = [other for other in below if filled(other) and other != row]
    if not data or any(other[column : column + 1] == [row[column]] for other in data):
        return False
    return len(row) == 1 or most(len(other) == len(row) for other in data)


def published_layout(head: Head, reading: ReadOptions) -> Layout | None:
    """UCI's files have no header and Kaggle's has no names, but their labels give them away."""
    if reading.header or not reading.columns.keys().isdisjoint(reading.model.fields):
        return None
    if not reading.model.takes_text:
        layouts = [["id", *SCORE_NAMES, "label"]]
        # Not 0 or 1, which a last column of mitoses would pass for.
        labels = {"2", "4", "benign", "malignant"}
    else:
        layouts = [["label", "text"], ["text", "label"]]
        labels = {*label_meanings(reading.model), *map(plain_label, reading.labels)} - {"yes", "no"}

    def fits(row: list[str], header: list[str]) -> bool:
        spare = _has_third_cell(row) if header[-1] == "text" else filled(row[len(header) :])
        at = header.index("label")
        return len(row) >= len(header) and not spare and plain_label(row[at]) in labels

    def is_title(row: list[str], header: list[str]) -> bool:
        could_be_data = header[0] == "text" or plain_label("".join(row[:1])) in labels
        return not filled(row) or not (could_be_data or filled(row[1:]))

    for header in layouts:
        start = next((at for at, row in enumerate(head) if not is_title(row, header)), 0)
        layout = Layout(header, {field: at for at, field in enumerate(header)}, start)
        if not head or not most(fits(row, header) for row in head if filled(row)):
            continue
        first = head[start]
        if re.fullmatch(r"v1v2(unnamed\d)*", "".join(map(plain_name, first))):
            return replace(layout, header=first[:2], start=start + 1, headed=True)
        if reading.header == 0 or (fits(first, header) and header_row([first], reading) is None):
            return layout
    return None


def _has_third_cell(row: list[str]) -> bool:
    """Not counting one that starts with a space, as the rest of a sentence does."""
    return len(row) > 2 and bool(row[2][:1].strip())


def find_layout(head: Head, reading: ReadOptions) -> Layout:
    layout = _find_names(head, reading)
    rows = [row for row in head[layout.start :] if filled(row)]
    # Some programs end the header, or else every row, with a spare separator.
    widths = Counter(map(len, [layout.header, *rows]))
    needed = max(_width(layout.header), max(layout.columns.values()) + 1)
    usual = max((width for width in widths if width >= needed), key=widths.__getitem__)
    text_ends_pair = layout.columns.get("text") == 1 and len(layout.header) == 2
    runs_on = text_ends_pair and most(not _has_third_cell(row) for row in rows)
    return replace(layout, cells=usual, runs_on=runs_on)


def _find_names(head: Head, reading: ReadOptions) -> Layout:
    if not any(map(filled, head)):
        raise TableError("it is empty")
    if layout := published_layout(head, reading):
        return replace(layout, columns=find_columns(layout.header, reading, known=layout.columns))
    at = header_row(head, reading)
    if at is not None:
        columns = find_columns(head[at], reading, head[at + 1 :])
        if reading.header is None:
            _refuse_data_above(head, at, [columns[f] for f in reading.model.fields if f in columns])
        return Layout(head[at], columns, at + 1, headed=True)
    if reading.header:
        raise TableError(f"there is no header in row {reading.header}")
    widest = max(map(filled, head))
    at = next(at for at, row in enumerate(head) if filled(row) > min(widest // 2, widest - 1))
    if widest == 1 == len(head[at]) and reading.model.takes_text and not reading.columns:
        return Layout(["text"], find_columns(["text"], reading))
    if reading.columns and all(name.isdecimal() for name in reading.columns.values() if name):
        width = Counter(len(row) for row in head[at:] if filled(row)).most_common(1)[0][0]
        header = [f"column_{number}" for number in range(1, width + 1)]
        return Layout(header, find_columns(header, reading))
    return Layout(head[at], find_columns(head[at], reading, head[at + 1 :]), at + 1, headed=True)


def _refuse_data_above(head: Head, at: int, inputs: list[int]) -> None:
    """Only titles and details such as "Sent by,Ann" are skipped unasked."""
    header = head[at]
    all_names = not any(cell.strip().isdecimal() for cell in header)
    for number, row in enumerate(head[:at], 1):
        set_apart = all_names and not all(map(filled, head[number:at]))
        title = filled(header) > 1 and filled(row) <= (2 if set_apart else 1)
        if not title and most(filled(row[column : column + 1]) for column in inputs):
            raise TableError(
                f"row {at + 1} looks like the header, but row {number} above it could be data. "
                f"Pass --header {at + 1} to skip the rows above it, or name another row; "
                "--header 0 if there is no header"
            )
