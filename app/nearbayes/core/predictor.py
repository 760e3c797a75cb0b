"""What the two models have in common: one way from inputs to predictions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import msgspec
import numpy as np
from pydantic import BaseModel

from nearbayes.core.answers import Flag
from nearbayes.core.containers import index_of, is_frame, listed
from nearbayes.core.description import Description
from nearbayes.core.errors import InputError, NearbayesError
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.items import ids_of
from nearbayes.core.sms.corrections.rows import Corrections

P = TypeVar("P", bound=BaseModel)
Record = dict[str, Any]


@cache
def _struct(names: tuple[str, ...], shape: type[BaseModel] | None = None) -> Any:
    """A cheap object with these fields. In JSON, None is left out unless `shape` requires it."""
    known = shape.model_fields if shape else {}
    required = [name for name, each in known.items() if each.is_required()]
    fields = [(name, Any, msgspec.UNSET if name in required else None) for name in names]
    return msgspec.defstruct("Row", fields, omit_defaults=True, gc=False)


@dataclass(slots=True, repr=False)
class Predictions(Sequence[P]):
    """A sequence of predictions, held as columns: an object per row costs more than scoring it."""

    model: "Predictor[P]"
    threshold: float
    probability: list[float]
    """Of malignant or spam."""
    warnings: list[tuple[str, ...]]
    extras: dict[str, list[Any]]
    """Further columns by name, such as `category` and `explanation`."""
    ids: list[str | int | None] | None = None
    row_labels: Any = None
    """The index of the Series or data frame that was predicted."""
    flagged: list[bool] = field(init=False)
    """Whether each label is malignant or spam. Only a correction may then change it."""

    def __post_init__(self) -> None:
        self.flagged = [chance >= self.threshold for chance in self.probability]

    @property
    def labels(self) -> list[str]:
        return self._labels(slice(None))

    def _labels(self, rows: slice) -> list[str]:
        negative, positive = self.model.description.labels
        return [positive if each else negative for each in self.flagged[rows]]

    def structs(self, rows: slice = slice(None), **shared: Any) -> list[Any]:
        """The predictions in the form that is quickest to encode, each with the `shared` fields."""
        description, chances = self.model.description, self.probability[rows]
        columns: dict[str, Any] = {"id": self.ids[rows]} if self.ids else {}
        columns["label"] = self._labels(rows)
        pair = _struct(description.labels)
        columns["probabilities"] = [pair(1.0 - chance, chance) for chance in chances]
        columns["warnings"] = self.warnings[rows]
        for name, column in self.extras.items():
            columns[name] = column[rows]
        for name, value in shared.items():
            columns[name] = repeat(value)
        return list(map(_struct(tuple(columns), description.prediction), *columns.values()))

    def records(self, rows: slice = slice(None)) -> list[Record]:
        """The predictions as plain data, ready for JSON."""
        records: list[Record] = msgspec.to_builtins(self.structs(rows))
        return records

    def to_frame(self) -> Any:
        """A pandas DataFrame with the columns that `nearbayes predict` adds to a table."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame() needs pandas: pip install pandas") from error

        has_ids = any(each is not None for each in self.ids or ())
        columns = {
            # As objects, or one absent id would turn the integers into floats.
            **({"id": pandas.array(self.ids, object)} if has_ids else {}),
            "prediction": self.labels,
            "probability": self.probability,
            **self.extras,
            "warnings": list(map(" ".join, self.warnings)),
            "error": None,
        }
        return pandas.DataFrame(columns, self.row_labels)

    def __len__(self) -> int:
        return len(self.probability)

    def __iter__(self) -> Iterator[P]:
        return map(self.model.description.prediction.model_validate, self.records())

    @overload
    def __getitem__(self, index: int) -> P: ...
    @overload
    def __getitem__(self, index: slice) -> list[P]: ...
    def __getitem__(self, index: int | slice) -> P | list[P]:
        build: Callable[[Record], P] = self.model.description.prediction.model_validate
        if isinstance(index, slice):
            return list(map(build, self.records(index)))
        row = range(len(self))[index]
        return build(self.records(slice(row, row + 1))[0])

    def __repr__(self) -> str:
        return f"Predictions({self[:3]}{f' and {len(self) - 3} more' if len(self) > 3 else ''})"


