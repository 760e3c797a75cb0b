"""What a predict route is given: the request as plain data, and its body and options."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from nearbayes.core.answers import Flag
from nearbayes.core.errors import InputError
from nearbayes.core.predictor import Predictor
from nearbayes.core.rules import MAX_EXPLAINED_ITEMS, Rule


class Request(NamedTuple):
    body: bytes
    query: bytes
    headers: Mapping[bytes, bytes]
    """By lower-case name."""
    version: str | None = None
    """The model version that the path asks for."""


def batch_type(name: str, item: Any) -> Any:
    """What the body of a batch is. Generated clients name a class after it."""
    batch = TypedDict(name, {"items": list[item]})  # type: ignore[misc]  # noqa: UP013
    batch.__doc__ = "Many requests, answered in order."
    return with_config(ConfigDict(extra="forbid"))(batch)


class Options(BaseModel):
    """The query parameters of a predict route."""

    model_config = ConfigDict(extra="forbid", frozen=True)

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

    def applied_to(self, model: Predictor[Any]) -> Predictor[Any]:
        """The predictor that answers a request with these options."""
        return model


class BatchOptions(Options):
    partial: bool = Field(
        default=False, description="A bad item gets `error` in its place, and the rest are scored."
    )


class SmsOptions(Options):
    flag: Flag = Field(
        default=None,  # type: ignore[arg-type]  # absent, since a URL can't say null
        description="What counts as spam. With `scam`, a promotion is ham.",
    )

    def applied_to(self, model: Predictor[Any]) -> Predictor[Any]:
        try:
            return model.flagging(self.flag)
        except InputError as error:
            raise error.within("query") from None


class SmsBatchOptions(SmsOptions, BatchOptions):
    pass


Kind = TypeVar("Kind", bound=Options)


@cache
def _rule(kind: type[Options]) -> Rule[Any]:
    advice = f"There is no such parameter: choose from {', '.join(kind.model_fields)}"
    return Rule(kind, lambda _: advice)


@lru_cache(32)  # a caller sends the same query every time
def _read(query: bytes, kind: type[Options]) -> Any:
    fields = dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True))
    return _rule(kind).one(fields, ("query",))


def read_options(query: bytes, kind: type[Kind]) -> Kind:
    return cast(Kind, _read(query, kind))
