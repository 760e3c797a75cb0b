"""Writing a table with its predictions: as CSV, TSV, JSON Lines or a workbook."""

import datetime
import io
import re
import shutil
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import to_json

from nearbayes.core.errors import NearbayesError
from nearbayes.core.predictor import Predictions, Predictor
from nearbayes.files.reading.sources import text_of
from nearbayes.files.table import Chunk

Results = dict[str, list[Any]]
Scored = Iterable[tuple[Chunk, Results]]

_FORMULA = re.compile(r"(?![+-]?[\d.]*\Z)\s*[=+@-]")  # a plain signed number is harmless
_COUNT = re.compile(r"0|[1-9][0-9]{0,8}")
_TIMES = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def output_header(header: list[str], model: Predictor[Any]) -> list[str]:
    ours = ["prediction", "probability", *model.extras, "warnings", "error"]
    return [f"input_{name}" if name in ours else name for name in header] + ours


def results_of(chunk: Chunk, predictions: Predictions[Any]) -> Results:
    """The columns that `output_header` adds, with None where a row has no value."""
    results: Results = {
        "prediction": predictions.labels,
        "probability": predictions.probability,
        **predictions.extras,
        "warnings": predictions.warnings,
    }
    rows = range(len(chunk.numbers))
    if chunk.errors:
        for name, column in results.items():
            values = iter(column)
            results[name] = [None if row in chunk.errors else next(values) for row in rows]
    return results | {"error": list(map(chunk.errors.get, rows))}


def _flat(results: Results) -> Results:
    joined = {codes: " ".join(codes or ()) for codes in set(results["warnings"])}
    return results | {"warnings": list(map(joined.__getitem__, results["warnings"]))}


def write_delimited(file: BinaryIO, header: list[str], scored: Scored, separator: str) -> None:
    # By column, as most columns need no care. Before Python 3.13, csv.writer with Unix line ends
    # would also leave a carriage return unquoted.
    file.write(f"{separator.join(_escaped(header, separator))}\n".encode())
    for chunk, results in scored:
        columns = [_escaped(column, separator) for column in chunk.texts]
        for name, values in _flat(results).items():
            if name == "probability":  # far faster than str() on each
                columns.append(to_json(values).decode()[1:-1].replace("null", "").split(","))
            else:
                columns.append(_escaped([value or "" for value in values], separator))
        lines = map(separator.join, zip(*columns, strict=True))
        file.write(b"\n".join([*map(str.encode, lines), b""]))


def _escaped(cells: Sequence[str], separator: str) -> Sequence[str]:
    """Quoted where they must be, and never a formula."""
    whole = "".join(cells)
    if any(sign in whole for sign in "=+@-"):
        cells = [c if c[:1].isalnum() or not _FORMULA.match(c) else f"'{c}" for c in cells]
    if any(mark in whole for mark in f'{separator}"\r\n'):
        needs_quotes = re.compile(f'[{separator}"\r\n]').search
        cells = ['"' + c.replace('"', '""') + '"' if needs_quotes(c) else c for c in cells]
    return cells


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_json_lines(file: BinaryIO, header: list[str], scored: Scored) -> None:
    uses = Counter(header)
    keys = [n if n and uses[n] == 1 else f"{n or 'column'}_{at}" for at, n in enumerate(header, 1)]
    for chunk, results in scored:
        for row in zip(*chunk.cells, *results.values(), strict=True):
            file.write(to_json(dict(zip(keys, row, strict=True)), inf_nan_mode="null") + b"\n")


def write_workbook(file: BinaryIO, header: list[str], scored: Scored) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter leaves its zip open after an error, so it writes where closing can't fail.
    packed = io.BytesIO()
    options = {"constant_memory": True, "tmpdir": Path(file.name).parent, "use_zip64": True}
    book = Workbook(packed, options)
    formats = {kind: book.add_format({"num_format": shape}) for kind, shape in _TIMES.items()}
    sheet = book.add_worksheet("Predictions")
    sheet.freeze_panes(1, 0)
    rows = chain.from_iterable(
        zip(*_typed(chunk), *_flat(results).values(), strict=True) for chunk, results in scored
    )
    for number, row in enumerate(chain([header], rows)):
        for at, cell in enumerate(row):
            if cell not in (None, "") and _write_cell(sheet, number, at, cell, formats):
                raise NearbayesError(
                    f"Row {number + 1:,} doesn't fit in a workbook, which holds 1,048,576 rows, "
                    "16,384 columns and 32,767 characters a cell. Write CSV or JSON Lines instead"
                )
    try:
        book.close()
    except FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # which closes the zip
        raise error.args[0] from None
    file.write(packed.getbuffer())


def _typed(chunk: Chunk) -> list[Sequence[Any]]:
    if chunk.typed:
        return chunk.cells
    return [[int(c) if _COUNT.fullmatch(c) else c for c in column] for column in chunk.texts]


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[type, Any]) -> Any:
    """True if it doesn't fit. Strings never go through `write`, which makes formulas of some."""
    if type(cell) in formats:
        return sheet.write_datetime(row, column, cell, formats[type(cell)])
    # A workbook keeps 15 digits, so a longer whole number stays text.
    if (isinstance(cell, int) and abs(cell) < 10**15) or (type(cell) is float and isfinite(cell)):
        return sheet.write(row, column, cell)
    text = text_of(cell)
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, and not escape it
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


WRITERS: dict[str, Callable[[BinaryIO, list[str], Scored], None]] = {
    ".csv": partial(write_delimited, separator=","),
    ".tsv": partial(write_delimited, separator="\t"),
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".xlsx": write_workbook,
}


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".scoring-") as aside:
        new = Path(aside, path.name)
        with new.open("wb") as file:
            yield file
        if path.exists():
            shutil.copymode(path, new)
        new.replace(path)
