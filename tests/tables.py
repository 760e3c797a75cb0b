"""Small tables, and the file commands run in process, where hundreds of runs are cheap."""

import csv
import io

from click.testing import CliRunner

from nearbayes.cli import main
from nearbayes.core.cancer.inputs import SCORE_NAMES
from support import SPAM

SAMPLES = [
    ["id", *SCORE_NAMES, "class"],
    ["1101", "5", "1", "2", "1", "2", "1", "3", "1", "1", "2"],
    ["1102", "8", "10", "9", "8", "7", "10", "6", "5", "1", "4"],
    ["1103", "4", "3", "5", "1", "2", "?", "7", "6", "2", "4"],
    ["1104", "1", "2", "3", "4", "5", "6", "2", "1", "1", "2"],
]
MESSAGES = [
    ["label", "text"],
    ["ham", "Café at noon, then the park; bring £5"],
    ["spam", SPAM],
    ["ham", '"Soon" he said'],
    ["ham", "see you tonight"],
]


def command(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def saved(path, content):
    if isinstance(content, list):
        content = delimited(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def predicted(*arguments, status=0, **options):
    result = command("predict", *arguments, **options)
    assert result.exit_code == status, result.stderr
    return rows_of(result)


def chances(rows):
    return [float(row["probability"]) for row in rows]
