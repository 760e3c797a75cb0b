"""What a valid cytology sample and a valid text message are."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Annotated, Any, Generic, NotRequired, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    ConfigDict,
    FailFast,
    Field,
    GetPydanticSchema,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    with_config,
)
from pydantic_core import core_schema as schema
from typing_extensions import TypedDict

from nearbayes.core.errors import InputError, Problem

MAX_TEXT_CHARACTERS = 10_000
MAX_PROBLEMS = 100
MISSING = 0  # stands for an absent bare_nuclei in an array of scores
Scores = NDArray[np.uint8]
T = TypeVar("T")

_RULE = "A score is a whole number from 1 to 10"
_WRITTEN_SCORE = r"^(10|[1-9])(\.0+)?$"
_FORMS: list[Any] = [
    schema.int_schema(ge=1, le=10, strict=True),
    # Lax integers alone would let booleans through.
    schema.chain_schema(
        [
            schema.union_schema(
                [schema.float_schema(strict=True), schema.str_schema(pattern=_WRITTEN_SCORE)]
            ),
            schema.int_schema(ge=1, le=10),
        ]
    ),
]
_DOCUMENTED_FORMS = [
    {"type": "integer", "minimum": 1, "maximum": 10},
    {"type": "string", "pattern": _WRITTEN_SCORE},
]
_GAP = schema.no_info_after_validator_function(lambda _: None, schema.literal_schema([None, "?"]))


def _one_of(forms: list[Any], rule: str) -> GetPydanticSchema:
    union = schema.union_schema(
        forms, mode="left_to_right", custom_error_type="score", custom_error_message=rule
    )
    return GetPydanticSchema(lambda _type, _handler: union)


Score = Annotated[
    int | float | str, _one_of(_FORMS, _RULE), WithJsonSchema({"anyOf": _DOCUMENTED_FORMS})
]
OptionalScore = Annotated[
    int | float | str | None,
    _one_of([*_FORMS, _GAP], f'{_RULE}, or null or "?" if unknown'),
    WithJsonSchema({"anyOf": [*_DOCUMENTED_FORMS, {"type": "null"}, {"const": "?"}]}),
    Field(default=None),
]
Text = Annotated[str, Field(strict=True, max_length=MAX_TEXT_CHARACTERS)]


@with_config(ConfigDict(extra="forbid"))
class CancerSample(TypedDict):
    """The nine scores of a fine-needle aspirate, from 1 (most normal) to 10."""

    clump_thickness: Score
    cell_size_uniformity: Score
    cell_shape_uniformity: Score
    marginal_adhesion: Score
    single_epithelial_cell_size: Score
    bare_nuclei: NotRequired[OptionalScore]
    bland_chromatin: Score
    normal_nucleoli: Score
    mitoses: Score


@with_config(ConfigDict(extra="forbid"))
class SmsMessage(TypedDict):
    """One text message."""

    text: Text


SCORE_NAMES = tuple(CancerSample.__annotations__)
BARE_NUCLEI = SCORE_NAMES.index("bare_nuclei")

OTHER_TABLE_FIELD = re.compile(
    r"(?i)((mean|worst).)?(radius|texture|perimeter|area|smoothness|compactness|concavity"
    r"|concave.points|symmetry|fractal.dimension)(.(mean|se|worst|error)|\d)?"
)
OTHER_TABLE = (
    "This belongs to the Wisconsin Diagnostic table (30 measurements). The model takes the "
    f"Wisconsin Original table's nine scores: {', '.join(SCORE_NAMES)}"
)
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,39}")


def problems_of(error: ValidationError, within: Sequence[str | int] = ()) -> Iterator[Problem]:
    """Pydantic's errors, without the input that caused them."""
    for found in error.errors(include_url=False, include_context=False, include_input=False):
        loc, message = found["loc"], found["msg"]
        if found["type"] == "extra_forbidden":
            if OTHER_TABLE_FIELD.fullmatch(str(loc[-1])):
                message = OTHER_TABLE
            elif not _FIELD_NAME.fullmatch(str(loc[-1])):
                loc = (*loc[:-1], "(unknown field)")  # it may be a message sent as a key
        yield Problem(loc=(*within, *loc), msg=message, type=found["type"])


class Rule(Generic[T]):
    """Validates values of one type, at a cost that bad input can't inflate."""

    def __init__(self, kind: Any) -> None:
        self._one = TypeAdapter(kind).validator.validate_python
        self._many = TypeAdapter(Annotated[list[kind], FailFast()]).validator.validate_python

    def one(self, value: Any, within: Sequence[str | int] = ()) -> T:
        if isinstance(value, dict) and len(value) > MAX_PROBLEMS:
            value = dict(islice(value.items(), MAX_PROBLEMS))  # still wrong, and cheap to refuse
        try:
            valid: T = self._one(value)
        except ValidationError as error:
            raise InputError(list(islice(problems_of(error, within), MAX_PROBLEMS))) from None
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


SAMPLE = Rule[CancerSample](CancerSample)
MESSAGE = Rule[SmsMessage](SmsMessage)
TEXT = Rule[str](Text)
_in_order = itemgetter(*SCORE_NAMES)


def scores_of_samples(samples: Sequence[CancerSample]) -> Scores:
    """Samples that SAMPLE has validated, as an array."""
    for sample in samples:
        if sample["bare_nuclei"] is None:
            sample["bare_nuclei"] = MISSING
    flat = bytes(chain.from_iterable(map(_in_order, samples)))
    return np.frombuffer(flat, np.uint8).reshape(-1, len(SCORE_NAMES))


def scores_of_array(array: NDArray[Any]) -> Scores:
    """Validate nine numeric columns in the order of SCORE_NAMES; NaN is a missing score."""
    if array.ndim != 2 or array.shape[1] != len(SCORE_NAMES) or array.dtype.kind not in "iuf":
        raise InputError.at(("samples",), "An array of samples has nine numeric columns", "shape")
    valid = (array >= 1) & (array <= 10) & (array == np.floor(array))
    scores: Scores = np.where(valid, array, MISSING).astype(np.uint8)
    valid[:, BARE_NUCLEI] |= np.isnan(array[:, BARE_NUCLEI])
    if not valid.all():
        wrong = np.argwhere(~valid)[:MAX_PROBLEMS].tolist()
        raise InputError(
            [Problem(loc=(row, SCORE_NAMES[at]), msg=_RULE, type="score") for row, at in wrong]
        )
    return scores
