"""How good a set of probabilities is. In NumPy, so that evaluating needs no training library."""

from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.95)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def decision_quality(positive: ArrayLike, flagged: ArrayLike) -> dict[str, Any]:
    """The confusion matrix (rows are the truth) and its rates; None where one is undefined."""
    cells = 2 * np.asarray(positive, int) + np.asarray(flagged, int)
    tn, fp, fn, tp = np.bincount(cells, minlength=4).tolist()
    agreement = tp * tn - fp * fn
    return {
        "confusion": [[tn, fp], [fn, tp]],
        "accuracy": _ratio(tp + tn, len(cells)),
        "precision": _ratio(tp, tp + fp),
        "recall": _ratio(tp, tp + fn),
        "specificity": _ratio(tn, tn + fp),
        "kappa": _ratio(2 * agreement, (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        "mcc": _ratio(agreement, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def probability_quality(positive: ArrayLike, probability: ArrayLike) -> dict[str, Any]:
    truth, chance = np.asarray(positive, bool), np.asarray(probability, float)
    negatives, positives = np.sort(chance[~truth]), chance[truth]
    # Searching from both sides counts a tie as half a win.
    wins = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    likelihood = np.where(truth, chance, 1 - chance).clip(np.finfo(float).eps)
    bins = reliability(truth, chance)
    gaps = sum(each["rows"] * abs(each["predicted"] - each["observed"]) for each in bins)
    return {
        "auc": _ratio(wins.sum() / 2, len(negatives) * len(positives)),
        "brier": float(np.mean((chance - truth) ** 2)),
        "log_loss": float(-np.log(likelihood).mean()),
        "calibration_error": gaps / len(chance),
    }


def reliability(positive: ArrayLike, probability: ArrayLike) -> list[dict[str, Any]]:
    """Mean probability against the observed rate, in ten bins of equal width."""
    truth, chance = np.asarray(positive, bool), np.asarray(probability, float)
    tenths = np.minimum(chance * 10, 9).astype(int)
    return [
        {
            "from": tenth / 10,
            "rows": int(within.sum()),
            "predicted": float(chance[within].mean()),
            "observed": float(truth[within].mean()),
        }
        for tenth in range(10)
        if (within := tenths == tenth).any()
    ]


def quality(positive: ArrayLike, probability: ArrayLike, threshold: ArrayLike) -> dict[str, Any]:
    """Every measure. `threshold` may be one per row, as when each fold chose its own."""
    chance = np.asarray(probability, float)
    return {
        "rows": len(chance),
        **decision_quality(positive, chance >= np.asarray(threshold)),
        **probability_quality(positive, chance),
        "reliability": reliability(positive, chance),
        "thresholds": [
            {"threshold": level, **decision_quality(positive, chance >= level)}
            for level in THRESHOLDS
        ],
    }
