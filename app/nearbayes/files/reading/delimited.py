"""Text with separators: which separator, and whether it is a table at all."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from nearbayes.files.reading.layout import Head, filled, head_of, header_row, most, published_layout
from nearbayes.files.reading.options import ReadOptions
from nearbayes.files.reading.records import Dialect, records

ONE_COLUMN = "\x1f"  # as a separator, one that text doesn't hold
# A cell with its inner quotes doubled, or the last line of one that spans several.
_QUOTED_CELL = re.compile(r'((^|\t)"[^"\t]*(""[^"\t]*)+|^[^"\t]+)"([\t\r\n]|$)')
Lines = Callable[[], Iterable[str]]  # from the top, each time


def find_dialect(lines: Lines, reading: ReadOptions, tabular: bool) -> Dialect | None:
    """None for a message a line. `tabular` is whether the user has promised a table."""
    separators = "\t,;|" if reading.model.takes_text else "\t,;| "
    multiline = reading.multiline is not False
    heads = {s: head_of(records(lines(), Dialect(s, s == " "), multiline)) for s in separators}
    separator = max(heads, key=lambda each: _evidence(heads[each], reading))
    head = heads[separator]
    at = header_row(head, reading)
    if reading.model.takes_text and not _is_table(head, at, reading, tabular):
        if not tabular and (at is None or len(head[at]) > 1 or any(map(filled, head[:at]))):
            return None
        return Dialect(ONE_COLUMN)
    first = head[at] if at is not None else next((row for row in head if filled(row) > 1), [])
    spaced = len(first) > 1 and all(cell[:1] in ("", " ") for cell in first[1:])
    dialect = Dialect(separator, spaced or separator == " ")
    return replace(dialect, quoted=separator != "\t" or _is_quoted(lines, dialect))


def _evidence(head: Head, reading: ReadOptions) -> tuple[bool, bool, int]:
    published = published_layout(head, reading) is not None
    widths = Counter(len(row) for row in head if len(row) > 1)
    return published, _has_header(head, header_row(head, reading)), max(widths.values(), default=0)


def _has_header(head: Head, at: int | None) -> bool:
    if at is None or len(head[at]) == 1:
        return False
    return most(len(row) > 1 for row in head[at + 1 :] if filled(row))


def _is_table(head: Head, at: int | None, reading: ReadOptions, tabular: bool) -> bool:
    if published_layout(head, reading) or _has_header(head, at):
        return True
    if at is not None and tabular and len(head[at]) > 1:
        return True
    rows = [row for row in head if row]
    if at is None and (tabular or "text" in reading.columns):
        return not most(len(row) == 1 for row in rows)
    # Sentences have commas too, but with a space after them.
    return len(rows) > 1 and not most(len(row) == 1 or row[1][:1] == " " for row in rows)


def _is_quoted(lines: Lines, dialect: Dialect) -> bool:
    """Spreadsheets quote the cells of TSV, but most programs leave quotes as they are."""
    with suppress(csv.Error):
        cells = chain.from_iterable(dialect.reader(lines()))
        if not any("\t" in cell and "\n" in cell for cell in cells):
            return True
    return any(_QUOTED_CELL.search(line) for line in lines() if '"' in line)
