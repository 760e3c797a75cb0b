import gzip
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nearbayes
from nearbayes.core.cancer.inputs import SCORE_NAMES
from support import corpus, sample
from tables import MESSAGES, SAMPLES, chances, command, delimited, predicted, saved

SMS = nearbayes.load("sms")
TABLES = {"cancer": SAMPLES, "sms": MESSAGES}
EXPECTED = {
    "cancer": nearbayes.load("cancer").predict([sample(*r[1:10]) for r in SAMPLES[1:]]).probability,
    "sms": SMS.predict([text for _, text in MESSAGES[1:]]).probability,
}
NINE = "scores=" + ",".join(f"V{n}" for n in range(1, 10))


def json_lines(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(path)
    return path


FORMS = {
    "clean": delimited,
    "semicolons": lambda rows: delimited(rows, delimiter=";"),
    "tabs": lambda rows: delimited(rows, delimiter="\t"),
    "bars": lambda rows: delimited(rows, delimiter="|"),
    "old Mac": lambda rows: delimited(rows, lineterminator="\r"),
    "spaced": lambda rows: delimited(rows, quoting=1).replace('","', '", "'),
    "byte-order mark": lambda rows: delimited(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: delimited(rows, delimiter="\t").encode("utf-16"),
    "Windows": lambda rows: delimited(rows).encode("cp1252"),
    "header's case": lambda rows: [
        [f" {n.title().replace('_', ' ')} " for n in rows[0]],
        *rows[1:],
    ],
    "reversed": lambda rows: [row[::-1] for row in rows],
    "extra columns": lambda rows: [["x", *row, "y", ""] for row in rows],
    "title": lambda rows: [["sep=,"], ["Report", "SMS"], [], *rows],
    "empty rows": lambda rows: [*rows[:2], [], [" "], [""] * len(rows[0]), *rows[2:], []],
    "joined files": lambda rows: delimited(rows[:3]) + "\ufeff" + delimited(rows[:1] + rows[3:]),
    "header in capitals again": lambda rows: [*rows[:3], [n.upper() for n in rows[0]], *rows[3:]],
    "UCI": lambda rows: rows[1:],
    "UCI with a title": lambda rows: [["Our export"], *rows[1:]],
    "no quoting": lambda rows: "\n".join(map("\t".join, rows[1:])),
    "typed by hand": lambda rows: "\n".join(map(",".join, rows)),
    "JSON Lines": json_lines,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", TABLES)
def test_a_file_as_really_saved_reads_like_a_clean_one(tmp_path, name, form):
    path = saved(tmp_path / "export", FORMS[form](TABLES[name]))
    assert chances(predicted(name, path)) == EXPECTED[name]
    assert chances(predicted(name, "-", input=path.read_bytes())) == EXPECTED[name]


@pytest.mark.parametrize("name", TABLES)
def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path, name):
    rows = [["March"], [], *(["", *row] for row in TABLES[name])]
    path = workbook(tmp_path / "a.xlsx", Notes=[["mitoses", "how many divide"]], Data=rows)
    assert chances(predicted(name, path)) == EXPECTED[name]
    path = workbook(path, May=rows[:4], June=rows)
    assert "--sheet 'May'" in command("predict", name, path).stderr
    assert chances(predicted(name, path, "--sheet", "June")) == EXPECTED[name]


@pytest.mark.parametrize(
    "header",
    [
        "Cl.thickness,Cell.size,Cell.shape,Marg.adhesion,Epith.c.size,Bare.nuclei,Bl.cromatin,"
        "Normal.nucleoli,Mitoses",
        "Clump Thickness (1-10),Uniformity of Cell Size,Uniformity of Cell Shape,Marginal Adhesion,"
        "Single Epithelial Cell Size,Bare Nucleoli,Bland Chromatin,Normal Nucleoli,Mitosis",
        "Clump_Thk,Unif_Cell_Sz,Unif_Cell_Shp,Marg_Adhes,Single_Ep_Size,Bare_Nuc,Bland_Chr,"
        "Norm_Nuc,Mitos",
        "ClmpThick,CellSizeUnif,CellShapeUnif,MargAdh,Sing_Epith_Size,BareNucl,BlndChrom,"
        "NrmlNucleoli,Mito",
        "CT,UCSize,UCShape,MA,SECS,BN,BC,NN,Mit",
    ],
)
def test_the_usual_names_of_the_scores(tmp_path, header):
    rows = [header.split(","), *(row[1:10] for row in SAMPLES[1:])]
    assert chances(predicted("cancer", saved(tmp_path / "a.csv", rows))) == EXPECTED["cancer"]


def test_spellings_of_a_score(tmp_path):
    good, gaps = ["5", " 5 ", "5.0", "5,00", "5.00E+00", "５"], ["", "?", "NA", "nan", "#N/A"]
    bad = ["0", "11", "5.5", "5,000", "1_0", "TRUE", "#DIV/0!", "inf", "1e999"]
    rows = [SAMPLES[0], *([*SAMPLES[1][:6], c, *SAMPLES[1][7:]] for c in good + gaps + bad)]
    scored = predicted("cancer", saved(tmp_path / "a.csv", rows), status=1)
    assert len({row["probability"] for row in scored[: len(good)]}) == 1
    outcomes = [row["warnings"] or row["error"].partition(":")[0] for row in scored]
    assert outcomes == [""] * 6 + ["missing_bare_nuclei"] * 5 + ["bare_nuclei"] * 9


@pytest.mark.parametrize(
    "lines",
    [
        ["Hi Ann, your code is 1234", "Hi Bob, your code is 9876", "Hi Cy, your code is 5555"],
        ['"Unclosed', "message", 'closed"', "Call, text, or write"],
        ["Message, please", "no", "thanks"],
        ["[Bank] Your code is 1234", "{name}, you won"],
        ["One, only"],
    ],
)
def test_plain_text_is_a_message_a_line(tmp_path, lines):
    path = saved(tmp_path / "a.txt", "\n\n".join(lines))
    assert [row["text"] for row in predicted("sms", path)] == lines


def test_one_column_keeps_its_commas_and_line_breaks(tmp_path):
    path = saved(tmp_path / "a.csv", 'Inbox\nMessage\nYes, now\n"Two\nlines"\n"No, no"')
    rows = predicted("sms", path, "--header", 2)
    assert [row["Message"] for row in rows] == ["Yes, now", "Two\nlines", "No, no"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_comma_in_a_message_of_two_lines_needs_no_option(tmp_path, order):
    texts = ["Hi,\nsee you", "For T&C,search\nTo stop msgs,txt STOP", "Win\nRs 1,000 now"]
    rows = [row[::order] for row in (["id", "text"], *enumerate(texts))]
    assert [row["text"] for row in predicted("sms", saved(tmp_path / "a.csv", rows))] == texts


def test_neither_details_nor_data_pass_for_the_header(tmp_path):
    rows = [["Type", "SMS", ""], ["via", "verdict", "body"], *(["SMS", *r] for r in MESSAGES[1:])]
    assert chances(predicted("sms", saved(tmp_path / "a.csv", rows))) == EXPECTED["sms"]


def test_a_stray_quote_swallows_no_rows(tmp_path):
    path = saved(tmp_path / "a.csv", 'id,text\n1,"open\n2,plain\n3,"two\nlines"\n4,"last\n5,end')
    texts = [row["text"] for row in predicted("sms", path)]
    assert texts == ['"open', "plain", "two\nlines", '"last', "end"]


@settings(max_examples=40)
@given(st.lists(st.text('ab ,;|\t"\r\né', max_size=12), min_size=1), st.sampled_from(",;|"))
def test_any_quoted_texts_come_back_whole(texts, separator):
    content = delimited([["n", "text"], *enumerate(texts)], delimiter=separator)
    rows = predicted("sms", "-", "--multiline", input=content)
    assert [row["text"] for row in rows] == texts


R_STYLE = [["ID", *NINE[7:].split(","), "class"], *SAMPLES[1:]]
BARE_SCORES = [row[1:10] for row in SAMPLES[1:]]
TEXTS = [text for _, text in MESSAGES[1:]]


@pytest.mark.parametrize(
    ("name", "content", "advice", "option"),
    [
        ("cancer", R_STYLE, "--column scores=", NINE),
        ("cancer", BARE_SCORES, "never guessed", "scores=1,2,3,4,5,6,7,8,9"),
        (
            "cancer",
            [[*SAMPLES[0][:9], "Teilung", "c"], *SAMPLES[1:]],
            "mitoses=",
            "mitoses=teilung",
        ),
        ("sms", [["n", "Nachricht"], *enumerate(TEXTS)], "n, Nachricht", "text=Nachricht"),
        ("sms", [["via", "Inhalt"], *(["SMS", t] for t in TEXTS)], "via, Inhalt", "text=Inhalt"),
        ("sms", [["text", "body"], *(["x", t] for t in TEXTS)], "1 (text) and 2 (body)", "text=2"),
        ("sms", [[*row, "extra"] for row in MESSAGES[1:]], "--column text=", "text=2"),
    ],
)
def test_an_unclear_column_is_asked_for(tmp_path, name, content, advice, option):
    path = saved(tmp_path / "a.csv", content)
    refused = command("predict", name, path)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert advice in refused.stderr
    assert "noon" not in refused.stderr
    assert chances(predicted(name, path, "--column", option)) == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("sms", " \n", "it is empty"),
        ("sms", b"\x89PNG\r\n\x1a\n" + bytes(50), "neither text nor a workbook"),
        ("sms", b"PK\x03\x04 cut short", "isn't a workbook"),
        ("sms", gzip.compress(b"text\nhi", mtime=0), "Unzip it"),
        ("sms", ",".join(["text", *["c"] * 100_000]) + "\nhi,1" * 3, "16,384 columns"),
        ("sms", "text\nhi\n".encode("utf-16")[:-1], "isn't utf-16"),
        ("sms", '[\n {\n  "text": "hi"}]', "JSON Lines"),
        ("sms", [*MESSAGES, *(row[::-1] for row in MESSAGES)], "row 6 starts another table"),
        ("cancer", "id,radius_mean,texture_mean,area_mean\n1,2,3,4", "Wisconsin Diagnostic"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(tmp_path, name, content, cause):
    result = command("predict", name, saved(tmp_path / "a.csv", content))
    assert result.exit_code == 1
    assert cause in result.stderr


def test_lines_and_encoding_settle_the_rest(tmp_path):
    path = saved(tmp_path / "a.csv", "text\nДа,нет\n".encode("cp1251"))
    rows = predicted("sms", path, "--lines", "--encoding", "cp1251")
    assert [row["text"] for row in rows] == ["text", "Да,нет"]


def test_json_lines_may_differ_in_their_keys(tmp_path):
    whole = dict(zip(SCORE_NAMES, range(1, 10), strict=True))
    lines = [
        {k: v for k, v in whole.items() if k != "bare_nuclei"},
        whole,
        whole | {"mitoses": True},
    ]
    path = saved(tmp_path / "a.jsonl", "\n".join([*map(json.dumps, lines), "{oops", "{}"]))
    rows = predicted("cancer", path, status=1)
    assert ["missing_bare_nuclei" in row["warnings"] for row in rows[:2]] == [True, False]
    assert [row["error"][:7] for row in rows] == ["", "", "mitoses", "The lin", "clump_t"]


def test_the_four_wisconsin_files_agree():
    published = chances(predicted("cancer", corpus("wisconsin/breast-cancer-wisconsin.data")))
    assert len(published) == 699
    for name, *options in [
        ["abbreviated-header-twice"],
        ["hyphenated-header"],
        ["r-biopsy", "--column", NINE],
    ]:
        path = corpus(f"wisconsin/as-saved/{name}.csv")
        assert chances(predicted("cancer", path, *options)) == published


def test_the_collection_reads_letter_for_letter(tmp_path):
    path = corpus("sms/SMSSpamCollection")
    lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    predicted("sms", path, "--output", tmp_path / "out.jsonl")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert [f"{row['label']}\t{row['text']}" for row in rows] == lines
    assert len(lines) == 5574


@pytest.mark.parametrize(
    ("name", "count", "bad", "phrase"),
    [
        ("kaggle-spam.csv", 5572, 0, "FML, PO Box 5249, MK17"),
        ("mendeley-5971.csv", 5971, 0, "£"),
        ("smishx.csv", 1200, 0, "\n"),
        ("one-time-codes.txt", 56, 0, "G-412157"),
        ("ph-text-messages.csv", 8895, 2, "online.\n\nJapan"),
    ],
)
def test_public_message_files_read_whole(name, count, bad, phrase):
    rows = predicted("sms", corpus(f"sms/{name}"), status=bool(bad))
    assert (len(rows), sum(bool(row["error"]) for row in rows)) == (count, bad)
    assert any(phrase in cell for row in rows for cell in row.values())
