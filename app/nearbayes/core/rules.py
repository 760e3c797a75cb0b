"""Validating inputs, with errors that never repeat them."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Annotated, Any, Generic, TypeVar

from pydantic import FailFast, GetPydanticSchema, TypeAdapter, ValidationError
from pydantic_core import core_schema

from nearbayes.core.errors import InputError, Problem

MAX_PROBLEMS = 100
MAX_EXPLAINED_ITEMS = 100
T = TypeVar("T")
Advice = Callable[[str], str | None]
"""From the name of an unknown field to a better message, if there is one."""
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,39}")


def one_of(forms: list[Any], code: str, message: str) -> GetPydanticSchema:
    """The first form that fits, or one problem in place of one for each form."""
    union = core_schema.union_schema(
        forms, mode="left_to_right", custom_error_type=code, custom_error_message=message
    )
    return GetPydanticSchema(lambda _type, _handler: union)


def problems_of(
    error: ValidationError, within: Sequence[str | int] = (), advice: Advice | None = None
) -> Iterator[Problem]:
    """Pydantic's errors, without the input that caused them."""
    for found in error.errors(include_url=False, include_context=False, include_input=False):
        loc, message = found["loc"], found["msg"]
        if found["type"] == "extra_forbidden":
            if advice and (better := advice(str(loc[-1]))):
                message = better
            if not _FIELD_NAME.fullmatch(str(loc[-1])):
                loc = (*loc[:-1], "(unknown field)")  # it may be a message sent as a key
        yield Problem(loc=(*within, *loc), msg=message, type=found["type"])


class Rule(Generic[T]):
    """Validates values of one type, at a cost that bad input can't inflate."""

    def __init__(self, kind: Any, advice: Advice | None = None) -> None:
        self.kind, self._advice = kind, advice
        self._one = TypeAdapter(kind).validator.validate_python
        self._many = TypeAdapter(Annotated[list[kind], FailFast()]).validator.validate_python

    def one(self, value: Any, within: Sequence[str | int] = ()) -> T:
        if isinstance(value, dict) and len(value) > MAX_PROBLEMS:
            value = dict(islice(value.items(), MAX_PROBLEMS))  # still wrong, and cheap to refuse
        try:
            valid: T = self._one(value)
        except ValidationError as error:
            problems = problems_of(error, within, self._advice)
            raise InputError(list(islice(problems, MAX_PROBLEMS))) from None
        return valid

    def many(self, values: Sequence[Any], within: Sequence[str | int] = ()) -> list[T]:
        try:
            valid: list[T] = self._many(values)
        except ValidationError:
            problems = chain.from_iterable(
                self.problems(value, (*within, index)) for index, value in enumerate(values)
            )
            raise InputError(list(islice(problems, MAX_PROBLEMS))) from None
        return valid

    def problems(self, value: Any, within: Sequence[str | int] = ()) -> list[Problem]:
        try:
            self.one(value, within)
        except InputError as error:
            return error.problems
        return []
