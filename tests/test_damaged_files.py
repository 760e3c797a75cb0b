"""Every row is read right, or is named in an error, or the file is refused with advice."""

import bz2
import gzip
import json
import random
import re
import zipfile

import pytest

from support import ROOT, SPAM
from tables import SAMPLES, command, delimited, predicted, rows_of, saved

CASES = ROOT / "tests/odd_files"
RUSSIAN = ["Привет, увидимся вечером?", "Вы выиграли приз, позвоните нам сегодня"]
JAPANESE = ["今夜会いましょう。", "おめでとうございます、賞品が当たりました"]
TURKISH = ["Akşam görüşürüz, değil mi?", "Hediyeniz hazır, şimdi arayın"]
WESTERN = ["Café at noon? It’s £5", "Schöne Grüße, bis später"]


def texts(*arguments, column="text", **options):
    return [row[column] for row in predicted("sms", *arguments, **options)]


def refusal(*arguments):
    result = command(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("sound", [WESTERN[:1], WESTERN * 6000, RUSSIAN, JAPANESE])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_one_windows_byte_in_utf_8_is_refused_by_line(tmp_path, sound, end):
    content = end.join(["text", *sound, ""]).encode() + b"See you at the caf\xe9"
    said = refusal("predict", "sms", saved(tmp_path / "a.csv", content))
    assert f"line {len(sound) + 2} isn't UTF-8" in said


@pytest.mark.parametrize("plain", [[], ["See you at the station at six " * 300] * 25], ids=len)
@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (JAPANESE, "shift_jis"),
        (TURKISH, "cp1254"),
        (["Win £1000 now"], "cp1252"),
        (["Win £1000 now"], "utf-8"),
        (WESTERN, "utf-16-le"),
    ],
)
def test_the_encoding_is_found_however_late_it_shows(tmp_path, plain, written, encoding):
    path = saved(tmp_path / "a.csv", "\n".join(["text", *plain, *written]).encode(encoding))
    assert texts(path) == plain + written
    assert "isn't ascii" in refusal("predict", "sms", path, "--encoding", "ascii")


@pytest.mark.parametrize("plain", [["a\0b"], ["a\0b"] * 2 + ["See you at six " * 600] * 8], ids=len)
def test_a_few_zero_bytes_leave_a_file_utf_8(tmp_path, plain):
    assert texts(saved(tmp_path / "a.csv", "\n".join(["text", *plain, "£5"]))) == [*plain, "£5"]


def test_files_from_windows():
    assert texts(CASES / "windows-1252.csv") == ["It’s €5 – ok…"]
    assert texts(CASES / "windows-1251.csv")[1] == "Купи хлеба и молока по дороге домой"


def test_an_encoding_that_is_unclear_is_asked_for(tmp_path):
    path = saved(tmp_path / "a.csv", "\n".join(["text", *RUSSIAN]).encode("cp932"))
    assert "line 2 isn't utf-8" in refusal("predict", "sms", path)
    assert texts(path, "--encoding", "cp932") == RUSSIAN


@pytest.mark.parametrize("option", [[], ["--encoding", "latin-1"], ["--lines"]])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        ((CASES / "messages.parquet").read_bytes(), "Parquet"),
        ((CASES / "phone.db").read_bytes(), "SQLite"),
        (bz2.compress(b"text\nhi"), "bzip2"),
        (gzip.compress(b"text\nhi\n", mtime=1_800_000_001), "gzip"),
    ],
    ids=["parquet", "sqlite", "bzip2", "gzip"],
)
def test_a_binary_file_is_refused_by_name_whatever_the_options(tmp_path, content, name, option):
    said = refusal("predict", "sms", saved(tmp_path / "a.csv", content), *option)
    assert name in said
    assert " --" not in said


