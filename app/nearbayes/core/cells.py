"""What a cell of a file or a data frame means, once a spreadsheet or pandas has changed it."""

import math
from typing import Any

import numpy as np

BLANKS = {"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}


def is_missing(cell: Any) -> bool:
    """Whether it is None, NaN or pandas.NA."""
    is_nan = isinstance(cell, float | np.floating) and math.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ == "NAType"


def sender_in(cell: Any) -> Any:
    """The sender as a string, or None if there is none. Anything else is left for the rule."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, int | np.integer) and not isinstance(cell, bool):
        return str(cell)
    return None if is_missing(cell) else cell
