"""What a valid cytology sample is."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Annotated, Any, NotRequired

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, GetPydanticSchema, WithJsonSchema, with_config
from pydantic_core import core_schema as schema
from typing_extensions import TypedDict

from nearbayes.core import answers
from nearbayes.core.description import NO, YES, Description
from nearbayes.core.errors import InputError, Problem
from nearbayes.core.rules import MAX_PROBLEMS, Rule, listed

MISSING = 0  # stands for an absent bare_nuclei in an array of scores
Scores = NDArray[np.uint8]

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

SAMPLE = Rule[CancerSample](
    CancerSample, lambda field: OTHER_TABLE if OTHER_TABLE_FIELD.fullmatch(field) else None
)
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


def scores_of(inputs: Any) -> Scores:
    """Validate mappings by score name, a data frame, or an array of nine columns."""
    if hasattr(inputs, "columns"):  # a data frame is matched by name, never by position
        if absent := [name for name in SCORE_NAMES if name not in inputs.columns]:
            raise InputError.at((absent[0],), "Column required", "missing")
        inputs = np.column_stack([np.asarray(inputs[name]) for name in SCORE_NAMES])
    if isinstance(inputs, np.ndarray):
        return scores_of_array(inputs)
    return scores_of_samples(SAMPLE.many(listed(inputs)))


def _sample(*scores: int | None) -> dict[str, Any]:
    return dict(zip(SCORE_NAMES, scores, strict=True))


CANCER = Description(
    name="cancer",
    summary="Breast cytology: benign or malignant (for research, not diagnosis)",
    labels=("benign", "malignant"),
    meanings={"benign": ("2", "b", *NO), "malignant": ("4", "m", *YES)},
    positive_meanings=("malignant",),
    fields=SCORE_NAMES,
    item=SAMPLE,
    to_batch=scores_of_samples,
    examples={
        "malignant": _sample(8, 10, 10, 8, 7, 10, 9, 7, 1),
        "benign, without bare_nuclei": _sample(5, 1, 1, 1, 2, None, 3, 1, 1),
    },
    prediction=answers.CancerPrediction,
    answer=answers.CancerAnswer,
    batch_answer=answers.CancerBatchAnswer,
)
