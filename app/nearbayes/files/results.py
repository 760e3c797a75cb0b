"""Writing a table with its predictions: as CSV, TSV, JSON Lines or a workbook."""

import datetime
import math
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import to_json

from nearbayes.core.description import Description
from nearbayes.core.errors import NearbayesError
from nearbayes.core.predictor import Predictions
from nearbayes.files.reading.sources import text_of
from nearbayes.files.table import Chunk

Results = dict[str, list[Any]]
Scored = Iterable[tuple[Chunk, Results]]

_FORMULA = re.compile(r"(?![+-]?[\d.]*\Z)\s*[=+@-]")  # a plain signed number is harmless
_NEEDS_CARE = re.compile(r'[,\t"\r\n=+@-]')
_COUNT = re.compile(r"0|[1-9][0-9]{0,8}")


def output_header(header: list[str], model: Description) -> list[str]:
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
    return results | {"warnings": [" ".join(codes or ()) for codes in results["warnings"]]}


def write_delimited(file: BinaryIO, header: list[str], scored: Scored, separator: str) -> None:
    # By column, as most columns need no care. Before Python 3.13, csv.writer with Unix line ends
    # would also leave a carriage return unquoted.
    needs_quotes = re.compile(f'[{separator}"\r\n]').search

    def written(cell: str) -> str:
        if _FORMULA.match(cell):
            cell = f"'{cell}"
        return '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell

    file.write(f"{separator.join(map(written, header))}\n".encode())
    for chunk, results in scored:
        ours = ([("" if v is None else str(v)) for v in each] for each in _flat(results).values())
        columns = [
            map(written, column) if _NEEDS_CARE.search("".join(column)) else column
            for column in chain(chunk.texts, ours)
        ]
        file.write(("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n").encode())


def write_json_lines(file: BinaryIO, header: list[str], scored: Scored) -> None:
    uses = Counter(header)
    keys = [n if n and uses[n] == 1 else f"{n or 'column'}_{at}" for at, n in enumerate(header, 1)]
    for chunk, results in scored:
        for row in zip(*chunk.cells, *results.values(), strict=True):
            file.write(to_json(dict(zip(keys, row, strict=True)), inf_nan_mode="null") + b"\n")


def write_workbook(file: BinaryIO, header: list[str], scored: Scored) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "tmpdir": Path(file.name).parent,
        "use_zip64": True,
    }
    rows: Iterable[Sequence[Any]] = chain.from_iterable(
        zip(*chunk.cells, *_flat(results).values(), strict=True) for chunk, results in scored
    )
    with Workbook(file, options) as book:
        sheet = book.add_worksheet("Predictions")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], rows)):
            for at, cell in enumerate(row):
                if cell not in (None, "") and _write_cell(sheet, number, at, cell):
                    raise NearbayesError(
                        f"Row {number + 1:,} doesn't fit in a workbook, which holds 1,048,576 rows "
                        "and 32,767 characters a cell. Write CSV or JSON Lines instead"
                    )


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> Any:
    """True if it doesn't fit. Strings never go through `write`, which makes formulas of some."""
    text = text_of(cell)
    if _COUNT.fullmatch(text):
        return sheet.write_number(row, column, int(text))
    if isinstance(cell, datetime.date) or (isinstance(cell, float) and math.isfinite(cell)):
        return sheet.write(row, column, cell)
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
