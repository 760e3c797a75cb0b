"""The small table that shifts each category's log prior by a message's circumstances.

Texts from one source can't teach how much a link or a short text should count in another.
So scripts/fit-shifts fits the table on half of each set of real messages, and writes shifts.json.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.scorer import Mask, softmax
from nearbayes.core.sms.scoring.bayes import Observations, Priors
from nearbayes.core.sms.scoring.circumstances import LINK_RISKS, LONG_TEXT, SENDER_FORMS
from nearbayes.core.sms.scoring.explanation import log_odds
from nearbayes.core.sms.scoring.site_names import GRADES
from nearbayes.core.sms.scoring.tables import UNFAMILIAR
from nearbayes.core.sms.text.sites import Reputation
from nearbayes_training.sms.calibration import Calibration
from nearbayes_training.sms.kinds import PADDED, categories_of, is_spam, labels_of
from nearbayes_training.sms.languages import MAIN

SHIFTS = Path(__file__).with_name("shifts.json")
COLUMNS = ("personal", "service", "promotion", "scam", "padded")
SENDER_SIGNALS = [f"sent from: {form}" for form in SENDER_FORMS[1:]]
_SHORT_TEXT = 10  # bytes
# Anyone can forge these senders, so they may speak for a text only a little.
_FORGEABLE = ("sent from: name", "sent from: short_code")
_FORGEABLE_LIMITS = [(-np.inf, 1), (-np.inf, 1), (0, 1), (0, np.inf), (0, np.inf)]  # By column.
_NO_LIMITS = [(-np.inf, np.inf)] * len(COLUMNS)
Signals = dict[str, Any]


def _link_signals(languages: Any, risks: Any) -> Signals:
    is_unknown = risks >= Reputation.UNKNOWN
    plainness = is_unknown * (LINK_RISKS - 1 - risks) / (GRADES - 1)
    return {
        "no link": risks == Reputation.NO_LINK,
        "well-known site": risks == Reputation.WELL_KNOWN,
        "open site": risks == Reputation.OPEN,
        "shortener": risks == Reputation.SHORTENER,
        "unknown site": is_unknown,
        "plainness of its name": plainness,
        "smaller language": languages > MAIN,
        "unfamiliar language": languages == UNFAMILIAR,
        "unfamiliar language, risky link": (languages == UNFAMILIAR) & (risks > Reputation.OPEN),
    }


def _length_signals(lengths: Any) -> Signals:
    return {"shortness": np.log(LONG_TEXT / np.maximum(lengths, _SHORT_TEXT))}


def _sender_signals(forms: Any) -> Signals:
    return {name: forms == number for number, name in enumerate(SENDER_SIGNALS, start=1)}


def signals_of(seen: Observations) -> Signals:
    forms = 0 * seen.risks if seen.forms is None else seen.forms
    of_text = _link_signals(seen.languages, seen.risks) | _length_signals(seen.lengths)
    return of_text | _sender_signals(forms)


def _spread(kinds: NDArray[Any]) -> Floats:
    """How much of each column each kind takes. Plain ham or spam takes half of two."""
    labels, is_padded = labels_of(kinds), np.strings.endswith(kinds, PADDED)
    sides = {"personal": "ham", "service": "ham", "promotion": "spam", "scam": "spam"}
    rows = [(labels == category) + (labels == side) / 2 for category, side in sides.items()]
    return np.array([*rows, is_padded], float)


@dataclass(frozen=True)
class Shifts:
    threshold: float
    scam_threshold: float
    smaller_sharpness: float
    """It scales a smaller language's sharpness, as invented texts are more alike than real."""
    table: dict[str, list[float]]
    """For each signal, a shift in each of COLUMNS."""

    def priors(self, calibration: Calibration) -> Arrays:
        """The arrays that the server's `Priors` and `Sides` read."""
        spread, languages = _spread(calibration.kinds), np.arange(len(calibration.sharpness))

        def shifted(signals: Signals) -> Any:
            rows = {name: self.table[name] @ spread for name in signals}
            return sum(np.multiply.outer(signals[name], row) for name, row in rows.items())

        by_link = shifted(_link_signals(*np.meshgrid(languages, range(LINK_RISKS), indexing="ij")))
        scales = np.where(languages == MAIN, 1, self.smaller_sharpness)
        numbers = {
            "sharpness": calibration.sharpness * scales,
            "log_priors": calibration.log_priors[:, None] + by_link,
            "length_shifts": shifted(_length_signals(np.arange(LONG_TEXT + 1))),
            "sender_shifts": shifted(_sender_signals(np.arange(len(SENDER_FORMS)))),
        }
        # They are rounded, so that another processor's last bits don't change the model's version.
        arrays = {name: each.round(2) + 0.0 for name, each in numbers.items()}
        kinds = calibration.kinds
        return arrays | {"spam": is_spam(kinds), "categories": categories_of(kinds)}

    def refitted(
        self,
        names: Sequence[str],
        calibration: Calibration,
        lessons: Iterable["Lesson"],
        pull: float,
    ) -> "Shifts":
        """With these rows of the table moved to make the lessons' answers likeliest.

        `pull` holds them near their present values, which matters when the lessons are few.
        """
        spread, priors = _spread(calibration.kinds), Priors(self.priors(calibration))
        prepared = []
        for lesson in lessons:
            signals = signals_of(lesson.seen)
            columns = np.column_stack([signals[name] for name in names])
            prepared.append((lesson, priors.log_joint(lesson.seen), columns))

        def loss(moves: Floats) -> tuple[float, Floats]:
            total, slopes = pull * moves @ moves / 2, pull * moves
            by_signal_and_kind = moves.reshape(len(names), -1) @ spread
            for lesson, joint, columns in prepared:
                cost, by_kind = lesson.cost(joint + columns @ by_signal_and_kind)
                total += cost
                slopes += (columns.T @ by_kind @ spread.T).ravel()
            return float(total), slopes

        start = np.array([self.table[name] for name in names])
        limits = [_FORGEABLE_LIMITS if name in _FORGEABLE else _NO_LIMITS for name in names]
        bounds = np.reshape(limits, (-1, 2)) - start.reshape(-1, 1)
        moves = minimize(loss, np.zeros(start.size), jac=True, bounds=bounds, tol=1e-10).x
        rows = (start + moves.reshape(start.shape)).round(2) + 0.0
        return replace(self, table=self.table | dict(zip(names, rows.tolist(), strict=True)))


@dataclass(frozen=True)
class Lesson:
    """Messages, and whether each should be flagged."""

    seen: Observations
    is_positive: Any
    flagged_kinds: Mask
    weight: float = 1

    def cost(self, joint: Floats) -> tuple[float, Floats]:
        """The log loss, and its slope along each message's log joint of each kind."""
        odds = log_odds(joint, self.flagged_kinds)
        slopes = np.empty_like(joint)
        slopes[:, self.flagged_kinds] = softmax(joint[:, self.flagged_kinds])
        slopes[:, ~self.flagged_kinds] = -softmax(joint[:, ~self.flagged_kinds])
        slopes *= (expit(odds) - self.is_positive)[:, None]
        loss = np.logaddexp(0, np.where(self.is_positive, -odds, odds)).sum()
        return self.weight * loss, self.weight * slopes


@cache
def default_shifts() -> Shifts:
    return msgspec.json.decode(SHIFTS.read_bytes(), type=Shifts)
