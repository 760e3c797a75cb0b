"""Choosing the tuned model's settings and threshold from training rows alone."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from nearbayes.core.cancer.inputs import BARE_NUCLEI
from nearbayes.core.folder import Floats
from nearbayes_training.cancer.estimators import ALL_COLUMNS, SCALERS, NeighbourClassifier
from nearbayes_training.cancer.neighbourhoods import Neighbourhoods
from nearbayes_training.cancer.samples import Samples

MIN_PATIENTS = 10  # of each class
WITHOUT_BARE_NUCLEI = tuple(column for column in ALL_COLUMNS if column != BARE_NUCLEI)
_SEARCH_ROWS = 1500
_MISSED_SHARE = 0.01
_LEAST_RISK = 0.2  # The threshold is at least this share of the average sample's risk.
_KS = (25, 15, 9, 5, 3)


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Any]
    losses: Floats
    """Each row's log loss with its own patient left out."""

    @property
    def log_loss(self) -> float:
        return float(self.losses.mean())

    def margin_over(self, other: "Trial") -> float:
        """How much lower this trial's loss is, in standard errors of the paired difference."""
        gains = other.losses - self.losses
        return float(gains.mean() * np.sqrt(len(gains)) / (gains.std() + 1e-12))


@dataclass(frozen=True)
class Search:
    chosen: Trial
    grid: list[Trial]
    selection: list[Trial]
    """Backward selection, from all the scores down to one."""


def patients_in_rarer_class(samples: Samples) -> int:
    assert samples.patients is not None
    return min(len(set(samples.patients[samples.malignant == label])) for label in (False, True))


def search(samples: Samples) -> Search:
    """Leave-one-patient-out log loss over a grid, then backward selection at its winner."""
    columns = ALL_COLUMNS
    complete = samples[~np.isnan(samples.scores[:, BARE_NUCLEI])]
    if patients_in_rarer_class(complete) > max(patients_in_rarer_class(samples) / 2, min(_KS)):
        samples = complete  # every candidate is judged on the same rows
    else:
        columns = WITHOUT_BARE_NUCLEI
    samples = samples.at_most(_SEARCH_ROWS)
    ks = [k for k in _KS if k < patients_in_rarer_class(samples)]

    @cache
    def neighbourhoods(**geometry: Any) -> Neighbourhoods:
        """They hold the greatest k, and so serve every k and every weighting."""
        model = NeighbourClassifier(max(ks), **geometry)
        return model.fit_indexes(samples.scores, samples.malignant, samples.patients)

    def trial(k: int, weighting: str, **geometry: Any) -> Trial:
        held_out = neighbourhoods(**geometry).nearest(k)
        _, chance = held_out.calibrated(weighting)
        losses = -np.log(np.where(held_out.malignant, chance, 1 - chance))
        return Trial({"k": k, "weighting": weighting, **geometry}, losses)

    # Simplest first: plain scaling, plain distance, plain mean, then the smoothest k.
    grid = [
        trial(k=k, p=p, scaling=scaling, weighting=weighting, columns=columns)
        for scaling, p, weighting, k in product(SCALERS, (1, 2), ("mean", "rank", "vote"), ks)
    ]
    selection = [_first_within_noise(grid, errors=1)]
    while len(kept := selection[-1].settings["columns"]) > 1:
        subsets = [tuple(column for column in kept if column != dropped) for dropped in kept]
        others = {name: each for name, each in selection[-1].settings.items() if name != "columns"}
        trials = [trial(columns=each, **others) for each in subsets]
        selection.append(min(trials, key=lambda each: each.log_loss))
    # A subset is picked from dozens, so it must win by more before a measured score is ignored.
    return Search(_first_within_noise(selection, errors=2), grid, selection)


def _first_within_noise(trials: list[Trial], errors: float) -> Trial:
    best = min(trials, key=lambda each: each.log_loss)
    return next(each for each in trials if best.margin_over(each) <= errors)


def sensitive_threshold(fit: NeighbourClassifier, sensitivity: float | None = None) -> float:
    """The highest threshold expected to catch that share of cancers; by default, a cautious one.

    Adding up calibrated probabilities is steadier than counting the two or three actual misses.
    """
    order = np.argsort(fit.held_out_)
    cancers = (fit.held_out_ * fit.held_out_weights_)[order].cumsum()
    missed = _MISSED_SHARE if sensitivity is None else 1 - sensitivity
    first_flagged = fit.held_out_[order][np.searchsorted(cancers, missed * cancers[-1])]
    if sensitivity is not None:
        return float(np.floor(first_flagged * 1e5) / 1e5)
    # With few cancers, the benign rows' slight chances reach 1% alone, and all would be flagged.
    first_flagged = max(first_flagged, _LEAST_RISK * cancers[-1] / fit.held_out_weights_.sum())
    return float(np.clip(np.floor(first_flagged * 1000) / 1000, 0.001, 0.5))