class Predictor(ABC, Generic[P]):
    """A trained model in memory. Safe to share between threads."""

    description: ClassVar[Description]
    known_features: ClassVar[Collection[str]]
    """The values of a card's `features` that this release can compute."""
    corrections: Corrections | None = None
    """The table that overrules the model, if any."""
    flag: Flag | None = None
    """What counts as spam, if the caller chose."""

    def __init__(self, card: Card, arrays: Arrays) -> None:
        self.card = card
        self._chosen_threshold: float | None = None

    @property
    def threshold(self) -> float:
        """The one that was set, whatever is flagged; or else the card's."""
        if self._chosen_threshold is not None:
            return self._chosen_threshold
        return (self.card.scam_threshold or 0.5) if self.flag == "scam" else self.card.threshold

    @threshold.setter
    def threshold(self, chosen: float) -> None:
        self._chosen_threshold = chosen

    @property
    def positive_meanings(self) -> tuple[str, ...]:
        """The labels of a file's rows that this predictor should flag."""
        meanings = self.description.positive_meanings
        return tuple(each for each in meanings if (self.flag, each) != ("scam", "promotion"))

    @property
    def extras(self) -> tuple[str, ...]:
        """The names of its predictions' further columns, besides `explanation`."""
        return (*self.description.extras, *(["correction"] if self.corrections else []))

    @property
    def flag_stamp(self) -> dict[str, str]:
        """The field that says what counts as spam, or nothing if nobody chose."""
        return {"flag": self.flag} if self.flag else {}

    @property
    def corrections_stamp(self) -> dict[str, str]:
        """The field that says which table is in force, or nothing without one."""
        return {"corrections_version": self.corrections.version} if self.corrections else {}

    def corrected_by(self, corrections: Corrections) -> Self:
        """A predictor that shares this one's model, and obeys this table in place of any other."""
        raise NearbayesError("Corrections are for sms")

    def flagging(self, flag: Flag | None) -> Self:
        """A predictor with the same model, that counts this as spam. None changes nothing."""
        if flag is not None:
            raise InputError.at(("flag",), "A flag is for sms", "flag")
        return self

    def predict(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        explain: bool = False,
        flag: Flag | None = None,
    ) -> Predictions[P]:
        """Predict a list of inputs, in order. One bad input raises InputError for them all."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError.at(("threshold",), "A threshold is from 0 to 1", "threshold")
        row_labels = index_of(inputs)
        is_table = is_frame(inputs) or (isinstance(inputs, np.ndarray) and inputs.dtype != object)
        if not is_table:
            inputs = listed(inputs, self.description.fields)  # an iterator can be read only once
        predictions = self.flagging(flag).score(self.validate(inputs), threshold, explain)
        predictions.ids, predictions.row_labels = None if is_table else ids_of(inputs), row_labels
        return predictions

    def score(
        self, batch: Any, threshold: float | None = None, explain: bool = False
    ) -> Predictions[P]:
        """`predict` for a batch that is already validated. Every interface ends here."""
        predictions = self._score(batch, self.threshold if threshold is None else threshold)
        if explain:
            predictions.extras["explanation"] = [self._explain(item) for item in batch]
        return predictions

    @abstractmethod
    def validate(self, inputs: Any) -> Any:
        """The inputs as the batch that `score` takes."""

    @abstractmethod
    def _score(self, batch: Any, threshold: float) -> Predictions[P]: ...

    @abstractmethod
    def _explain(self, item: Any) -> Record: ...
