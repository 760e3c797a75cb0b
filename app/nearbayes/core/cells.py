"""What a cell of a file or a data frame means, once a spreadsheet or pandas has changed it."""

import math
import re
from typing import Any

import numpy as np

from nearbayes.core.column_names import plain

BLANKS = {"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
# pandas writes a column with gaps as 447700900123.0, and Excel writes 4.47701E+11.
_WRITTEN_AS_A_FLOAT = re.compile(r"[0-9]{1,17}\.0|[1-9](?:[.,][0-9]{1,16})?[eE]\+[01][0-9]")


def is_missing(cell: Any) -> bool:
    """Whether it is None, NaN or pandas.NA."""
    is_nan = isinstance(cell, float | np.floating) and math.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ == "NAType"


def sender_in(cell: Any) -> Any:
    """The sender as a string, or None if there is none. Anything else is left for the rule."""
    if isinstance(cell, str):
        if _WRITTEN_AS_A_FLOAT.fullmatch(cell.strip()):
            return str(round(float(cell.replace(",", "."))))
        # Read as a name, a blank such as NULL would speak for its message.
        return None if plain(cell) in BLANKS else cell
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, int | np.integer) and not isinstance(cell, bool):
        return str(cell)
    return None if is_missing(cell) else cell
