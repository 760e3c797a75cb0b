import datetime
import json
import os
import pty
import signal
import subprocess
import sys
import termios
import time

import openpyxl
import pytest

from support import NEARBAYES, SPAM, run
from tables import MESSAGES, SAMPLES, command, predicted, saved

FORMULAS = ["=1+1", "+1+cmd", "-2+3", "@SUM(A1)", " =1", "{=1+1}", "<r><t>a&b</t></r>"]


def test_the_inputs_columns_come_first_and_none_is_lost(tmp_path):
    path = saved(tmp_path / "a.csv", [["n", "category", "Body"], ["007", "inbox", SPAM]])
    result = run("predict", "sms", path)
    header, row = result.stdout.splitlines()
    assert header == "n,input_category,Body,prediction,probability,category,warnings,error"
    assert row.startswith(f"007,inbox,{SPAM},spam,0.")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_bad_row_gets_its_reason_and_the_others_are_scored(tmp_path):
    good = SAMPLES[2]
    bad = [[*good[:2], "77", *good[3:]], good[:3] + good[4:], [*good, "spare"]]
    path = saved(tmp_path / "a.csv", [SAMPLES[0], *[good] * 2500, *bad, SAMPLES[1]])
    rows = predicted("cancer", path, status=1)
    assert [row["prediction"] for row in rows] == ["malignant"] * 2500 + [""] * 3 + ["benign"]
    assert [row["error"] for row in rows[2500:]] == [
        "cell_size_uniformity: A score is a whole number from 1 to 10",
        "The row has 10 of 11 cells",
        "The row has 12 cells for 11 columns",
        "",
    ]
    assert "3 of 2,504 rows" in (said := command("predict", "cancer", path).stderr)
    assert "row 2502: cell_size" in said


def test_texts_on_the_command_line():
    texts = [SPAM, "", "a" * 10_001]
    rows = predicted("sms", *(f"--text={text}" for text in texts), status=1)
    assert [row["prediction"] for row in rows] == ["spam", "ham", ""]
    assert rows[1]["warnings"] == "unfamiliar_text"
    assert "10000 characters" in rows[2]["error"]
    assert "aren't UTF-8" in command("predict", "sms", "--text", "caf\udce9").stderr


def test_the_threshold_is_the_options_or_else_the_servers(tmp_path):
    path, env = saved(tmp_path / "a.csv", SAMPLES[:2]), {"NEARBAYES_CANCER_THRESHOLD": "0"}
    assert predicted("cancer", path, env=env)[0]["prediction"] == "malignant"
    assert predicted("cancer", path, "--threshold", 0.5, env=env)[0]["prediction"] == "benign"


def test_a_message_stays_text_in_a_spreadsheet(tmp_path):
    path = saved(tmp_path / "a.csv", [["=head", "text"], *(["-5", text] for text in FORMULAS)])
    rows = predicted("sms", path)
    assert [row["text"] for row in rows] == [f"'{t}" for t in FORMULAS[:5]] + FORMULAS[5:]
    assert rows[0]["'=head"] == "-5"
    predicted("sms", path, "--output", tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in FORMULAS]


