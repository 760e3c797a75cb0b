"""What the two models have in common: one way from inputs to predictions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, overload

from pydantic import BaseModel

from nearbayes.core.description import Description
from nearbayes.core.errors import InputError
from nearbayes.core.folder import Arrays, Card

P = TypeVar("P", bound=BaseModel)
Record = dict[str, Any]


@dataclass(slots=True, repr=False)
class Predictions(Sequence[P]):
    """A sequence of predictions, held as columns: an object per row costs more than scoring it."""

    model: "Predictor[P]"
    threshold: float
    probability: list[float]
    """Of malignant or spam."""
    warnings: list[tuple[str, ...]]
    extras: dict[str, list[Any]]
    """Further columns by name: `category` and `explanation`."""

    @property
    def labels(self) -> list[str]:
        names, threshold = self.model.description.labels, self.threshold
        return [names[chance >= threshold] for chance in self.probability]

    def records(self, rows: slice = slice(None)) -> list[Record]:
        """The predictions as plain data, ready for JSON."""
        (negative, positive), threshold = self.model.description.labels, self.threshold
        records = [
            {
                "label": positive if chance >= threshold else negative,
                "probabilities": {negative: 1 - chance, positive: chance},
                "warnings": warnings,
            }
            for chance, warnings in zip(self.probability[rows], self.warnings[rows], strict=True)
        ]
        for name, column in self.extras.items():
            for record, value in zip(records, column[rows], strict=True):
                record[name] = value
        return records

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

    def __init__(self, card: Card, arrays: Arrays) -> None:
        self.card = card
        self.threshold = card.threshold

    def predict(
        self, inputs: Any, *, threshold: float | None = None, explain: bool = False
    ) -> Predictions[P]:
        """Predict a list of inputs, in order. One bad input raises InputError for them all."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError.at(("threshold",), "A threshold is from 0 to 1", "threshold")
        return self.score(self.validate(inputs), threshold, explain)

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
