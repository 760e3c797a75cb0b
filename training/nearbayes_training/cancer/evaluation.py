"""Nested cross-validation, grouped by patient, with confidence intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold
from tqdm import tqdm

from nearbayes.core.cancer.inputs import BARE_NUCLEI
from nearbayes.core.folder import Floats
from nearbayes.core.quality import decision_quality, probability_quality, quality
from nearbayes_training.cancer.samples import Samples

FOLDS = 10
_ENOUGH_TEST_ROWS = 2500  # Past this many of each class, further folds only add time.
_RESAMPLES = 500
Fit = Callable[[Samples], Any]


@dataclass(frozen=True)
class HeldOut:
    """Predictions for rows that had no part in their model's settings, fit or threshold."""

    samples: Samples
    probability: Floats
    probability_without_bare_nuclei: Floats
    threshold: Floats


def cross_validate(fit: Fit, samples: Samples, repeats: int = 1) -> HeldOut:
    """`fit` gives a fitted estimator with a threshold; `samples` are canonical."""
    rarer = int(np.bincount(samples.malignant).min())
    folds = min(FOLDS, ceil(_ENOUGH_TEST_ROWS * FOLDS / rarer))
    splits: list[Any] = []
    for seed in range(repeats):
        splitter = GroupKFold(FOLDS, shuffle=True, random_state=seed)
        splits += islice(splitter.split(samples.scores, groups=samples.patients), folds)
    columns = []
    for train, test in tqdm(splits, "Cross-validating", unit="fold"):
        model = fit(samples[train])
        hidden = samples.scores[test].copy()
        hidden[:, BARE_NUCLEI] = np.nan
        chances = [model.predict_proba(scores)[:, 1] for scores in (samples.scores[test], hidden)]
        columns.append([*chances, np.full(len(test), model.threshold)])
    tested = samples[np.concatenate([test for _, test in splits])]
    return HeldOut(tested, *np.hstack(columns))


def summarise(held_out: HeldOut) -> dict[str, Any]:
    truth = held_out.samples.malignant
    flagged_without = held_out.probability_without_bare_nuclei >= held_out.threshold
    return {
        **quality(truth, held_out.probability, held_out.threshold),
        "intervals_95": _intervals(held_out),
        "least_probability": float(held_out.probability.min()),
        "greatest_probability": float(held_out.probability.max()),
        "without_bare_nuclei": decision_quality(truth, flagged_without),
    }


def _intervals(held_out: HeldOut) -> dict[str, list[float]]:
    """Percentile bootstrap over patients, so repeats of a row don't count as new evidence."""
    assert held_out.samples.patients is not None
    ids, patient = np.unique(held_out.samples.patients, return_inverse=True)
    random = np.random.default_rng(0)
    resampled = []
    for _ in range(_RESAMPLES):
        draws = np.bincount(random.integers(len(ids), size=len(ids)), minlength=len(ids))
        rows = np.repeat(np.arange(len(patient)), draws[patient])
        truth, chance = held_out.samples.malignant[rows], held_out.probability[rows]
        flagged = chance >= held_out.threshold[rows]
        resampled.append(decision_quality(truth, flagged) | probability_quality(truth, chance))
    return {
        measure: np.nanpercentile(
            np.array([each[measure] for each in resampled], float), (2.5, 97.5)
        ).tolist()
        for measure in ("recall", "specificity", "auc", "brier", "log_loss")
    }
