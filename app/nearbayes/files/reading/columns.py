"""Which column holds each field, or else the option that would settle it."""

import re
from collections.abc import Sequence

from nearbayes.core.cancer.inputs import OTHER_TABLE, is_other_table
from nearbayes.core.column_names import columns_named, plain, plain_name
from nearbayes.files.reading.options import ReadOptions, TableError

MAX_COLUMNS = 16_384  # as in a spreadsheet
_SHORT_NAME = re.compile(r"[^\W\d][\w.#()/-]{0,29}( [\w.#()/-]{1,20})?")
_MOST_LISTED = 20


def named_columns(row: Sequence[str], reading: ReadOptions) -> dict[str, list[int]]:
    """The fields that `row` names if it is the header, each with the columns that could be it."""
    names = [plain_name(cell) for cell in row]
    if "prediction" in names:  # a scored file's category is the model's opinion, not a label
        names = ["" if name == "category" else name for name in names]
    fields = (*reading.model.fields, "label", "id", *reading.also)
    named = {field: columns_named(field, names) for field in fields}
    if "text" in named:  # "Text?" is a message
        named["text"] = [at for at in named["text"] if not re.search("[?!？！]", row[at])]
    for field, name in reading.columns.items():
        if not name.isdecimal():
            named[field] = [
                at for at, cell in enumerate(row) if name and plain(cell) == plain(name)
            ]
    return {field: places for field, places in named.items() if places}


def find_columns(header: list[str], reading: ReadOptions) -> dict[str, int]:
    """The place of each field that is needed, or an error with the option that settles it."""
    if len(header) > MAX_COLUMNS:
        raise TableError(f"it has more than {MAX_COLUMNS:,} columns, which is the limit")
    named = named_columns(header, reading)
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
    needed = [field for field in fields if field not in optional]
    if absent := [field for field in needed if field not in columns]:
        raise TableError(_advice(absent, needed, header, reading))
    if len(set(columns.values())) < len(columns):
        raise TableError("--column gives one column to two fields")
    return columns


def _advice(absent: list[str], needed: list[str], header: list[str], reading: ReadOptions) -> str:
    scores_are_unnamed = len(absent) > 4
    if scores_are_unnamed and is_other_table(header):
        return OTHER_TABLE
    problem = f"no column is named {' or '.join(absent)}. {_listing(header)}"
    if len(header) < len(needed):
        return f"{problem} Save it as CSV, with a column for each of {', '.join(needed)}"
    if scores_are_unnamed:
        advice = (
            "no header names the scores, and their order is never guessed. "
            f"{_listing(header)} Pass --column scores=A,B,C,... with the names or numbers of the "
            f"columns for {', '.join(reading.model.fields)}, in that order"
        )
    else:
        options = " ".join(f"--column {field}=COLUMN" for field in absent)
        advice = f"{problem} Pass {options} with a name or number"
    advice += ". With a number, add --header ROW if there is a header"
    if needed == ["text"]:
        advice += ". If it is plain text, with a message a line, pass --lines"
    return advice


def _listing(header: list[str]) -> str:
    """The names are shown only if all are short, for the row may be data, with a message."""
    names = [cell.strip() for cell in header if cell.strip()]
    if 0 < len(names) <= _MOST_LISTED and all(map(_SHORT_NAME.fullmatch, names)):
        return f"Its columns are: {', '.join(names)}."
    return f"It has {len(header):,} column{'s' * (len(header) != 1)}."
