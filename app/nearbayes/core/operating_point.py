"""Choosing a threshold by its false alarms, and what it would give on other traffic."""

from fractions import Fraction
from math import ceil, floor, inf, nextafter
from typing import Any

import numpy as np

from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import Floats
from nearbayes.core.quality import quality
from nearbayes.core.scorecard import Scorecard


def at_false_alarms(scorecard: Scorecard, share: float) -> dict[str, Any]:
    """The measures at the lowest threshold that flags at most `share` of the negative rows."""
    exact_share = Fraction(str(share))  # In floats, 0.29 * 100 is under 29.
    negatives = scorecard.probability[~scorecard.positive]
    threshold = _lowest_threshold(negatives, allowed=floor(exact_share * len(negatives)))
    # With fewer rows, even no false alarm at all wouldn't show so low a rate with 95% confidence.
    negatives_needed = ceil(3 / exact_share)
    return {
        "threshold": threshold,
        "false_alarms": share,
        "negatives_needed": negatives_needed,
        "too_few_rows": len(negatives) < negatives_needed,
        **quality(scorecard.positive, scorecard.probability, threshold),
    }


def _lowest_threshold(negatives: Floats, allowed: int) -> float:
    if not len(negatives):
        raise NearbayesError("False alarms are counted on ham or benign rows, and there is none")
    highest_first = np.sort(negatives)[::-1]
    threshold = nextafter(highest_first[allowed], inf)
    if threshold > 1:
        raise NearbayesError(
            "No threshold gives so few false alarms: too many ham or benign rows have a "
            "probability of 1. Check their labels, and any corrections"
        )
    return threshold


def precision_at_base_rate(measures: dict[str, Any], base_rate: float) -> float | None:
    """The precision if `base_rate` of all rows were positive, or None where it is undefined."""
    recall, specificity = measures["recall"], measures["specificity"]
    if recall is None or specificity is None:
        return None
    caught, false_alarms = recall * base_rate, (1 - specificity) * (1 - base_rate)
    return float(caught / (caught + false_alarms)) if caught or false_alarms else None