@pytest.mark.parametrize(
    "content",
    [
        (CASES / "no-header.csv").read_text(),
        "1,Ann,SMS,hello there\n2,Bob,MMS,ok",
        "in,Ann,SMS,hello there\nout,Bob,MMS,hi\nin,Cy,SMS,ok",
        "2026-01-01,spam,Text,hello there",
        "Jan 4 2027,Ann,SMS,hello there\nJan 5 2027,Bob,RCS,ok",
        "in,Ann,SMS,hello there\nin,Bank,RCS,You have won a prize",
    ],
)
def test_a_row_that_says_sms_is_not_taken_for_the_header(tmp_path, content):
    path = saved(tmp_path / "a.csv", content)
    said = refusal("predict", "sms", path)
    assert "--column text=" in said
    assert "Ann" not in said
    rows = predicted("sms", path, "--column", "text=4")
    assert (len(rows), rows[0]["column_4"]) == (len(content.splitlines()), "hello there")


@pytest.mark.parametrize("other", ["1. Was it spam?", "30-day opt-out", "From"])
def test_a_header_may_hold_digits_and_a_message_may_repeat_it(tmp_path, other):
    path = saved(tmp_path / "a.csv", f"Message,{other}\nSee you at six,No\nMessage,Yes")
    assert texts(path, column="Message") == ["See you at six", "Message"]


def test_the_index_of_a_series_is_not_taken_for_labels(tmp_path):
    path = saved(tmp_path / "a.csv", ",0\n0,See you at six\n1,Lunch at noon?\n")
    assert "no column is named" in refusal("evaluate", "sms", path)


@pytest.mark.parametrize("row", ['"{}"', 'ham,"{}"'])
def test_a_spreadsheets_text_may_have_lines_that_look_like_rows(tmp_path, row):
    text, header = "Hi,Ann\nwin,cash,now", "label,text" if "," in row else "text"
    assert texts(saved(tmp_path / "a.csv", f"{header}\r\n{row.format(text)}\r\n".encode())) == [
        text
    ]


def test_stray_quotes_are_found_in_a_spreadsheets_file_too(tmp_path):
    content = b'n,text\r\n1,"Two\n2,lines\r\n3,He is 6"\r\n'
    assert "lines 2 to 4" in refusal("predict", "sms", saved(tmp_path / "a.csv", content))


@pytest.mark.parametrize("content", ['[[1,"Hi"],[2,"Bye"]]', '{"messages": [\n{"text": "Hi"}\n]}'])
def test_a_json_document_is_refused_by_name(tmp_path, content):
    assert "a JSON document" in refusal("predict", "sms", saved(tmp_path / "a.json", content))


@pytest.mark.parametrize("header", [[], ["text"]])
def test_a_message_is_not_taken_for_the_header(tmp_path, header):
    messages = ["Lunch at noon", "Call me", "Text?", "See you", *["TEXT", "text"] * len(header)]
    assert texts(saved(tmp_path / "a.csv", "\n".join(header + messages))) == messages


def test_rows_above_a_likely_header_are_not_skipped_unasked(tmp_path):
    path = saved(tmp_path / "a.csv", "Hi\nCall me\nMessage\nBye")
    assert "--header 3" in refusal("predict", "sms", path)
    assert len(predicted("sms", path, "--header", 3)) == 1
    assert len(predicted("sms", path, "--header", 0)) == 4


def test_a_message_is_no_header_beside_a_number(tmp_path):
    path = saved(tmp_path / "a.csv", "1,Hi\n2,Call me\n3,Message\n4,Bye")
    assert "--column text=" in refusal("predict", "sms", path)
    assert len(predicted("sms", path, "--column", "text=2")) == 4


def test_a_header_sorted_among_the_samples_is_refused(tmp_path):
    path = saved(tmp_path / "a.csv", [[*row[1:], row[0]] for row in (SAMPLES[1], *SAMPLES)])
    assert "row 1 above it could be data" in refusal("predict", "cancer", path)


