"""Lines of separated text as rows of cells. No quote may swallow a row or garble a cell."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from nearbayes.files.reading.options import TableError

_COMMA_BETWEEN_CELLS = r",(?! |000\b)"  # not as in "Hi, Ann" or "1,000"
_SWALLOWED = (
    "lines {} to {} are inside one pair of quotes, but look like rows. "
    "Pass --no-multiline if each line is a row, or --multiline if they are one"
)

csv.field_size_limit(1 << 24)  # so that an overlong text is one bad row


class BadRow(list[Any]):
    """What could be read of a row, and why it can't be trusted."""

    def __init__(self, cells: Iterable[Any], problem: str) -> None:
        super().__init__(cells)
        self.problem = problem


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False
    """Whether spaces after a separator belong to it."""
    quoted: bool = True
    trusted_lines: int = 1
    """A quoted cell of up to this many lines is one text, even if they look like rows."""

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            strict=True,
        )


def records(lines: Iterable[str], dialect: Dialect, multiline: bool | None) -> Iterator[list[str]]:
    """`multiline` is as in ReadOptions. Where quotes don't pair up, each line is read alone."""
    numbered = enumerate(lines, 1)
    if multiline is False:
        yield from (_line_alone(number, line, dialect) for number, line in numbered)
        return
    taken: list[tuple[int, str]] = []  # the current row's lines
    again: list[tuple[int, str]] = []

    def noted_lines() -> Iterator[str]:
        for each in chain(again, numbered):
            taken.append(each)
            yield each[1]

    while True:
        try:
            for row in dialect.reader(noted_lines()):
                is_long = len(taken) > dialect.trusted_lines
                doubtful = is_long and not multiline and not _ends_unlike_its_breaks(taken)
                if doubtful and any(_holds_rows(row, at, dialect) for at in range(len(row))):
                    raise TableError(_SWALLOWED.format(taken[0][0], taken[-1][0]))
                taken.clear()
                yield row
            return
        except csv.Error:
            # The line on which the quotes broke may begin a sound row, so it is read again.
            rows = [_line_alone(number, line, dialect) for number, line in taken]
            if len(rows) > 1 and 0 < len(rows[1]) != len(rows[0]):  # one message, cut in two
                rows[0] = _stray_quote(taken[0][0], rows[0])
            again = [taken[-1]] if len(taken) > 1 else []
            yield from rows[: len(taken) - len(again)]
            taken.clear()


def _ends_unlike_its_breaks(lines: list[tuple[int, str]]) -> bool:
    """Spreadsheets end a row with CR LF, and break a cell with LF alone."""
    *breaks, end = (line.endswith("\r\n") for _, line in lines)
    return end and not any(breaks)


def _line_alone(number: int, line: str, dialect: Dialect) -> list[str]:
    try:
        return next(dialect.reader([line]))
    except csv.Error:
        cells = line.rstrip("\r\n").split(dialect.separator)
    quotes_at_edges = sum(cell.startswith('"') + cell.rstrip().endswith('"') for cell in cells)
    if quotes_at_edges <= 1 and '""' not in line:
        return cells  # no cell was meant to be quoted, so the quote is text
    return _stray_quote(number, cells)


def _stray_quote(number: int, cells: list[str]) -> BadRow:
    problem = f'Line {number} has a stray quote. Quote the whole cell, and write " inside it as ""'
    return BadRow(cells, problem)


def _holds_rows(row: list[str], at: int, dialect: Dialect) -> bool:
    """Two stray quotes are valid CSV, but nearly all the lines between them look like rows."""
    if "\n" not in row[at] and "\r" not in row[at]:
        return False
    prose = dialect.separator == "," and not dialect.spaced
    separator = _COMMA_BETWEEN_CELLS if prose else re.escape(dialect.separator)
    # The row as it would be without the quotes, and with a mere x in each other cell.
    unquoted = dialect.separator.join(["x"] * at + [row[at]] + ["x"] * (len(row) - at - 1))
    lines = [re.split(separator, line) for line in unquoted.splitlines() if line]
    if len(lines) < 2 or sum(len(cells) >= len(row) for cells in lines) <= 0.75 * len(lines):
        return False
    if len(row) == len(lines) == 2:  # one separator says little, so the other column must match
        other = 1 - at
        return _kind(lines[at][other]) == _kind(row[other])
    return True


def _kind(cell: str) -> tuple[bool, bool, bool]:
    return any(map(str.isalpha, cell)), any(map(str.isdigit, cell)), " " in cell.strip()