def test_typed_files_keep_their_types(tmp_path):
    book, sent = openpyxl.Workbook(), datetime.datetime(2026, 5, 4, 3, 2)
    for row in (["sent", "n", "n", "text"], [sent, 1.5, 2, 12345]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for output in ("out.xlsx", "out.jsonl"):
        assert predicted("sms", tmp_path / "a.xlsx", "--output", tmp_path / output) == []
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert row[:4] == (sent, 1.5, 2, 12345)
    assert list(record.values())[:4] == [sent.isoformat(), 1.5, 2, 12345]
    assert record["probability"] == pytest.approx(row[5])
    assert record["error"] is None


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_output_is_replaced_whole_or_not_at_all(tmp_path, name):
    output = saved(tmp_path / name, "earlier results")
    output.chmod(0o600)
    path = saved(tmp_path / "a.csv", [MESSAGES[0], *[MESSAGES[4]] * 2100, MESSAGES[0][::-1]])
    predicted("sms", path, "--output", output, status=1)
    assert output.read_text() == "earlier results"
    predicted("sms", saved(path, MESSAGES), "--output", output)
    assert output.read_bytes() != b"earlier results"
    assert output.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [path, output]


def test_a_cell_is_never_cut_to_fit_a_workbook(tmp_path):
    path = saved(tmp_path / "a.csv", [["note", "text"], ["x" * 40_000, "hi"]])
    result = command("predict", "sms", path, "--output", tmp_path / "out.xlsx")
    assert "Row 2 doesn't fit" in result.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_the_input_is_never_written_over(tmp_path):
    path = saved(tmp_path / "a.csv", MESSAGES)
    before = path.read_bytes()
    (tmp_path / "link.csv").symlink_to(path)
    predicted("sms", path, "--output", tmp_path / "link.csv", status=2)
    with path.open("a") as appended, path.open() as redirected:
        assert run("predict", "sms", path, stdout=appended, capture_output=False).returncode == 2
        assert run("predict", "sms", "-", "--output", path, stdin=redirected).returncode == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "sms",
        "sms absent.csv",
        "sms - --text hi",
        "cancer --text hi",
        "cancer - --lines",
        "cancer - --column scores=1,2",
        "sms - --column body",
        "sms - --column colour=2",
        "sms - --encoding hex",
        "sms - --threshold nan",
        "sms - --output out.pdf",
        "sms - --output absent/out.csv",
    ],
)
def test_wrong_usage(arguments):
    assert command("predict", *arguments.split(), input="hi").exit_code == 2


def test_a_pipe_is_read_and_a_terminal_shows_progress():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    options = {"input": SPAM, "stdout": subprocess.PIPE, "stderr": theirs, "capture_output": False}
    result = run("predict", "sms", "-", **options)
    os.close(theirs)
    assert b"Scoring" in os.read(ours, 4096)
    os.close(ours)
    assert f"{SPAM},spam," in result.stdout


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    path = saved(tmp_path / "a.csv", SAMPLES + SAMPLES[1:] * 2000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*NEARBAYES, "predict", "cancer", path], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_stopped_run_leaves_no_messages_behind(tmp_path):
    path = saved(tmp_path / "a.csv", MESSAGES + MESSAGES[1:] * 50_000)
    with subprocess.Popen([*NEARBAYES, "predict", "sms", path, "-o", tmp_path / "b.xlsx"]) as job:
        while job.poll() is None and not list(tmp_path.glob(".scoring-*/*")):
            time.sleep(0.01)
        job.terminate()
    assert job.returncode == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == [path]


STOPPED_IN_A_FINALIZER = """
import signal, time
from nearbayes.cli.process import cleaning_up_when_stopped

class Litter:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with cleaning_up_when_stopped():
    try:
        Litter()
        for _ in range(1000):
            time.sleep(0.01)
    finally:
        time.sleep(0.3)
        print("cleaned up")
"""


def test_a_stop_that_python_drops_is_repeated_and_does_not_cut_the_cleaning_short():
    job = subprocess.run([sys.executable, "-c", STOPPED_IN_A_FINALIZER], capture_output=True)
    assert (job.returncode, job.stdout) == (128 + signal.SIGTERM, b"cleaned up\n")


@pytest.mark.parametrize(
    ("shell", "cause"),
    [
        ('ulimit -f 1; "$@" predict sms a.csv -o out.xlsx', "File too large"),
        ('"$@" predict sms a.csv >/dev/full', "No space left"),
        ('"$@" predict sms a.csv >&-', "Standard output is closed"),
        ('"$@" evaluate sms a.csv >&-', "Standard output is closed"),
        ('"$@" predict sms - <&-', "Standard input: it is closed"),
    ],
)
def test_nowhere_to_read_or_write_is_one_plain_error(tmp_path, shell, cause):
    path = saved(tmp_path / "a.csv", MESSAGES)
    arguments = ["bash", "-c", shell, "bash", *NEARBAYES]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert cause in result.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_a_text_cut_in_the_middle_of_an_emoji_is_scored_from_json_lines():
    texts = ["Win cash \ud83d", "\ude00 hi \U0001f600", r"a path \ud83d"]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    scored = run("predict", "sms", "-", input=lines)
    assert scored.returncode == 0
    found = [line.split(",")[0] for line in scored.stdout.splitlines()[1:]]
    assert found == ["Win cash \ufffd", "\ufffd hi \U0001f600", r"a path \ud83d"]
