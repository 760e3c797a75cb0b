"""Every row is read right, or is named in an error, or the file is refused with advice."""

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


def texts(*arguments, **options):
    return [row["text"] for row in predicted("sms", *arguments, **options)]


def refusal(*arguments):
    result = command(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("sound", [WESTERN[:1], WESTERN * 3000, RUSSIAN, JAPANESE])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_one_windows_byte_in_utf_8_is_refused_by_line(tmp_path, sound, end):
    content = end.join(["text", *sound, ""]).encode() + b"See you at the caf\xe9"
    said = refusal("predict", "sms", saved(tmp_path / "a.csv", content))
    assert f"line {len(sound) + 2} isn't UTF-8" in said
    assert "it may be" not in said


@pytest.mark.parametrize(
    ("written", "encoding"), [(RUSSIAN, "cp1251"), (JAPANESE, "shift_jis"), (TURKISH, "cp1254")]
)
def test_another_encoding_is_refused_with_its_name(tmp_path, written, encoding):
    path = saved(tmp_path / "a.csv", "\n".join(["text", *written]).encode(encoding))
    named = re.search(r"line 2 .* --encoding (\S+)", refusal("predict", "sms", path))[1]
    assert texts(path, "--encoding", named) == written
    assert "line 2 isn't ascii" in refusal("predict", "sms", path, "--encoding", "ascii")


@pytest.mark.parametrize("header", [[], ["text"]])
def test_a_message_is_not_taken_for_the_header(tmp_path, header):
    messages = ["Lunch at noon", "Call me", "Text?", "See you", *["TEXT", "text"] * len(header)]
    assert texts(saved(tmp_path / "a.csv", "\n".join(header + messages))) == messages


@pytest.mark.parametrize(
    ("content", "option"),
    [("Hi\nCall me\nMessage\nBye", []), ("1,Hi\n2,Call me\n3,Message\n4,Bye", ["text=2"])],
)
def test_rows_above_a_likely_header_are_not_skipped_unasked(tmp_path, content, option):
    path = saved(tmp_path / "a.csv", content)
    assert "--header 3" in refusal("predict", "sms", path)
    assert len(predicted("sms", path, "--header", 3)) == 1
    assert len(predicted("sms", path, "--header", 0, *(f"--column={o}" for o in option))) == 4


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
def test_two_stray_quotes_swallow_no_rows(tmp_path, shape):
    messages = ['"Soon', *["See you"] * 99, 'He is 6"']
    lines = [shape.format(n="n", text="text")]
    lines += [shape.format(n=n, text=text) for n, text in enumerate(messages)]
    path = saved(tmp_path / "a.csv", "\n".join(lines))
    assert "lines 2 to 102" in refusal("predict", "sms", path)
    assert len(predicted("sms", path, "--multiline")) == 1
    rows = rows_of(command("predict", "sms", path, "--no-multiline"))
    assert [row["text"] for row in rows] == messages


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [
        ("sms.arff", "sms", "ARFF"),
        ("keel.dat", "cancer", "KEEL"),
        ("libsvm.txt", "cancer", "LIBSVM format. Save it as CSV"),
        ("diagnostic-no-header.csv", "cancer", "Wisconsin Diagnostic"),
    ],
)
def test_other_formats_are_refused_by_name(name, model, cause):
    assert cause in refusal("evaluate", model, CASES / name)
    assert cause in refusal("predict", model, CASES / name)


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


def test_the_likely_text_column_is_shown_among_many(tmp_path):
    header = ["", "Sent at (UTC, 24 h)", *(f"field {n}" for n in range(60)), "Inhalt"]
    path = saved(tmp_path / "a.csv", [header, *[[*range(62), SPAM]] * 3])
    said = refusal("predict", "sms", path)
    assert "likeliest are 63 (Inhalt)" in said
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
def test_random_damage_is_never_misread(tmp_path, damage):
    read = 0
    for seed in range(12):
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
