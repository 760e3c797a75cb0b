"""The rows of a workbook's sheets, with each cell in its own type."""

import datetime
import io
import re
import shutil
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any
from xml.parsers import expat

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse
from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from nearbayes.files.reading.options import TableError

_MAX_UNZIPPED = 10**9
_MAX_ROWS = 1_048_576
_MAX_ODS_CELLS = 20_000_000
_MAX_CHARACTERS_A_BYTE = 200  # a workbook stores a repeated text once
_PADDED = re.compile(r'(0|[ -]|\\[^0]|"[^"0]*")+')  # number formats such as 000000 and "P-"000
_STRICT = b"http://purl.oclc.org/ooxml/"

warnings.filterwarnings("ignore", module="openpyxl")  # of styles and charts that it drops


@dataclass(frozen=True)
class Sheet:
    visible: bool
    height: int
    """As the workbook declares it, which is good enough for a progress bar."""
    cells: Callable[[], Iterable[Iterable[Any]]]
    """From the top, each time."""

    def rows(self, file_size: int) -> Iterator[list[Any]]:
        """Each without the empty cells at its end."""
        characters = limit = max(10**8, _MAX_CHARACTERS_A_BYTE * file_size)
        with _refusing_damage():
            for number, cells in enumerate(self.cells(), 1):
                row = list(map(_plain_value, cells))
                characters -= len(row) + sum(len(cell) for cell in row if isinstance(cell, str))
                while row and row[-1] == "":
                    row.pop()
                if characters < 0 or number > _MAX_ROWS:
                    raise TableError(
                        f"it unpacks to more than {_MAX_ROWS:,} rows or {limit:,} characters, "
                        "the limit for a workbook of its size. Save it as CSV"
                    )
                yield row


def sheets_of(file: IO[bytes]) -> dict[str, Sheet]:
    with _refusing_damage():
        if zipfile.is_zipfile(file):
            archive = zipfile.ZipFile(file)
            parts = {part.filename: part.file_size for part in archive.infolist()}
            if sum(parts.values()) > _MAX_UNZIPPED:
                raise TableError("it unzips to more than 1 GB, which is the limit. Save it as CSV")
            if "xl/workbook.xml" in parts:
                is_strict = _STRICT in archive.read("xl/workbook.xml")
                return _xlsx_sheets(_as_usual_xlsx(archive) if is_strict else file)
            if "content.xml" in parts:
                _refuse_vast_ods(archive.open("content.xml"))
            elif "xl/workbook.bin" not in parts:
                raise TableError("it is a zip archive, not a workbook. Unzip it, and name the file")
        return _other_sheets(file)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except TableError:
        raise
    except Exception as error:  # the libraries raise many kinds, and some repeat a cell
        raise TableError(
            f"it isn't a workbook that can be read ({type(error).__name__}). "
            "Save it again as .xlsx or CSV, with no password"
        ) from None


def _as_usual_xlsx(strict: zipfile.ZipFile) -> IO[bytes]:
    """Strict Open XML has other namespaces, which openpyxl doesn't know. They start each part."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as usual:
        for name in strict.namelist():
            with strict.open(name) as old, usual.open(name, "w") as new:
                start = old.read(1 << 20)
                start = start.replace(_STRICT + b"spreadsheetml/main", SHEET_MAIN_NS.encode())
                new.write(start.replace(_STRICT + b"officeDocument/relationships", REL_NS.encode()))
                shutil.copyfileobj(old, new)
    return file


class _XlsxReader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """openpyxl would undo the escape of an underscore alone, and so garble x_x0041_y."""
        if part := self.package.find(SHARED_STRINGS):
            for _, node in iterparse(self.archive.open(part.PartName[1:])):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                    self.shared_strings.append(Text.from_tree(node).content)
                    node.clear()


def _xlsx_sheets(file: IO[bytes]) -> dict[str, Sheet]:
    """With openpyxl, which streams rows and knows their number formats."""

    def cells(sheet: Any) -> Iterator[Iterator[Any]]:
        sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
        return (map(_as_shown, row) for row in sheet.iter_rows())

    reader = _XlsxReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read()
    return {
        sheet.title: Sheet(
            sheet.sheet_state == "visible", sheet.max_row or 0, partial(cells, sheet)
        )
        for sheet in reader.wb.worksheets
    }


def _other_sheets(file: IO[bytes]) -> dict[str, Sheet]:
    """.xls, .xlsb and .ods, which are held whole."""
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)

    def cells(name: str) -> Iterable[list[Any]]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.iter_rows(preserve_errors=True) if sheet.height else []

    return {
        sheet.name: Sheet(sheet.visible == SheetVisibleEnum.Visible, 0, partial(cells, sheet.name))
        for sheet in book.sheets_metadata
    }


def _refuse_vast_ods(content: IO[bytes]) -> None:
    """Calamine would allocate every cell up to a stray one, and abort if it can't."""
    row = column = width = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width = max(width, column)
                if row * width > _MAX_ODS_CELLS:
                    raise TableError(
                        f"a sheet spans more than {_MAX_ODS_CELLS:,} cells by row {row}, "
                        "which is the limit. Save it as .xlsx or CSV"
                    )

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(content)


def _as_shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str) and "_x" in value:  # escapes, of which an emoji takes two
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value if "h" in cell.number_format.lower() else value.date()
    if type(value) in (int, float) and value >= 0 and value % 1 == 0:
        return _padded(int(value), cell.number_format)
    return value


def _padded(number: int, shape: str) -> int | str:
    """An id such as 000123 is stored as 123, with a format that puts the zeros back."""
    if shape.count("0") < 2 or not _PADDED.fullmatch(shape):
        return number
    lead, *after_digits = re.sub(r'\\(.)|"', r"\1", shape).split("0")
    digits = str(number).zfill(len(after_digits))
    spare = len(digits) - len(after_digits)
    shown = lead + digits[:spare] + "".join(map(str.__add__, digits[spare:], after_digits))
    return number if shown == str(number) else shown


def _plain_value(value: Any) -> Any:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "" if value is None else value
