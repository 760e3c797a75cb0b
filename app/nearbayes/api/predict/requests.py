"""What a predict route is given: the request as plain data, and its options."""

from collections.abc import Mapping
from typing import Generic, NamedTuple
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from nearbayes.core.rules import MAX_EXPLAINED_ITEMS, Rule, T


class Request(NamedTuple):
    body: bytes
    query: bytes
    headers: Mapping[bytes, bytes]
    """By lower-case name."""
    version: str | None = None
    """The model version that the path asks for."""


class Options(BaseModel):
    """The query parameters of a predict route."""

    threshold: float = Field(
        default=None,  # type: ignore[assignment]  # absent, since a URL can't say null
        ge=0,
        le=1,
        allow_inf_nan=False,
        description="Replaces the model's own threshold.",
    )
    explain: bool = Field(
        default=False, description=f"Adds `explanation`; {MAX_EXPLAINED_ITEMS} items at most."
    )


@with_config(ConfigDict(extra="forbid"))
class Batch(TypedDict, Generic[T]):
    """Many requests, answered in order. One bad item refuses them all."""

    items: list[T]


_OPTIONS = Rule[Options](Options)
NO_OPTIONS = Options()


def read_options(query: bytes) -> Options:
    if not query:
        return NO_OPTIONS
    fields = dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True))
    return _OPTIONS.one(fields, ("query",))