@pytest.mark.parametrize(
    "content",
    [
        "id,text,sender\n1,Hi,Ann\nBye,Bob\n3,Yes,Cy",
        "id,text,sender,\n1,Hi,Ann,\nBye,Bob,\n3,Yes,Cy,",
        "id,text,sender\n1,Hi,Ann,\nBye,Bob,\n3,Yes,Cy,\n4,No,Di,",
        "id,text,sender\n1,Hi,Ann\n2,Bye, Bob,\n3,Yes,Cy",
    ],
)
def test_a_row_whose_cells_have_shifted_is_a_bad_row(tmp_path, content):
    rows = predicted("sms", saved(tmp_path / "a.csv", content), status=1)
    assert [row["error"][:11] for row in rows[:3]] == ["", "The row has", ""]


@pytest.mark.parametrize("shape", ["{n},{text}", "{text},{n}", "Ann,{text},{n}", "{text}"])
@pytest.mark.parametrize("between", [0, 1, 99])
def test_two_stray_quotes_swallow_no_rows(tmp_path, shape, between):
    messages = ['"Soon', *["See you"] * between, 'He is 6"']
    lines = [shape.format(n="n", text="text")]
    lines += [shape.format(n=n, text=text) for n, text in enumerate(messages)]
    path = saved(tmp_path / "a.csv", "\n".join(lines))
    assert f"lines 2 to {between + 3}" in refusal("predict", "sms", path)
    assert len(predicted("sms", path, "--multiline")) == 1
    rows = rows_of(command("predict", "sms", path, "--no-multiline"))
    assert [row["text"] for row in rows] == messages


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [
        ("sms.arff", "sms", "ARFF"),
        ("fasttext.txt", "sms", "fastText's format. Save it as CSV"),
        ("adb-query.txt", "sms", "adb shell content query"),
        ("keel.dat", "cancer", "KEEL"),
        ("libsvm.txt", "cancer", "LIBSVM format. Save it as CSV"),
        ("diagnostic-no-header.csv", "cancer", "Wisconsin Diagnostic"),
    ],
)
def test_other_formats_are_refused_by_name(name, model, cause):
    assert cause in refusal("evaluate", model, CASES / name)
    assert cause in refusal("predict", model, CASES / name)


def test_no_option_is_advised_for_a_column_that_is_not_there(tmp_path):
    said = refusal("evaluate", "sms", saved(tmp_path / "a.txt", "See you at six\nThanks"))
    assert "a column for each of text, label" in said
    assert " --" not in said


def test_scores_may_be_separated_by_spaces():
    result = command("evaluate", "cancer", CASES / "spaces.txt", "--json")
    assert json.loads(result.stdout)["confusion"] == [[2, 0], [0, 1]]


def test_a_json_line_without_its_text_says_so():
    rows = predicted("sms", CASES / "phone-export.ndjson", status=1)
    assert [row["prediction"] or row["error"] for row in rows] == ["ham", "The row has no body"]


def test_quotes_that_are_not_doubled_are_named_by_line():
    rows = predicted("sms", CASES / "unescaped-quotes.csv", status=1)
    assert [row["error"][:24] for row in rows[:3]] == [
        f"Line {line} has a stray quote" for line in (2, 3, 4)
    ]
    assert not any(row["prediction"] for row in rows)


def test_a_zip_is_told_to_be_unzipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "text\nhi")
    assert "Unzip it" in refusal("predict", "sms", tmp_path / "a.zip")


def test_the_text_column_is_asked_for_among_many(tmp_path):
    header = ["", "Sent at (UTC, 24 h)", *(f"field {n}" for n in range(60)), "Inhalt"]
    path = saved(tmp_path / "a.csv", [header, *[[*range(62), SPAM]] * 3])
    said = refusal("predict", "sms", path)
    assert "It has 63 columns. Pass --column text=" in said
    assert "URGENT" not in said
    assert len(predicted("sms", path, "--column", "text=63", "--header", 1)) == 3


