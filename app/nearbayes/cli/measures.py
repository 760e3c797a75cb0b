"""Counts and measures of quality, laid out for a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

RATES = ("accuracy", "precision", "recall", "specificity", "kappa", "mcc")
MEASURES = (*RATES, "auc", "brier", "log_loss", "calibration_error")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def aligned(rows: Iterable[Sequence[Any]]) -> str:
    """The first column to the left, and the others to the right."""
    cells = [list(map(_written, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else "n/a" if value is None else str(value)
