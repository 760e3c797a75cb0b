"""Text with separators: which separator, whether it is a table at all, and its rows."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from nearbayes.files.reading.layout import Head, filled, header_row, most, published_layout
from nearbayes.files.reading.options import ReadOptions

HEAD_ROWS = 100
ONE_COLUMN = "\x1f"  # as a separator, one that text doesn't hold
Dialect = dict[str, Any]
Lines = Callable[[], Iterable[str]]  # from the top, each time

csv.field_size_limit(1 << 24)  # so that an overlong text is one bad row


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    """Rows of cells. A stray quote is text: it must not swallow the rows below it."""
    unread = iter(lines)
    current_row: list[str] = []  # its lines
    read_again: list[str] = []

    def noted_lines() -> Iterator[str]:
        for line in chain(read_again, unread):
            current_row.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(noted_lines(), strict=True, **dialect):
                current_row.clear()
                yield row
            return
        except csv.Error:
            # The line on which the quotes broke may begin a sound row, so it is read again.
            read_again = [current_row.pop()] if len(current_row) > 1 else []
            for line in current_row:
                yield line.rstrip("\r\n").split(dialect["delimiter"])
            current_row.clear()


def find_dialect(lines: Lines, reading: ReadOptions, tabular: bool) -> Dialect | None:
    """None for a message a line. `tabular` is whether the file's extension promises a table."""
    heads = {s: list(islice(records(lines(), {"delimiter": s}), HEAD_ROWS)) for s in "\t,;|"}
    separator = max(heads, key=lambda each: _evidence(heads[each], reading))
    head = heads[separator]
    at = header_row(head, reading)
    if reading.model.takes_text and not _is_table(head, at, reading, tabular):
        if not tabular and (at is None or len(head[at]) > 1 or any(map(filled, head[:at]))):
            return None
        separator = ONE_COLUMN
    spaced = at is not None and all(cell[:1] in ("", " ") for cell in head[at][1:])
    dialect = {"delimiter": separator, "skipinitialspace": spaced and len(head[at or 0]) > 1}
    if separator in ("\t", ONE_COLUMN) and not _is_quoted(lines(), dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def _evidence(head: Head, reading: ReadOptions) -> tuple[bool, bool, int]:
    published = published_layout(head, reading) is not None
    return published, _has_header(head, header_row(head, reading)), len(_regular_rows(head))


def _has_header(head: Head, at: int | None) -> bool:
    if at is None or len(head[at]) == 1:
        return False
    return most(len(row) > 1 for row in head[at + 1 :] if filled(row))


def _regular_rows(head: Head) -> Head:
    """The rows that have the commonest number of cells above one."""
    widths = Counter(len(row) for row in head if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=None)
    return [row for row in head if len(row) == width]


def _is_table(head: Head, at: int | None, reading: ReadOptions, tabular: bool) -> bool:
    if published_layout(head, reading) or _has_header(head, at):
        return True
    if at is not None and tabular and len(head[at]) > 1:
        return True
    regular = _regular_rows(head)
    if at is None and "text" in reading.columns:
        return bool(regular)
    if len(regular) < 2 or 2 * len(regular) <= sum(map(bool, head)):
        return False
    # Sentences may have a comma each too, but with a space after it.
    return (tabular and at is None) or not any(cell[:1] == " " for cell in regular[0][1:])


def _is_quoted(lines: Iterable[str], dialect: Dialect) -> bool:
    """Spreadsheets quote the cells of such files, but most programs leave quotes as they are."""
    try:
        cells = chain.from_iterable(csv.reader(lines, strict=True, **dialect))
        return not any("\t" in cell and "\n" in cell for cell in cells)
    except csv.Error:
        return False
