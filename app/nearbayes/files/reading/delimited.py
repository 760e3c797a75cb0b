"""Text with separators: which separator, and whether it is a table at all."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from nearbayes.files.reading.layout import Head, filled, head_of, header_row, most, published_layout
from nearbayes.files.reading.options import ReadOptions
from nearbayes.files.reading.records import Dialect, records

_NO_SEPARATOR = "\x1f"  # a character that text doesn't hold
# A cell with its inner quotes doubled, or the last line of one that spans several.
_QUOTED_IN_TSV = re.compile(r'((^|\t)"[^"\t]*(""[^"\t]*)+|^[^"\t]+)"([\t\r\n]|$)')
# A doubled quote, or a line that is quoted for the sake of its comma.
_QUOTED_IN_CSV = re.compile(r'""|^"[^",]*,[^"]*"\s*$')
Lines = Callable[[], Iterable[str]]  # from the top, each time


def find_dialect(lines: Lines, reading: ReadOptions, promised: bool) -> Dialect | None:
    """None for a message a line. A table is `promised` by the file's name or by an option."""
    separators = "\t,;|" if reading.model.takes_text else "\t,;| "
    multiline = reading.multiline is not False
    heads = {s: head_of(records(lines(), Dialect(s, s == " "), multiline)) for s in separators}
    separator = max(heads, key=lambda each: _evidence(heads[each], reading))
    head = heads[separator]
    at = header_row(head, reading)
    if reading.model.takes_text and not _has_columns(head, reading, promised):
        if not promised and (at is None or len(head[at]) > 1 or any(map(filled, head[:at]))):
            return None
        # In one column, only the file's other quotes can tell a long message from two stray quotes.
        written_as_csv = any(map(_QUOTED_IN_CSV.search, lines()))
        return Dialect(_NO_SEPARATOR, trusted_lines=20 if written_as_csv else 1)
    first = head[at] if at is not None else next((row for row in head if filled(row) > 1), [])
    spaced = len(first) > 1 and all(cell[:1] in ("", " ") for cell in first[1:])
    dialect = Dialect(separator, spaced or separator == " ")
    return replace(dialect, quoted=separator != "\t" or _is_quoted(lines, dialect))


def _evidence(head: Head, reading: ReadOptions) -> tuple[bool, bool, int]:
    """The best separator gives a known layout, or else a header, or else rows of one width."""
    at = header_row(head, reading)
    widths = Counter(len(row) for row in head if len(row) > 1)
    return (
        published_layout(head, reading) is not None,
        at is not None and len(head[at]) > 1,
        max(widths.values(), default=0),
    )


def _has_columns(head: Head, reading: ReadOptions, promised: bool) -> bool:
    if published_layout(head, reading):
        return True
    at = header_row(head, reading)
    rows = [row for row in head[at:] if row]
    if at is not None:
        return len(head[at]) > 1 and (promised or most(len(row) > 1 for row in rows[1:]))
    if promised or "text" in reading.columns:
        return not most(len(row) == 1 for row in rows)
    # Sentences have commas too, but with a space after them.
    return len(rows) > 1 and not most(len(row) == 1 or row[1][:1] == " " for row in rows)


def _is_quoted(lines: Lines, dialect: Dialect) -> bool:
    """Spreadsheets quote the cells of TSV, but most programs leave quotes as they are."""
    try:
        deque(dialect.reader(lines()), maxlen=0)
    except csv.Error:
        return any(_QUOTED_IN_TSV.search(line) for line in lines() if '"' in line)
    return True
