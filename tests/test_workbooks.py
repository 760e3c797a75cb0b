import datetime
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from tables import command, predicted


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    ("shape", "shown"),
    [("000000", "000123"), ('"P-"0000', "P-0123"), (r"00\-000", "00-123"), ("0.00", "123")],
)
def test_an_id_comes_out_as_it_is_shown(tmp_path, shape, shown):
    book = workbook(path := tmp_path / "a.xlsx", ["id", "text"], [123, "hi"])
    book.active["A2"].number_format = shape
    book.save(path)
    assert predicted("sms", path)[0]["id"] == shown


def test_every_type_is_written_back_as_it_was(tmp_path):
    cells = (-5, 15555550100, 0.25, True, False, "42", datetime.time(9, 30), datetime.timedelta(2))
    workbook(tmp_path / "a.xlsx", ["text", *"abcdefgh"], ["hi", *cells])
    predicted("sms", tmp_path / "a.xlsx", "--output", tmp_path / "out.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [(type(cell), cell) for cell in row[1:9]] == [(type(cell), cell) for cell in cells]


def test_escaped_characters_and_a_wrong_declared_size(tmp_path):
    workbook(tmp_path / "a.xlsx", ["text"], ["One_x000D_\ntwo _xD83D__xDE00_"], ["last"])
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'ref="A1:A3"', b'ref="A1"', old.read(name)))
    assert [row["text"] for row in predicted("sms", tmp_path / "b")] == ["One\r\ntwo 😀", "last"]


@pytest.mark.parametrize("strict", [False, True])
def test_a_workbook_as_excel_saves_it_in_either_form(tmp_path, strict):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write_row(1, 0, [7, "x_x0041_y\r x005F_"], book.add_format({"num_format": "000"}))
    namespaces = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(namespaces, rb"purl.oclc.org/ooxml/\1/", old.read(name)))
    [row] = predicted("sms", tmp_path / ("b" if strict else "a.xlsx"))
    assert (row["id"], row["text"]) == ("007", "x_x0041_y\r x005F_")


def test_a_stray_cell_is_one_bad_row_and_on_another_sheet_nothing(tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", ["id", "text"], [1, "hi"])
    book.create_sheet("Notes")["XFD1048576"] = "x"
    book.save(path)
    assert len(predicted("sms", path)) == 1
    book.active["CQ1048576"] = "x"
    book.save(path)
    assert "1 of 2 rows" in (said := command("predict", "sms", path).stderr)
    assert "row 1048576" in said


def test_a_long_text_repeated_is_refused_at_the_limit(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", *(f"note {n}" for n in range(50))])
        for row in range(1, 80):
            sheet.write_row(row, 0, ["x" * 32_000] * 51)
    assert "100,000,000 characters" in command("predict", "sms", tmp_path / "a.xlsx").stderr


def test_an_open_document_spreadsheet_is_read_unless_it_is_vast(tmp_path):
    def spreadsheet(repeats):
        row = (
            '<table:table-row table:number-rows-repeated="{0}"><table:table-cell '
            'table:number-columns-repeated="{0}" office:value-type="string">'
            "<text:p>{1}</text:p></table:table-cell></table:table-row>"
        )
        rows = row.format(1, "text") + row.format(repeats, "hi")
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr("content.xml", f'<table:table table:name="Inbox">{rows}</table:table>')
        return tmp_path / "a.ods"

    assert [row["text"] for row in predicted("sms", spreadsheet(1))] == ["hi"]
    assert "20,000,000 cells" in command("predict", "sms", spreadsheet(5000)).stderr
