"""What a valid cytology sample is."""

import re
from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Any, NotRequired

import msgspec
import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, ConfigDict, WithJsonSchema, with_config
from pydantic_core import core_schema as schema
from typing_extensions import TypedDict

from nearbayes.core import answers
from nearbayes.core.cells import is_missing
from nearbayes.core.containers import column_of, is_frame, listed, places_of
from nearbayes.core.description import NO, YES, Description
from nearbayes.core.errors import InputError, Problem
from nearbayes.core.items import Id, Item
from nearbayes.core.rules import MAX_PROBLEMS, Rule, one_of

MISSING = 0  # stands for an absent bare_nuclei in an array of scores
Scores = NDArray[np.uint8]

_LOWEST, _HIGHEST = 1, 10
_RULE = f"A score is a whole number from {_LOWEST} to {_HIGHEST}"
_WRITTEN_SCORE = r"^(10|[1-9])(\.0+)?$"
_FORMS: list[Any] = [
    schema.int_schema(ge=_LOWEST, le=_HIGHEST, strict=True),
    # Lax integers alone would let booleans through.
    schema.chain_schema(
        [
            schema.union_schema(
                [schema.float_schema(strict=True), schema.str_schema(pattern=_WRITTEN_SCORE)]
            ),
            schema.int_schema(ge=_LOWEST, le=_HIGHEST),
        ]
    ),
]
_DOCUMENTED_FORMS = [
    {"type": "integer", "minimum": _LOWEST, "maximum": _HIGHEST},
    {"type": "string", "pattern": _WRITTEN_SCORE},
]


def _gap(value: Any) -> None:
    """Accepts None, "?", NaN and pandas.NA."""
    is_mark = isinstance(value, str) and value == "?"
    if not (is_mark or is_missing(value)):
        raise ValueError


Score = Annotated[
    int | float | str, one_of(_FORMS, "score", _RULE), WithJsonSchema({"anyOf": _DOCUMENTED_FORMS})
]
OptionalScore = Annotated[
    int | float | str | None,
    one_of(
        [*_FORMS, schema.no_info_plain_validator_function(_gap)],
        "score",
        f'{_RULE}, or null or "?" if unknown',
    ),
    WithJsonSchema({"anyOf": [*_DOCUMENTED_FORMS, {"type": "null"}, {"const": "?"}]}),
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
    id: NotRequired[Id]


SCORE_NAMES = tuple(name for name in CancerSample.__annotations__ if name != "id")
BARE_NUCLEI = SCORE_NAMES.index("bare_nuclei")

_OTHER_TABLE_FIELD = re.compile(
    r"(?i)((mean|worst).)?(radius|texture|perimeter|area|smoothness|compactness|concavity"
    r"|concave.points|symmetry|fractal.dimension)(.(mean|se|worst|error)|\d)?"
)
OTHER_TABLE = (
    "This belongs to the Wisconsin Diagnostic table (30 measurements). The model takes the "
    f"Wisconsin Original table's nine scores: {', '.join(SCORE_NAMES)}"
)
_OTHER_TABLE_WIDTHS = (30, 31, 32)  # with or without its id and diagnosis

_PlainScore: Any = Annotated[int, msgspec.Meta(ge=_LOWEST, le=_HIGHEST)]
_Sample: Any = msgspec.defstruct(
    "Sample",
    [
        (name, _PlainScore | None, None) if name == "bare_nuclei" else (name, _PlainScore)
        for name in SCORE_NAMES
    ],
    bases=(Item,),
    kw_only=True,
)
SAMPLE = Rule[Item](
    Annotated[CancerSample, AfterValidator(lambda valid: _Sample(**valid))],
    lambda field: OTHER_TABLE if _OTHER_TABLE_FIELD.fullmatch(field) else None,
)
_in_order = attrgetter(*SCORE_NAMES)


def scores_of_samples(samples: Sequence[Any]) -> Scores:
    """Valid samples, as an array."""
    for sample in samples:
        if sample.bare_nuclei is None:
            sample.bare_nuclei = MISSING
    flat = b"".join(map(bytes, map(_in_order, samples)))
    return np.frombuffer(flat, np.uint8).reshape(-1, len(SCORE_NAMES))


def is_other_table(header: Sequence[str]) -> bool:
    """Whether a table that doesn't name the scores has the names or width of the Diagnostic one."""
    foreign = sum(bool(_OTHER_TABLE_FIELD.fullmatch(name.strip())) for name in header)
    return foreign > 2 or len(header) in _OTHER_TABLE_WIDTHS


def _check_shape(array: NDArray[Any]) -> None:
    if array.ndim == 2 and array.shape[1] in _OTHER_TABLE_WIDTHS:
        raise InputError.at(("samples",), OTHER_TABLE, "shape")
    if array.ndim != 2 or array.shape[1] != len(SCORE_NAMES) or array.dtype.kind not in "iuf":
        raise InputError.at(("samples",), "An array of samples has nine numeric columns", "shape")


def scores_of_array(array: NDArray[Any]) -> Scores:
    """Validate nine numeric columns in the order of SCORE_NAMES; NaN is a missing score."""
    _check_shape(array)
    if hasattr(array, "filled"):  # a masked score is a missing one
        array = np.ma.filled(array.astype(float), np.nan)
    valid = (array >= _LOWEST) & (array <= _HIGHEST) & (array == np.floor(array))
    scores: Scores = np.where(valid, array, MISSING).astype(np.uint8)
    valid[:, BARE_NUCLEI] |= np.isnan(array[:, BARE_NUCLEI])
    if not valid.all():
        wrong = np.argwhere(~valid)[:MAX_PROBLEMS].tolist()
        raise InputError(
            [Problem(loc=(row, SCORE_NAMES[at]), msg=_RULE, type="score") for row, at in wrong]
        )
    return scores


def _columns(frame: Any) -> list[NDArray[Any]]:
    """A data frame is matched by name, never by position."""
    has_scores = any(places_of(frame, name) for name in SCORE_NAMES)
    if not has_scores and is_other_table(list(map(str, frame.columns))):
        raise InputError.at(("samples",), OTHER_TABLE, "shape")
    return [np.asarray(column_of(frame, name)) for name in SCORE_NAMES]


def _mappings(inputs: Any) -> list[Any]:
    if is_frame(inputs):
        rows = zip(*(column.tolist() for column in _columns(inputs)), strict=True)
        return [_sample(*row) for row in rows]
    if isinstance(inputs, np.ndarray):
        _check_shape(inputs)
        return [_sample(*row) for row in inputs.tolist()]
    return listed(inputs, SCORE_NAMES)


def scores_of(inputs: Any) -> Scores:
    """Validate mappings by score name, a data frame, or an array of nine columns."""
    if is_frame(inputs):
        columns = _columns(inputs)
        if all(column.dtype.kind in "iuf" for column in columns):  # one "?" makes a column text
            inputs = np.column_stack(columns)
    if isinstance(inputs, np.ndarray):
        return scores_of_array(inputs)
    return scores_of_samples(SAMPLE.many(_mappings(inputs)))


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
    item_type=_Sample,
    to_mappings=_mappings,
    to_batch=scores_of_samples,
    examples={
        "malignant": _sample(8, 10, 10, 8, 7, 10, 9, 7, 1),
        "benign, without bare_nuclei": _sample(5, 1, 1, 1, 2, None, 3, 1, 1),
    },
    prediction=answers.CancerPrediction,
    answer=answers.CancerAnswer,
    batch_answer=answers.CancerBatchAnswer,
)
