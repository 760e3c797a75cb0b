"""Opening a file of any kind as rows of cells."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

import chardet
from pydantic_core import from_json, to_json
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from nearbayes.files.reading.delimited import HEAD_ROWS, find_dialect, records
from nearbayes.files.reading.layout import (
    Head,
    Layout,
    filled,
    find_columns,
    find_layout,
    header_row,
    published_layout,
)
from nearbayes.files.reading.names import named_columns
from nearbayes.files.reading.options import ReadOptions, TableError

STANDARD_INPUT = Path("-")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BLOCK = 1 << 20
_MAX_KEYS = 1000
_JSON_LINE = re.compile(r'\s*\{\s*"')
_DOCUMENT = re.compile(r'\s*(\[\s*(\{\s*)?"|\{\s*\n\s*"|<\?xml|<!doctype|<html)', re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    layout: Layout
    rows: Iterator[list[Any] | str]
    """From the top of the file. In place of a row that can't be read, the reason."""
    share_read: Callable[[int], float]
    """How far through the file a row is, from 0 to 1."""
    separator: str | None = None
    """Only for delimited text, whose cells are all strings."""
    exact: bool = False
    """Whether a row is data even if its cells are empty."""


def text_of(cell: Any) -> str:
    if isinstance(cell, bool | list | dict):
        return to_json(cell).decode()
    return "" if cell is None else str(cell)


@contextmanager
def open_source(path: Path, reading: ReadOptions) -> Iterator[Source]:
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
            yield _workbook(file, reading)
            return
        encoding = reading.encoding or _encoding(file)
        text = stack.enter_context(io.TextIOWrapper(file, encoding, newline=""))
        try:
            yield _text(text, path.suffix.lower(), reading, lambda _: file.tell() / (size or 1))
        except UnicodeError:
            raise TableError(f"it isn't all {encoding}. Name its --encoding") from None


def _encoding(file: IO[bytes]) -> str:
    """ASCII says nothing of the encoding, so the first block with anything else is judged."""
    file.seek(0)
    block = file.read(_BLOCK)
    while block.isascii() and (following := file.read(_BLOCK)):
        block = following
    block += file.readline(_BLOCK)
    encoding = chardet.detect(block, include_encodings=_ENCODINGS, max_bytes=2 * _BLOCK)["encoding"]
    if encoding is None:
        raise TableError("it is neither text nor a workbook. If it is text, name its --encoding")
    return encoding


def _lines(text: TextIO) -> Iterator[str]:
    text.seek(0)
    for line in text:
        yield line.removeprefix("\ufeff")  # files joined end to end have one each


def _text(text: TextIO, suffix: str, reading: ReadOptions, share: Callable[[int], float]) -> Source:
    opening = "".join(islice(filter(str.strip, _lines(text)), 3))
    if not opening:
        raise TableError("it is empty")
    if not reading.lines:
        if _DOCUMENT.match(opening):
            raise TableError("it is a JSON, XML or HTML document. Save it as CSV or JSON Lines")
        if suffix in (".jsonl", ".ndjson") or _JSON_LINE.match(opening):
            return _json_lines(text, reading, share)
        if dialect := find_dialect(lambda: _lines(text), reading, suffix in (".csv", ".tsv")):
            layout = find_layout(list(islice(records(_lines(text), dialect), HEAD_ROWS)), reading)
            return Source(layout, records(_lines(text), dialect), share, dialect["delimiter"])
    rows = ([line.rstrip("\r\n")] if line.strip() else [] for line in _lines(text))
    return Source(Layout(["text"], find_columns(["text"], reading)), rows, share)


def _json_lines(text: TextIO, reading: ReadOptions, share: Callable[[int], float]) -> Source:
    keys: dict[str, Any] = {}
    for line in _lines(text):
        keys |= _json_object(line) or {}
        if len(keys) > _MAX_KEYS:
            raise TableError(f"its lines have more than {_MAX_KEYS:,} different keys")
    if not keys:
        raise TableError("none of its lines is a JSON object with keys")

    def row(line: str) -> list[Any] | str:
        if (fields := _json_object(line)) is not None:
            return list(map(fields.get, keys))
        return "The line isn't a JSON object" if line.strip() else []

    layout = Layout(list(keys), find_columns(list(keys), reading))
    return Source(layout, map(row, _lines(text)), share, exact=True)


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        value = from_json(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _workbook(file: IO[bytes], reading: ReadOptions) -> Source:
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        if reading.sheet not in (None, *book.sheet_names):
            raise TableError(f"its sheets are {', '.join(book.sheet_names)}, not {reading.sheet}")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [reading.sheet] if reading.sheet else visible
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise TableError(f"it isn't a workbook that can be read ({error})") from None

    def rows(name: str) -> Iterator[list[Any]]:
        if sheets[name].height:
            for row in sheets[name].iter_rows(preserve_errors=True):
                yield list(map(_value, row))

    heads = {n: [list(map(text_of, row)) for row in islice(rows(n), HEAD_ROWS)] for n in names}
    ranks = {name: _sheet_rank(head, reading) for name, head in heads.items()}
    best = [name for name in names if ranks[name] == max(ranks.values())]
    if not any(ranks.values()):
        raise TableError("it is empty")
    if len(best) > 1:
        raise TableError(
            f"the table could be on any of the sheets {', '.join(best)}. "
            f"Choose one, as in --sheet {best[0]!r}"
        )
    height = sheets[best[0]].total_height + 1
    return Source(find_layout(heads[best[0]], reading), rows(best[0]), lambda row: row / height)


def _value(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _sheet_rank(head: Head, reading: ReadOptions) -> int:
    """2 for a sheet with the model's columns, 1 for any other with cells, 0 for an empty one."""
    at = header_row(head, reading)
    # A sheet of notes may name a score or two, but not side by side.
    named = at is not None and (
        reading.model.takes_text or len(named_columns(head[at], reading)) > 4
    )
    return 2 if named or published_layout(head, reading) else any(map(filled, head))
