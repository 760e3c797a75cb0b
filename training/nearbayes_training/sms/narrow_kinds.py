"""Learning corrections as narrow kinds, which leave unrelated texts' answers as they were.

Pooled with a corpus, forty scams make spam of every word that only they happen to hold. So a
label's corrections get a copy of their likest kind, with a handicap that no word or two can make
up, and with the least gains on their own terms that carry them past it.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import logsumexp

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.any_script_1.scoring import SCALE
from nearbayes.core.sms.features.any_script_1.sites import Standing
from nearbayes_training.sms.bayes import Table
from nearbayes_training.sms.calibration import ABSENT, Calibration
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_spam

# In log odds, for ham and for spam. Flagging ham costs more, so spam reaches less far.
_HANDICAP = 4, 16
_MARGIN = 8, 1.5  # by which a correction is to be right
_CEILING = 0, 4  # on what a text of the other label may gain
# What the squares cost: of a gain, of a correction's shortfall and of another text's excess.
_GAIN_COST, _SHORTFALL_COST, _EXCESS_COST = 0.01, 100, 1


def with_corrections(
    table: Table, calibration: Calibration, examples: Examples
) -> tuple[Table, Calibration]:
    """The model, with kinds for the corrections among `examples` that it isn't sure of."""
    corrections, spam = examples[examples.corrections], is_spam(examples.labels)
    if not len(corrections.labels):
        return table, calibration
    counts, kinds = corrections.counts, calibration.kinds
    joint = calibration.log_joint(*table.evidence(counts), counts.standings)
    side = is_spam(corrections.labels)
    agrees = is_spam(kinds) == side[:, None]
    goals = logsumexp(joint, 1, ~agrees) + np.take(_MARGIN, side.astype(int))
    unsure = logsumexp(joint, 1, agrees) < goals
    # Ham with a doubtful link is kept apart, so that the rest never vouches for such a link.
    doubtful = ~side & (counts.standings > Standing.WELL_KNOWN)

    weights, log_priors, names = list(table.weights.T), list(calibration.log_priors.T), list(kinds)
    for label, is_doubtful in sorted(
        {*zip(corrections.labels[unsure], doubtful[unsure], strict=True)}
    ):
        rows = unsure & (corrections.labels == label) & (doubtful == is_doubtful)
        taught, is_a_spam = corrections[rows], bool(side[rows][0])
        parent = np.where(is_spam(kinds) == is_a_spam, joint[rows].sum(axis=0), -np.inf).argmax()
        others = examples[(spam != is_a_spam) & np.isin(examples.languages, taught.languages)]
        handicap = _HANDICAP[is_a_spam]
        gains = _least_gains(
            _reach(table, calibration, taught),
            goals[rows] - joint[rows, parent] + handicap,
            _reach(table, calibration, others),
            _CEILING[is_a_spam],
        )
        column = table.weights[:, parent] + (gains * SCALE).round().repeat(table.row_counts)
        priors = np.full(calibration.log_priors.shape[:2], float(ABSENT))
        standings = slice(None if is_a_spam or is_doubtful else Standing.WELL_KNOWN + 1)
        within = np.unique(taught.languages), standings
        priors[within] = calibration.log_priors[..., parent][within] - handicap
        at = len(names) if is_a_spam else 0  # the ham kinds come first
        weights.insert(at, column.clip(max=np.iinfo(np.int16).max).astype(np.int16))
        log_priors.insert(at, priors.T)
        names.insert(at, f"{label}/corrected")
    return replace(table, weights=np.column_stack(weights)), Calibration(
        np.array(names), calibration.sharpness, np.ascontiguousarray(np.array(log_priors).T)
    )


def _reach(table: Table, calibration: Calibration, examples: Examples) -> Any:
    """By text and term, what a gain of one adds to the text's log odds."""
    scales = calibration.sharpness[examples.languages] / table.lengths(examples.counts)
    return examples.counts.terms.sign().multiply(scales[:, None]).tocsr()


def _least_gains(taught: Any, floors: Floats, others: Any, ceiling: float) -> Floats:
    """By term. They lift the `taught` texts to their floors, and no others past the ceiling."""
    gains, terms = np.zeros(taught.shape[1]), np.setdiff1d(taught.indices, 0)  # 0 is any unknown
    taught, others = taught[:, terms], others[:, terms]

    def loss(tried: Floats) -> tuple[float, Floats]:
        short, over = (floors - taught @ tried).clip(0), (others @ tried - ceiling).clip(0)
        own, up, down = _GAIN_COST * tried, _SHORTFALL_COST * short, _EXCESS_COST * over
        return (own @ tried + up @ short + down @ over) / 2, own - up @ taught + down @ others

    if len(terms):
        settings = {"method": "L-BFGS-B", "bounds": Bounds(0), "options": {"maxiter": 1000}}
        gains[terms] = minimize(loss, gains[terms], jac=True, **settings).x
    return gains
