"""Whether one model's answers on labelled rows are worse than another's, allowing for chance."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.near_copies import copy_groups
from nearbayes.core.scorecard import Scorecard

Flags = NDArray[np.bool_]
_SIGNIFICANCE = 0.05


def compared(old: Scorecard, new: Scorecard, labels: list[str], texts: list[str]) -> dict[str, Any]:
    """The verdict, and the counts and measures behind it. `texts` is empty for cancer."""
    description, positive = new.model.description, new.positive
    distinct = np.ones(len(labels), bool)
    if texts:
        distinct = _first_of_copies(texts, positive, old.right, new.right)

    def changes_by(groups: dict[str, Flags]) -> dict[str, Any]:
        return {
            name: changes(old.right[rows], new.right[rows], distinct[rows])
            for name, rows in groups.items()
            if rows.any()
        }

    categories = [each for each in description.meanings if each not in description.labels]
    return {
        "verdict": verdict(positive[distinct], old.right[distinct], new.right[distinct]),
        **changes(old.right, new.right, distinct),
        "near_copies": int((~distinct).sum()),
        "by_label": changes_by(dict(zip(description.labels, (~positive, positive), strict=True))),
        "by_category": changes_by({each: np.isin(labels, each) for each in categories}),
        "old": _summary(old),
        "new": _summary(new),
    }


def _summary(scorecard: Scorecard) -> dict[str, Any]:
    model = scorecard.model
    identity = {"model_version": model.card.version, "threshold": model.threshold}
    return identity | scorecard.measures()


def _first_of_copies(texts: list[str], *outcomes: Flags) -> Flags:
    """Marks one row of each set of near-copies that have the same outcomes."""
    kinds = np.column_stack([copy_groups(texts), *outcomes])
    first = np.zeros(len(texts), bool)
    first[np.unique(kinds, axis=0, return_index=True)[1]] = True
    return first


def changes(old_right: Flags, new_right: Flags, distinct: Flags | bool = True) -> dict[str, Any]:
    """Only the `distinct` rows count as fixed or broken, since a copy is no further evidence.

    `p_worse` is the chance of so many broken rows if the models were equally good.
    """
    fixed = int((distinct & new_right & ~old_right).sum())
    broken = int((distinct & old_right & ~new_right).sum())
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
