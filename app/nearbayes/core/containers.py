"""What callers hold their inputs in: lists, Series and data frames. pandas is never imported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nearbayes.core.errors import InputError


def is_frame(inputs: Any) -> bool:
    return hasattr(inputs, "columns")


def index_of(inputs: Any) -> Any:
    """The row labels of a pandas Series or DataFrame, and None for anything else."""
    return inputs.index if hasattr(inputs, "iloc") else None


def listed(inputs: Any, fields: Sequence[str]) -> list[Any]:
    """Refuses one input on its own, which would be taken apart into its letters, keys or cells."""
    index = index_of(inputs)
    is_row = index is not None and any(field in index for field in fields)
    if is_row or isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
        raise InputError.at(("inputs",), "Pass a list, even for one input", "list_type")
    return list(inputs)


def column_of(frame: Any, name: str) -> Any:
    if name not in frame.columns:
        raise InputError.at((name,), "Column required", "missing")
    if is_frame(column := frame[name]):
        raise InputError.at((name,), "Exactly one column must have this name", "columns")
    return column