MESSAGES = [
    SPAM,
    "Text?",
    "TEXT",
    "Yes, at six; ok",
    'He said "no" twice',
    "Two\nlines",
    "Rs 1,000",
]
DAMAGES = ["none", "lost cell", "extra cell", "quotes", "byte", "blank", "header again", "title"]


def random_table(chance):
    """Its model, its rows under a header, and the places of the inputs. Ids are unique."""
    count = chance.randint(4, 30)
    if chance.random() < 0.3:
        model, inputs = "cancer", SAMPLES[0][1:10]
        columns = {name: [str(chance.randint(1, 10)) for _ in range(count)] for name in inputs}
    else:
        model, inputs = "sms", ["text"]
        pool = MESSAGES + chance.choice([WESTERN, RUSSIAN, JAPANESE, TURKISH])
        columns = {"text": chance.choices(pool, k=count)}
    columns["id"] = [f"r{number}" for number in range(count)]
    columns["sender"] = chance.choices(["Ann", "Bob Lee", "555 0100", ""], k=count)
    if chance.random() < 0.5:
        columns["note"] = chance.choices(["", "seen", "late, sorry"], k=count)
    header = chance.sample(list(columns), len(columns))
    return model, [header, *map(list, zip(*map(columns.get, header), strict=True))], inputs


def damaged(rows, damage, chance):
    separator, end = chance.choice(",;\t|"), chance.choice(["\n", "\r\n"])
    rows = [list(row) for row in rows]
    first, second = sorted(chance.sample(range(1, len(rows)), 2))
    at = chance.randrange(len(rows[0]))
    if damage == "lost cell":
        del rows[first][at]
    elif damage == "extra cell":
        rows[first].insert(at, chance.choice(["", "7", "spare"]))
    elif damage == "quotes":
        rows[first][at], rows[second][at] = "<" + rows[first][at], rows[second][at] + ">"
    elif damage == "byte":
        rows[first][rows[0].index("sender")] = "Zo^"
    elif damage in ("blank", "header again"):
        rows.insert(first, [""] * at if damage == "blank" else rows[0])
    elif damage == "title":
        rows[:0] = [["Weekly export"], []]
    text = delimited(rows, delimiter=separator, lineterminator=end)
    text = text.replace("<", '"').replace(">", '"')
    if damage == "byte":
        return text.encode().replace(b"^", b"\xeb")
    for encoding in chance.sample(["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp932"], 6):
        if text.encode(encoding, "replace").decode(encoding) == text:
            return text.encode(encoding)


@pytest.mark.parametrize("damage", DAMAGES)
def test_random_damage_is_never_misread(tmp_path, damage, seeds=range(12)):
    read = 0
    for seed in seeds:
        chance = random.Random(f"{damage} {seed}")
        model, table, inputs = random_table(chance)
        path = saved(tmp_path / "a.csv", damaged(table, damage, chance))
        result = command("predict", model, path, "--output", tmp_path / "out.jsonl")
        if result.exit_code and "couldn't be scored" not in result.stderr:
            assert re.search(r"lines? \d+ .*--(encoding|no-multiline)", result.stderr), seed
            continue
        read += 1
        rows = list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines()))
        truth = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
        bad = [row for row in rows if row["error"]]
        assert bool(bad) == bool(result.exit_code), seed
        assert not bad or damage in ("lost cell", "extra cell", "quotes"), seed
        # A stray quote may stay in its cell.
        loose = (lambda cell: cell.strip('"')) if damage == "quotes" else str
        scored = [[loose(row[n]) for n in ("id", *inputs)] for row in rows if not row["error"]]
        expected = [[loose(row[n]) for n in ("id", *inputs)] for row in truth]
        if damage == "quotes" and bad:  # a message cut in two is named by its first half
            scored = [row for row in scored if row[1] != "lines"]
        assert scored == [row for row in expected if row in scored], seed
        assert len(scored) + len(bad) >= len(expected), seed
    assert read
