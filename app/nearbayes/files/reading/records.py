"""Lines of separated text as rows of cells. No quote may swallow a row or garble a cell."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from nearbayes.files.reading.options import TableError

_MANY_CELLS = 8  # more than a sentence has commas
_MOST_LINES = 20  # of one message, that look like rows
_COMMA_BETWEEN_CELLS = r",(?! )(?!(?<=\d,)\d{3}[ .])"  # not as in "Hi, Ann" or "1,000"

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

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            strict=True,
        )


def records(lines: Iterable[str], dialect: Dialect, multiline: bool | None) -> Iterator[list[str]]:
    """`multiline` is as in ReadOptions."""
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
                if len(taken) > 1 and not multiline:
                    _refuse_swallowed_rows(row, taken, dialect)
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


def _line_alone(number: int, line: str, dialect: Dialect) -> list[str]:
    try:
        return next(dialect.reader([line]))
    except csv.Error:
        cells = line.rstrip("\r\n").split(dialect.separator)
    if '""' not in line and not any(cell.rstrip().endswith('"') for cell in cells):
        return cells  # no cell was meant to be quoted, so the quote is text
    return _stray_quote(number, cells)


def _stray_quote(number: int, cells: list[str]) -> BadRow:
    problem = f'Line {number} has a stray quote. Quote the whole cell, and write " inside it as ""'
    return BadRow(cells, problem)


def _refuse_swallowed_rows(row: list[str], taken: list[tuple[int, str]], dialect: Dialect) -> None:
    """Two stray quotes are valid CSV, but the lines between them look like rows."""
    prose = dialect.separator == "," and not dialect.spaced and len(row) < _MANY_CELLS
    separator = _COMMA_BETWEEN_CELLS if prose else re.escape(dialect.separator)
    lines = [re.split(separator, line) for _, line in taken if line.strip()]
    wide = [cells for cells in lines if len(cells) >= len(row)]
    alike = wide if len(row) > 1 else []
    if len(row) == 2:  # one separator says little, so the cell beside the message must match too
        at = -1 if "\n" in row[0] or "\r" in row[0] else 0
        alike = [each for each in wide if each[-1].strip() and _kind(each[at]) == _kind(row[at])]
    # One line of a true message may look like a row, for the cells beside the message.
    enough = len(lines) / 2 + 1 if prose or len(row) == 2 else 2
    if len(alike) >= max(enough, 2) or len(wide) > _MOST_LINES:
        raise TableError(
            f"lines {taken[0][0]} to {taken[-1][0]} are inside one pair of quotes, but look like "
            "rows. Pass --no-multiline if each line is a row, or --multiline if they are one"
        )


def _kind(cell: str) -> tuple[bool, bool, bool]:
    return any(map(str.isalpha, cell)), any(map(str.isdigit, cell)), " " in cell.strip()
