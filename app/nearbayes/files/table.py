"""The one table reader: a file's data rows, a chunk at a time, as a model's inputs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from nearbayes.core.cancer.inputs import MISSING, SCORE_NAMES, OptionalScore, Score, Scores
from nearbayes.core.cells import BLANKS, sender_in
from nearbayes.core.column_names import plain, plain_name
from nearbayes.core.errors import InputError
from nearbayes.core.rules import Rule
from nearbayes.core.sms.inputs import SENDER, SMS, TEXT, Message
from nearbayes.files.reading.layout import Layout
from nearbayes.files.reading.options import ReadOptions, TableError
from nearbayes.files.reading.records import BadRow
from nearbayes.files.reading.sources import STANDARD_INPUT, Source, open_source, text_of

_CHUNK_ROWS, _CHUNK_CELLS = 2000, 1_000_000
_NUMBER = re.compile(r"\d+(\.\d*|,\d\d?)?(e[+-]?\d+)?")
_SCORE, _OPTIONAL_SCORE = Rule[int](Score), Rule[int | None](OptionalScore)
_INVALID = 255  # stands for a bad cell in an array of scores


@dataclass(frozen=True)
class Chunk:
    numbers: list[int]
    """Each row's number, as a spreadsheet would show it."""
    cells: list[Sequence[Any]]
    """By column, in the file's own types."""
    texts: Sequence[Sequence[str]]
    """The same, as strings."""
    typed: bool
    """Whether the file has types, or only strings."""
    errors: dict[int, str]
    """Why each bad row is bad, by its place in the chunk."""
    inputs: Any
    """The other rows, ready for a predictor's `score`."""

    def problems(self) -> Iterator[str]:
        return (f"row {self.numbers[row]}: {self.errors[row]}" for row in sorted(self.errors))


