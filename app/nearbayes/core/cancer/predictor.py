"""The cytology predictor: k nearest neighbours on the scores that a sample has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.answers import CancerPrediction
from nearbayes.core.cancer.inputs import (
    BARE_NUCLEI,
    CANCER,
    MISSING,
    SCORE_NAMES,
    Scores,
    scores_of,
)
from nearbayes.core.cancer.neighbours import STEPS, NeighbourIndex, evidence, voters
from nearbayes.core.folder import Arrays, Card, Floats, digest_of
from nearbayes.core.predictor import Predictions, Predictor, Record

FEATURES = "nine-scores-1"
_WISCONSIN_DIGEST = "f0fee1983120cac034806789c542d9cde30fd07b266f18bf75419f6c8e365be1"
_WARNINGS: tuple[tuple[str, ...], ...] = (
    (),
    ("unfamiliar_sample",),
    ("missing_bare_nuclei",),
    ("missing_bare_nuclei", "unfamiliar_sample"),
)
"""A sample's place here is 1 if it is unfamiliar, plus 2 if it lacks bare_nuclei."""


class _View:
    """The model for complete samples, or the one for samples without bare_nuclei."""

    def __init__(self, arrays: Arrays, which: int) -> None:
        members = arrays["members"][which]
        rows, malignant = arrays["rows"][members], arrays["malignant"][members]
        k, p = int(arrays["k"]), int(arrays["p"])
        self.index = NeighbourIndex(rows, malignant, arrays["levels"][which], k, p)
        self._weighting = str(arrays["weighting"])
        self._sigmoid = arrays["sigmoid"][which].tolist() if "sigmoid" in arrays else None
        self._familiar_radius = float(arrays["familiar_radius"][which])

    def score(self, samples: Scores) -> tuple[Floats, NDArray[np.bool_]]:
        """Each sample's probability of malignancy, and whether it is unfamiliar."""
        distances = self.index.nearest(samples)
        probability: Floats = evidence(distances, self._weighting)
        if self._sigmoid:
            slope, intercept = self._sigmoid
            probability = 1 / (1 + np.exp(probability * -slope - intercept))
        unfamiliar = np.minimum(distances[:, 0, 0], distances[:, 1, 0]) > self._familiar_radius
        return probability, unfamiliar


class CancerPredictor(Predictor[CancerPrediction]):
    """Takes mappings by score name, a data frame, or an array of nine columns (NaN if missing)."""

    description = CANCER
    known_features = (FEATURES,)

    def __init__(self, card: Card, arrays: Arrays) -> None:
        super().__init__(card, arrays)
        self._views = (_View(arrays, 0), _View(arrays, 1))
        # Anyone can edit a card, so the rows themselves must prove to be the published ones.
        table = {name: arrays[name] for name in ("rows", "malignant")}
        self._shows_rows = card.training_rows_public and digest_of(table) == _WISCONSIN_DIGEST

    def validate(self, inputs: Any) -> Scores:
        return scores_of(inputs)

    def _score(self, batch: Scores, threshold: float) -> Predictions[CancerPrediction]:
        if MISSING not in batch.tobytes():
            return self._predictions(threshold, *self._views[0].score(batch))
        lacking = batch[:, BARE_NUCLEI] == MISSING
        probability, warnings = np.empty(len(batch)), np.empty(len(batch), int)
        for view, chosen in zip(self._views, (~lacking, lacking), strict=True):
            if len(rows := chosen.nonzero()[0]):
                probability[rows], warnings[rows] = view.score(batch.take(rows, axis=0))
        return self._predictions(threshold, probability, warnings + 2 * lacking)

    def _predictions(
        self, threshold: float, probability: Floats, warnings: NDArray[Any]
    ) -> Predictions[CancerPrediction]:
        codes = [_WARNINGS[index] for index in warnings.tolist()]
        return Predictions(self, threshold, probability.tolist(), codes, {})

    def _explain(self, item: Scores) -> Record:
        index = self._views[int(item[BARE_NUCLEI] == MISSING)].index
        distances = index.nearest(item[None])
        voting = voters(distances)[0]
        votes = dict(zip(CANCER.labels, voting.sum(axis=1).tolist(), strict=True))
        if not self._shows_rows:
            return {"votes": votes}
        rows = index.nearest_rows(item)
        neighbours = [
            {
                "label": CANCER.labels[label],
                "distance": round(float(distances[0, label, rank]) / STEPS, 4),
                "scores": {
                    name: None if score == MISSING else score
                    for name, score in zip(SCORE_NAMES, rows[label][rank].tolist(), strict=True)
                },
            }
            for label, rank in np.argwhere(voting).tolist()
        ]
        return {"votes": votes, "neighbours": sorted(neighbours, key=lambda n: n["distance"])}
