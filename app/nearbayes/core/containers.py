"""What callers hold their inputs in: lists, Series and data frames. pandas is never imported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nearbayes.core.column_names import columns_named, plain_name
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


def places_of(frame: Any, field: str) -> list[int]:
    """The columns that could be `field`: those with its very name, or else as in a file."""
    names = [name if isinstance(name, str) else "" for name in frame.columns]
    exact = [at for at, name in enumerate(names) if name == field]
    return exact or columns_named(field, list(map(plain_name, names)))


def column_of(frame: Any, field: str) -> Any:
    names = [frame.columns[at] for at in places_of(frame, field)]
    if not names:
        raise InputError.at((field,), "Column required", "missing")
    if len(names) > 1:
        problem = f"Exactly one column must have this name, but it could be {' or '.join(names)}"
        raise InputError.at((field,), problem, "columns")
    return frame[names[0]]
