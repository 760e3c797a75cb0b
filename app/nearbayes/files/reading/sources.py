"""Opening a file of any kind as rows of cells."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice, repeat
from math import inf
from pathlib import Path
from typing import IO, Any, TextIO

from pydantic_core import from_json, to_json

from nearbayes.files.reading.columns import find_columns, named_columns
from nearbayes.files.reading.delimited import find_dialect
from nearbayes.files.reading.encoding import encoding_of
from nearbayes.files.reading.layout import (
    Head,
    Layout,
    filled,
    find_layout,
    head_of,
    header_row,
    published_layout,
)
from nearbayes.files.reading.options import ReadOptions, TableError
from nearbayes.files.reading.records import BadRow, records

STANDARD_INPUT = Path("-")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAX_KEYS = 1000
_JSON_LINE = re.compile(r'\s*\{\s*"')
# A gateway that cuts a text by UTF-16 units can leave one of a pair, which the parser refuses.
_HALF_AN_EMOJI = re.compile(
    r"(?P<whole>\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][\da-f]{2}", re.IGNORECASE
)
_OTHER_FORMATS = {
    "a JSON document": r'\[\s*(\{\s*)?"|\[\s*\[\s*["\d]|\{\s*\n\s*"|\{\s*"\w+":\s*\[\n',
    "XML or HTML": r"<\?xml|<!doctype|<html",
    "a PDF or RTF document": r"%PDF-|\{\\rtf",
    "in the ARFF or KEEL format": r"(%.*\n\s*)*@relation\s",
    "in the LIBSVM format": r"[-+\d.]+( +\d+:[-+\d.e]+){3,} *\n",
    "in fastText's format": r"__label__\S+ ",
    "the output of `adb shell content query`": r"Row: \d+ \w+=",
}


@dataclass(frozen=True)
class Source:
    layout: Layout
    rows: Iterator[list[Any]]
    """From the top of the file. Any may be a BadRow."""
    share_read: Callable[[int], float]
    """How far through the file a row is, from 0 to 1."""
    separator: str | None = None
    """Only for delimited text."""
    typed: bool = False
    """Whether cells may be other than strings."""
    exact: bool = False
    """Whether a row is data even if its cells are empty."""


def text_of(cell: Any) -> str:
    if isinstance(cell, bool | list | dict):
        return to_json(cell).decode()
    return "" if cell is None else str(cell)


@contextmanager
def open_source(path: Path, reading: ReadOptions) -> Iterator[Source]:
    if path == STANDARD_INPUT and sys.stdin is None:
        raise TableError("it is closed")
    with ExitStack() as stack:
        file: IO[bytes] = (
            sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        )
        if not file.seekable() or file.tell():  # a file's shape is judged before it is read
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        if file.read(4) in _WORKBOOKS:
            yield _workbook(file, size, reading)
            return
        encoding = encoding_of(file, reading.encoding)
        text = stack.enter_context(io.TextIOWrapper(file, encoding, newline=""))
        yield _text(text, path.suffix.lower(), reading, lambda _: file.tell() / (size or 1))


def _lines(text: TextIO) -> Iterator[str]:
    text.seek(0)
    return map(str.removeprefix, text, repeat("\ufeff"))  # files joined end to end have one each


def _text(text: TextIO, suffix: str, reading: ReadOptions, share: Callable[[int], float]) -> Source:
    opening = "\n".join(islice(filter(None, map(str.strip, _lines(text))), 1000)) + "\n"
    if opening.isspace():
        raise TableError("it is empty")
    if not reading.lines:
        for name, pattern in _OTHER_FORMATS.items():
            if re.match(pattern, opening, re.IGNORECASE):
                raise TableError(f"it is {name}. Save it as CSV with a header, or as JSON Lines")
        if suffix in (".jsonl", ".ndjson") or _JSON_LINE.match(opening):
            return _json_lines(text, reading, share)
        promised = suffix in (".csv", ".tsv") or bool(reading.header)
        if dialect := find_dialect(lambda: _lines(text), reading, promised):
            head = head_of(records(_lines(text), dialect, reading.multiline))
            layout = find_layout(head, reading)
            rows = records(_lines(text), dialect, reading.multiline)
            return Source(layout, rows, share, dialect.separator)
    rows = ([line.rstrip("\r\n")] for line in _lines(text))
    return Source(Layout(["text"], find_columns(["text"], reading)), rows, share)


def _json_lines(text: TextIO, reading: ReadOptions, share: Callable[[int], float]) -> Source:
    keys: dict[str, Any] = {}
    for line in _lines(text):
        keys |= _json_object(line) or {}
        if len(keys) > _MAX_KEYS:
            raise TableError(f"its lines have more than {_MAX_KEYS:,} different keys")
    if not keys:
        raise TableError("none of its lines is a JSON object with keys")

    def row(line: str) -> list[Any]:
        if (fields := _json_object(line)) is not None:
            return list(map(fields.get, keys))
        return BadRow([], "The line isn't a JSON object") if line.strip() else []

    layout = Layout(list(keys), find_columns(list(keys), reading))
    return Source(layout, map(row, _lines(text)), share, typed=True, exact=True)


def _json_object(line: str) -> dict[str, Any] | None:
    if "\\ud" in line or "\\uD" in line:
        line = _HALF_AN_EMOJI.sub(lambda escape: escape["whole"] or r"\ufffd", line)
    try:
        value = from_json(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _workbook(file: IO[bytes], size: int, reading: ReadOptions) -> Source:
    from nearbayes.files.reading.workbooks import sheets_of  # slow to import

    sheets = sheets_of(file)
    if reading.sheet not in (None, *sheets):
        raise TableError(f"its sheets are {', '.join(sheets)}, not {reading.sheet}")
    names = [reading.sheet] if reading.sheet else [n for n in sheets if sheets[n].visible]
    heads = {n: head_of(list(map(text_of, row)) for row in sheets[n].rows(size)) for n in names}
    for head in heads.values():
        width = max(map(len, head), default=0)
        head[:] = [row + [""] * (width - len(row)) for row in head]
    ranks = {name: _sheet_rank(head, reading) for name, head in heads.items()}
    best = [name for name in names if ranks[name] == max(ranks.values())]
    if not any(ranks.values()):
        raise TableError("it is empty")
    if len(best) > 1:
        raise TableError(
            f"the table could be on any of the sheets {', '.join(best)}. "
            f"Choose one, as in --sheet {best[0]!r}"
        )
    sheet = sheets[best[0]]
    layout = replace(find_layout(heads[best[0]], reading), width=None, runs_on=False)
    return Source(layout, sheet.rows(size), lambda row: row / (sheet.height or inf), typed=True)


def _sheet_rank(head: Head, reading: ReadOptions) -> int:
    """2 for a sheet with the model's columns, 1 for any other with cells, 0 for an empty one."""
    at = header_row(head, reading)
    # A sheet of notes may name a score or two, but not side by side.
    named = at is not None and (
        reading.model.takes_text or len(named_columns(head[at], reading)) > 4
    )
    return 2 if named or published_layout(head, reading) else any(map(filled, head))
