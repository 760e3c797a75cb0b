"""Which column holds each field, or else the option that would settle it."""

import re
from collections import Counter
from collections.abc import Sequence

from nearbayes.core.cancer.inputs import OTHER_TABLE, OTHER_TABLE_FIELD, SCORE_NAMES
from nearbayes.files.reading.names import named_columns
from nearbayes.files.reading.options import ReadOptions, TableError

MAX_COLUMNS = 16_384  # as in a spreadsheet
_NAME = re.compile(r"[^\W\d][\w.#()/-]{0,29}( [\w.#()/-]{1,20}){0,3}")
_MEASUREMENT = re.compile(r"\s*\d*[.,]\d*[1-9]\d*\s*")
_LISTED = 20


def find_columns(
    header: list[str],
    reading: ReadOptions,
    below: Sequence[list[str]] = (),
    known: dict[str, int] | None = None,
) -> dict[str, int]:
    """The place of each field that is needed, or an error with the option that settles it."""
    if len(header) > MAX_COLUMNS:
        raise TableError(f"it has more than {MAX_COLUMNS:,} columns, which is the limit")
    named = {field: [at] for field, at in (known or {}).items() if field not in reading.columns}
    named |= named_columns(header, reading)
    for field, name in reading.columns.items():
        if name.isdecimal():
            named[field] = [at for at in range(len(header)) if str(at + 1) == name]
        if name and not named.get(field):
            raise TableError(f"it has no column {name!r}. {_listing(header)}")
    taken = {named[field][0] for field in reading.columns if field in named}
    fields = [*reading.model.fields, *["label"] * reading.labelled, *reading.also]
    columns = {}
    for field in fields:
        places = [at for at in named.get(field, []) if field in reading.columns or at not in taken]
        if len(places) > 1:
            which = " and ".join(f"{at + 1} ({header[at].strip()})" for at in places)
            raise TableError(
                f"columns {which} could each be the {field}. "
                f"Choose one, as in --column {field}={places[0] + 1}"
            )
        if places:
            columns[field] = places[0]
    optional = ["bare_nuclei", *reading.also]
    if columns.keys() & reading.instead:
        optional.append("text")
    if absent := [field for field in fields if field not in (*columns, *optional)]:
        raise TableError(_advice(absent, header, below))
    if len(set(columns.values())) < len(columns):
        raise TableError("--column gives one column to two fields")
    return columns


def _advice(absent: list[str], header: list[str], below: Sequence[list[str]]) -> str:
    if "text" in absent:
        return _advice_on_text(header, below)
    if len(set(absent) & set(SCORE_NAMES)) > 4:
        return _advice_on_scores(header)
    options = " ".join(f"--column {field}=COLUMN" for field in absent)
    return (
        f"no column is named {' or '.join(absent)}. {_listing(header)} "
        f"Pass {options} with a name or number"
    )


def _advice_on_text(header: list[str], below: Sequence[list[str]]) -> str:
    letters = Counter[int]()
    for row in below:
        letters.update({at: sum(map(str.isalpha, c)) for at, c in enumerate(row[: len(header)])})
    names = _names(header)
    likely = [
        f"{at + 1} ({names[at]})" if at in names else str(at + 1)
        for at, _ in (+letters).most_common(3)
    ]
    return (
        f"no column is named text. {_listing(header)} Pass --column text=COLUMN with a name or "
        f"number{': the likeliest are ' if likely else ''}{', '.join(likely)}. "
        "With a number, add --header ROW if there is a header. "
        "If each line is one message, pass --lines"
    )


def _advice_on_scores(header: list[str]) -> str:
    named = sum(bool(OTHER_TABLE_FIELD.fullmatch(name.strip())) for name in header)
    measured = sum(bool(_MEASUREMENT.fullmatch(cell)) for cell in header)
    if named > 2 or (30 <= len(header) <= 33 and measured > 20):
        return OTHER_TABLE
    if len(header) < len(SCORE_NAMES) - 1:
        return (
            f"each score needs a column of its own. {_listing(header)} "
            f"Save it as CSV, with the columns {', '.join(SCORE_NAMES)}"
        )
    names = [f"V{n}" if "V9" in header else str(n) for n in range(1, 10)]
    return (
        f"no header names the scores, and their order is never guessed. {_listing(header)} "
        f"Give the names or numbers of the columns for {', '.join(SCORE_NAMES)}, in that "
        f"order, as in --column scores={','.join(names)}. "
        "With numbers, add --header ROW if there is a header"
    )


def _names(header: list[str]) -> dict[int, str]:
    """The cells that may be shown: none if the row could be data, with a message or scores."""
    cells = {at: cell.strip() for at, cell in enumerate(header) if cell.strip()}
    names = {at: cell for at, cell in cells.items() if _NAME.fullmatch(cell)}
    terse = all(name.count(" ") < 2 for name in names.values())
    sure = len(names) == len(cells) and (terse or len(cells) > 4)
    return names if sure or len(names) >= max(0.8 * len(cells), 8) else {}


def _listing(header: list[str]) -> str:
    names = _names(header)
    if 0 < len(names) <= _LISTED:
        return f"Its columns {'are' if len(names) == len(header) else 'include'}: " + (
            f"{', '.join(names.values())}."
        )
    return f"It has {len(header):,} column{'s' * (len(header) != 1)}."
