"""What the items of both models share: an optional id, and how they are held once valid."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from pydantic import Field, WithJsonSchema
from pydantic_core import core_schema as schema

from nearbayes.core.errors import InputError
from nearbayes.core.rules import Rule, one_of

_MAX_PROBLEMS_AN_ITEM = 10
_LONGEST_ID = 128
Id = Annotated[
    str | int | None,
    one_of(
        [
            schema.none_schema(),
            schema.str_schema(max_length=_LONGEST_ID, strict=True),
            schema.int_schema(strict=True),
            schema.chain_schema([schema.is_instance_schema(np.integer), schema.int_schema()]),
        ],
        "id",
        f"An id is a string of up to {_LONGEST_ID} characters, or an integer",
    ),
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "string", "maxLength": _LONGEST_ID},
                {"type": "integer"},
                {"type": "null"},
            ]
        }
    ),
    Field(description="Comes back unchanged, with this item's answer."),
]
_ID = Rule[str | int | None](Id)


class Item(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A valid item.

    Its fields' types are the plainest spelling that the model's rule accepts, with the rule's own
    bounds. msgspec checks those as it parses, in a fifth of the time; the rule judges all else.
    """

    id: Annotated[str, msgspec.Meta(max_length=_LONGEST_ID)] | int | None = None


def _id_of(value: Any) -> str | int | None:
    """The id of an item that may be bad, if the id itself is good."""
    given = value.get("id") if isinstance(value, Mapping) else None
    return None if given is None or _ID.problems(given) else _ID.one(given)


def ids_of(values: Sequence[Any]) -> list[str | int | None] | None:
    return None if set(map(type, values)) <= {str} else list(map(_id_of, values))


def sift(rule: Rule[Item], values: Sequence[Any]) -> tuple[list[Item], dict[int, dict[str, Any]]]:
    """The valid items, and the answers to the others by index: each has an `id` and `error`."""
    items, bad_items = [], {}
    for index, value in enumerate(values):
        try:
            items.append(rule.one(value))
        except InputError as error:
            named = {} if (given := _id_of(value)) is None else {"id": given}
            bad_items[index] = {**named, "error": error.problems[:_MAX_PROBLEMS_AN_ITEM]}
    return items, bad_items
