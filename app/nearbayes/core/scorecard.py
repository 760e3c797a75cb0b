"""One model's answers to labelled rows, gathered a chunk at a time."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.predictor import Predictions, Predictor
from nearbayes.core.quality import decision_quality, quality


class Scorecard:
    def __init__(self, model: Predictor[Any]) -> None:
        self.model = model
        # Arrays take a quarter of the memory of lists.
        self._positive, self._flagged, self._probability = array("b"), array("b"), array("d")

    def add(self, inputs: Any, true_labels: list[str]) -> Predictions[Any]:
        answers, positives = self.model.score(inputs), self.model.positive_meanings
        self._positive.extend(label in positives for label in true_labels)
        self._flagged.extend(answers.flagged)
        self._probability.extend(answers.probability)
        return answers

    @property
    def positive(self) -> NDArray[np.bool_]:
        """Whether each row's label is one that the model should flag."""
        return np.array(self._positive, bool)

    @property
    def probability(self) -> NDArray[np.float64]:
        return np.array(self._probability)

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.equal(self._flagged, self._positive)

    def measures(self) -> dict[str, Any]:
        """The rates are those of the labels given, which a correction may have overruled."""
        at_threshold = quality(self.positive, self.probability, self.model.threshold)
        return at_threshold | decision_quality(self.positive, self._flagged)