class Table:
    def __init__(self, source: Source, reading: ReadOptions) -> None:
        self.source, self._model = source, reading.model
        self.header, self.columns = source.layout.header, source.layout.columns
        self._first_input = next(self.columns[f] for f in reading.inputs if f in self.columns)
        self._needs_text = not reading.instead
        # In a table of corrections, a sender stands in place of a text and is no part of one.
        self._sender = None if "sender" in reading.instead else self.columns.get("sender")
        self._names = [plain_name(name) for name in self.header if name.strip()]
        # In one column, a message "Text" can't be told from a repeat of the header.
        self._may_repeat = source.layout.headed and len(self._names) > 1

    def __iter__(self) -> Iterator[Chunk]:
        numbered = islice(enumerate(self.source.rows, 1), self.source.layout.start, None)
        size = min(_CHUNK_ROWS, _CHUNK_CELLS // len(self.header))
        while batch := list(islice(numbered, size)):
            numbers, rows, errors = self._data_rows(batch)
            if rows:
                yield self._chunk(numbers, list(zip(*rows, strict=True)), errors)

    def _data_rows(
        self, batch: list[tuple[int, list[Any]]]
    ) -> tuple[list[int], list[list[Any]], dict[int, str]]:
        """Their numbers, their cells at the header's width, and why each bad one is bad."""
        width = len(self.header)
        sound_width = width if self.source.layout.width in (None, width) else None
        # Only a row with one of these in its first input can be empty or a header.
        suspects = {"", *(name.strip().lower() for name in self.header)}
        numbers, rows, errors = list[int](), list[list[Any]](), dict[int, str]()
        for number, row in batch:
            needs_a_look = (
                len(row) != sound_width
                or type(row) is BadRow
                or str(row[self._first_input]).strip().lower() in suspects
            )
            if needs_a_look:
                if not self._is_data(row, number):
                    continue
                row, problem = self._fitted(row)
                if problem:
                    errors[len(rows)] = problem
            numbers.append(number)
            rows.append(row)
        return numbers, rows, errors

    def _is_data(self, row: list[Any], number: int) -> bool:
        """False for an empty row, and for a repeat of the header."""
        if isinstance(row, BadRow) or (row and self.source.exact):
            return True
        texts = [text for cell in row if (text := text_of(cell).strip())]
        if self._may_repeat and len(texts) == len(self._names):
            names = list(map(plain_name, texts))
            if names == self._names:
                return False
            if sorted(names) == sorted(self._names):
                raise TableError(f"row {number} starts another table, with its columns reordered")
        return bool(texts)

    def _fitted(self, row: list[Any]) -> tuple[list[Any], str | None]:
        """The row at the header's width, and what is wrong with it."""
        layout, width, problem = self.source.layout, len(self.header), None
        cells, usual = len(row), layout.width or len(row)
        spare = [text for cell in row[width:] if (text := text_of(cell)).strip()]
        if isinstance(row, BadRow):
            problem = row.problem
        elif layout.runs_on and cells >= width:
            while usual > width and len(row) > width and not row[-1].strip():
                row.pop()
            return [row[0], str(self.source.separator).join(row[1:])], None
        elif spare or cells > usual:
            problem = f"The row has {cells} cells for {width} columns"
        elif cells < usual:
            problem = f"The row has {cells} of {usual} cells"
        row = row[:width] + [""] * (width - cells)
        if spare:  # kept, for whoever mends the row
            row[-1] = (self.source.separator or " ").join([text_of(row[-1]), *spare])
        return row, problem

    def _chunk(
        self, numbers: list[int], cells: list[Sequence[Any]], errors: dict[int, str]
    ) -> Chunk:
        texts = [list(map(text_of, each)) for each in cells] if self.source.typed else cells
        if self._model.takes_text:
            inputs: Any = self._messages(cells, errors)
        else:
            columns = {name: texts[at] for name, at in self.columns.items() if name in SCORE_NAMES}
            inputs = _samples(columns, len(numbers), errors)
        return Chunk(numbers, cells, texts, self.source.typed, errors, inputs)

    def _messages(self, cells: list[Sequence[Any]], errors: dict[int, str]) -> list[Message]:
        texts = cells[self._first_input]
        if self.source.typed:
            texts = self._typed_texts(texts, errors)
        columns: list[list[Any]] = [_checked("text", TEXT, list(texts), errors)]
        if self._sender is not None:
            senders = list(map(sender_in, cells[self._sender]))
            columns.append(_checked("sender", SENDER, senders, errors))
        return [message for row, message in enumerate(map(Message, *columns)) if row not in errors]

    def _typed_texts(self, cells: Sequence[Any], errors: dict[int, str]) -> list[Any]:
        for row, cell in enumerate(cells):
            if cell is None and self._needs_text:
                errors.setdefault(row, f"The row has no {self.header[self._first_input]}")
        # A workbook may hold a text such as 12345 as a number. JSON's lists are no texts.
        return [cell if isinstance(cell, list | dict) else text_of(cell) for cell in cells]


@contextmanager
def open_table(path: Path, reading: ReadOptions) -> Iterator[Table]:
    try:
        with open_source(path, reading) as source:
            yield Table(source, reading)
    except TableError as error:
        raise TableError(f"{name_of(path)}: {error}") from None


def table_of_texts(texts: Sequence[str], sender: str | None = None) -> Table:
    """A table of messages from the command line, which all have the one sender."""
    columns = {"text": texts}
    if sender is not None:
        columns["sender"] = [sender] * len(texts)
    for name, cells in columns.items():
        try:
            "".join(cells).encode()
        except UnicodeError:
            problem = f"A --{name} holds bytes that aren't UTF-8. Pass it in a file"
            raise TableError(problem) from None
    layout = Layout(list(columns), {name: at for at, name in enumerate(columns)})
    rows = (list(row) for row in zip(*columns.values(), strict=True))
    return Table(Source(layout, rows, lambda _: 1, exact=True), ReadOptions(SMS))


def name_of(path: Path) -> str:
    return "Standard input" if path == STANDARD_INPUT else str(path)


def _checked(field: str, rule: Rule[Any], cells: list[Any], errors: dict[int, str]) -> list[Any]:
    """A value for every row. The rows whose cells break the rule are added to `errors`."""
    try:
        return rule.many(cells)
    except InputError:
        for row, cell in enumerate(cells):
            for problem in rule.problems(cell):
                errors.setdefault(row, f"{field}: {problem['msg']}")
        return cells


def _samples(columns: dict[str, Sequence[str]], rows: int, errors: dict[int, str]) -> Scores:
    scores = np.full((rows, len(SCORE_NAMES)), MISSING, np.uint8)
    misshapen = set(errors)
    for name, column in columns.items():
        # Scores have few spellings, so each is validated once a chunk.
        verdicts = {cell: _score(cell, name == "bare_nuclei") for cell in set(column)}
        codes = {cell: _INVALID if isinstance(v, str) else v for cell, v in verdicts.items()}
        found = np.frombuffer(bytes(map(codes.__getitem__, column)), np.uint8)
        scores[:, SCORE_NAMES.index(name)] = found
        for row in set(np.flatnonzero(found == _INVALID).tolist()) - misshapen:
            earlier = f"{errors[row]}; " if row in errors else ""
            errors[row] = f"{earlier}{name}: {verdicts[column[row]]}"
    return np.delete(scores, list(errors), axis=0)


def _score(cell: str, optional: bool) -> int | str:
    """The score, or why the cell isn't one."""
    spelling = plain(cell)
    value: Any = None if spelling in BLANKS else spelling
    if _NUMBER.fullmatch(spelling):
        value = float(spelling.replace(",", "."))
    try:
        return (_OPTIONAL_SCORE if optional else _SCORE).one(value) or MISSING
    except InputError as error:
        return error.problems[0]["msg"]
