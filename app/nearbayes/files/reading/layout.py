"""Finding, in a table's first rows, where its data starts and which column is which."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from nearbayes.core.cancer.inputs import CANCER, OTHER_TABLE, OTHER_TABLE_FIELD, SCORE_NAMES
from nearbayes.files.reading.names import (
    OPTIONAL,
    label_meanings,
    named_columns,
    plain_label,
    plain_name,
)
from nearbayes.files.reading.options import ReadOptions, TableError

Head = list[list[str]]
_NAME = re.compile(r"\s*([^\W\d][\w.#()/-]{0,29}( [\w.#()/-]{1,20})?)?\s*")


@dataclass(frozen=True)
class Layout:
    header: list[str]
    columns: dict[str, int]
    """Each field's place in a row."""
    start: int = 0
    """How many rows come before the data."""
    headed: bool = False
    """Whether the last of those is the header. If not, the names are ours."""
    runs_on: bool = False
    """Whether cells past the last column are the rest of a text that wasn't quoted."""


def filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def most(checks: Iterable[object]) -> bool:
    """Whether at least half hold, so that a few bad rows don't hide a table's shape."""
    results = list(map(bool, checks))
    return 2 * sum(results) >= len(results)


def header_row(head: Head, reading: ReadOptions) -> int | None:
    """The first of the rows that name the most fields, one of them an input."""
    rows = {at: row for at, row in enumerate(head) if filled(row)}
    widths = [_width(row) for row in rows.values()]
    ranks = {}
    for at, row in rows.items():
        named = named_columns(row, reading)
        inputs = [named[field][0] for field in reading.model.fields if field in named]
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
    if not reading.columns.keys().isdisjoint(reading.model.fields):
        return None
    start = next((at for at, row in enumerate(head) if filled(row) > 1), 0)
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

    for header in layouts:
        layout = Layout(header, {field: at for at, field in enumerate(header)}, start)
        if not head or not most(fits(row, header) for row in head if filled(row)):
            continue
        first = head[start]
        if re.fullmatch(r"v1v2(unnamed\d)*", "".join(map(plain_name, first))):
            return replace(layout, header=first[:2], start=start + 1, headed=True)
        if fits(first, header) and header_row([first], reading) is None:
            return layout
    return None


def _has_third_cell(row: list[str]) -> bool:
    """Not counting one that starts with a space, as the rest of a sentence does."""
    return len(row) > 2 and bool(row[2][:1].strip())


def find_layout(head: Head, reading: ReadOptions) -> Layout:
    layout = _find_names(head, reading)
    if layout.columns.get("text") == 1 and len(layout.header) == 2:
        rows = filter(filled, head[layout.start :])
        return replace(layout, runs_on=most(not _has_third_cell(row) for row in rows))
    return layout


def _find_names(head: Head, reading: ReadOptions) -> Layout:
    if not any(map(filled, head)):
        raise TableError("it is empty")
    if layout := published_layout(head, reading):
        chosen = find_columns(layout.header, reading, layout.columns)
        return replace(layout, columns=chosen)
    at = header_row(head, reading)
    if at is None:
        widest = max(map(filled, head))
        at = next(at for at, row in enumerate(head) if filled(row) > min(widest // 2, widest - 1))
        if widest == 1 == len(head[at]) and reading.model.takes_text and not reading.columns:
            return Layout(["text"], find_columns(["text"], reading))
        if all(name.isdecimal() for name in reading.columns.values() if name) and reading.columns:
            header = [f"column_{number}" for number in range(1, len(head[at]) + 1)]
            return Layout(header, find_columns(header, reading), at)
    return Layout(head[at], find_columns(head[at], reading), at + 1, headed=True)


def find_columns(
    header: list[str], reading: ReadOptions, known: dict[str, int] | None = None
) -> dict[str, int]:
    """The place of each field that is needed, or an error with the option that settles it."""
    named = {field: [at] for field, at in (known or {}).items() if field not in reading.columns}
    named |= named_columns(header, reading)
    for field, name in reading.columns.items():
        if name.isdecimal():
            named[field] = [at for at in range(len(header)) if str(at + 1) == name]
        if name and not named.get(field):
            raise TableError(f"it has no column {name!r}. {_listing(header)}")
    taken = {named[field][0] for field in reading.columns if field in named}
    fields = [*reading.model.fields, *["label"] * reading.labelled, *["id"] * reading.grouped]
    columns = {}
    for field in fields:
        places = [at for at in named.get(field, []) if field in reading.columns or at not in taken]
        if len(places) > 1:
            which = " and ".join(f"{at + 1} ({header[at].strip()})" for at in places)
            raise TableError(
                f"columns {which} could each be the {field}. "
                f"Choose one, as in --column {field}={places[0] + 1}"
            )
        if places:
            columns[field] = places[0]
    if absent := [field for field in fields if field not in (*columns, *OPTIONAL)]:
        raise TableError(_advice(absent, header))
    if len(set(columns.values())) < len(columns):
        raise TableError("--column gives one column to two fields")
    return columns


def _advice(absent: list[str], header: list[str]) -> str:
    if sum(bool(OTHER_TABLE_FIELD.fullmatch(name.strip())) for name in header) > 2:
        return OTHER_TABLE
    if len(set(absent) & set(SCORE_NAMES)) > 4:
        names = [f"V{n}" if "V9" in header else str(n) for n in range(1, 10)]
        return (
            f"no header names the scores, and their order is never guessed. {_listing(header)} "
            f"Give the names or numbers of the columns for {', '.join(SCORE_NAMES)}, in that "
            f"order, as in --column scores={','.join(names)}"
        )
    options = " ".join(f"--column {field}=COLUMN" for field in absent)
    lines = ", or --lines if each line is one message" if "text" in absent else ""
    return (
        f"no column is named {' or '.join(absent)}. {_listing(header)} "
        f"Pass {options} with a name or number{lines}"
    )


def _listing(header: list[str]) -> str:
    # A first row that doesn't look like names may hold a message or scores.
    if all(_NAME.fullmatch(name) or named_columns([name], ReadOptions(CANCER)) for name in header):
        return f"Its columns are: {', '.join(name.strip() for name in header)}."
    return f"It has {len(header)} column{'s' * (len(header) != 1)}."
