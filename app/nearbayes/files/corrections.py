"""Reading a table of corrections, whole or not at all."""

import re
from pathlib import Path

from nearbayes.core.sms.corrections import Corrections, Row
from nearbayes.core.sms.inputs import SMS
from nearbayes.files.reading.names import label_meanings, plain_label
from nearbayes.files.reading.options import ReadOptions, TableError
from nearbayes.files.results import unguarded
from nearbayes.files.table import open_table

_READING = ReadOptions(SMS, labelled=True, also=("host",), instead=("host",))
_MEANINGS = label_meanings(SMS)
_NO_OPTIONS = (
    ". Those options don't apply to corrections: save them as CSV or JSON Lines in UTF-8, "
    "with the columns label, text and host"
)
_PART = r"(?:[a-z0-9_-]|[^\x00-\x7f\s]){1,63}"
_HOST = re.compile(rf"(?:https?://|\*?\.)?((?:{_PART}\.){{1,20}}{_PART})[./]?")


def read_corrections(path: Path) -> Corrections:
    """One bad row refuses the table: a table with a row left out could trust what it shouldn't."""
    corrections = Corrections([], [])
    try:
        with open_table(path, _READING) as table:
            for chunk in table:
                if problem := next(chunk.problems(), ""):
                    raise TableError(problem)
                absent = [""] * len(chunk.numbers)
                labels, texts, hosts = (
                    chunk.texts[table.columns[field]] if field in table.columns else absent
                    for field in ("label", "text", "host")
                )
                meanings = {cell: _MEANINGS.get(plain_label(cell)) for cell in set(labels)}
                for number, label, text, host in zip(
                    chunk.numbers, labels, texts, hosts, strict=True
                ):
                    if problem := _add(corrections, meanings[label], text, host.strip()):
                        raise TableError(f"row {number}: {problem}")
                    if text.strip():
                        corrections.text_numbers.append(number)
    except OSError as error:
        raise TableError(f"{path} can't be read: {error.strerror}") from None
    except TableError as error:
        raise TableError(f"{error}{_NO_OPTIONS if ' --' in str(error) else ''}") from None
    return corrections


def _add(corrections: Corrections, label: str | None, text: str, host: str) -> str:
    """Or else say what is wrong with the row."""
    if not label:
        return f"Its label must be one of {', '.join(SMS.meanings)}"
    if bool(text.strip()) == bool(host):
        return "It needs either a text or a host, and not both"
    if not host:
        corrections.texts.append(Row(label, unguarded(text)))
    elif name := _HOST.fullmatch(host.lower()):
        corrections.hosts.append(Row(label, name[1]))
    else:
        return "A host is like relay-app.example, with no path or port"
    return ""
