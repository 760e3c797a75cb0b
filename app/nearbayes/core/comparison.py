"""Whether one model's answers on labelled rows are worse than another's, allowing for chance."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
_SIGNIFICANCE = 0.05


def changes(old_right: Flags, new_right: Flags) -> dict[str, Any]:
    """`p_worse` is the chance of so many broken rows if the models were equally good."""
    fixed, broken = int((new_right & ~old_right).sum()), int((old_right & ~new_right).sum())
    return {
        "rows": len(old_right),
        "old_wrong": int((~old_right).sum()),
        "new_wrong": int((~new_right).sum()),
        "fixed": fixed,
        "broken": broken,
        "p_worse": _chance_of_at_least(broken, fixed + broken),
    }


def verdict(
    positive: Flags, old_right: Flags, new_right: Flags
) -> Literal["worse", "better", "no clear difference"]:
    if _is_worse(positive, old_right, new_right):
        return "worse"
    return "better" if _is_worse(positive, new_right, old_right) else "no clear difference"


def _is_worse(positive: Flags, old_right: Flags, new_right: Flags) -> bool:
    if changes(old_right, new_right)["p_worse"] < _SIGNIFICANCE:
        return True
    # A total can hide the loss of a rare label, such as the cancers, behind the common one.
    labels = [changes(old_right[of], new_right[of]) for of in (positive, ~positive) if of.any()]
    rise_in_error_rates = sum((each["broken"] - each["fixed"]) / each["rows"] for each in labels)
    clear = any(each["p_worse"] < _SIGNIFICANCE / 2 for each in labels)
    return clear and rise_in_error_rates > 0


def _chance_of_at_least(heads: int, tosses: int) -> float:
    """McNemar's exact test, one-sided. In logarithms, as the counts may be in the millions."""
    steps = np.arange(1, tosses + 1)
    log_ways = np.r_[0, np.log(steps[::-1] / steps).cumsum()]
    ways = np.exp(log_ways - log_ways.max())
    return float(ways[heads:].sum() / ways.sum())
