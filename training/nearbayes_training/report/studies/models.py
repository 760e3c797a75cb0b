"""Both recipes of each model on the same held-out rows."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from nearbayes.core.folder import Floats
from nearbayes.core.near_copies import copy_groups
from nearbayes.core.quality import decision_quality, quality
from nearbayes_training.cancer.evaluation import HeldOut, cross_validate
from nearbayes_training.cancer.recipes import RECIPES
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.sms import corpora
from nearbayes_training.sms.fitting import Fitting
from nearbayes_training.sms.textbook import textbook_pipeline


@dataclass(frozen=True)
class Scored:
    truth: NDArray[np.bool_]
    score: Floats
    """A probability, or any other score that rises toward the positive class."""
    threshold: Floats | float

    def __getitem__(self, rows: Any) -> "Scored":
        threshold = np.broadcast_to(self.threshold, self.truth.shape)
        return Scored(self.truth[rows], self.score[rows], threshold[rows])

    def quality(self) -> dict[str, Any]:
        return quality(self.truth, self.score, self.threshold)

    def decisions(self) -> dict[str, Any]:
        return decision_quality(self.truth, self.score >= self.threshold)

    def caught(self) -> float:
        return float(self.decisions()["recall"])

    def false_alarms(self) -> float:
        return float(1 - self.decisions()["specificity"])

    def caught_at(self, false_alarms: float) -> float:
        """With the cut-off moved to flag this share of the negatives. Ties are shared out."""
        flagged, caught, _ = roc_curve(self.truth, self.score)
        return float(np.interp(false_alarms, flagged, caught))


@cache
def cancer_recipe(name: str) -> tuple[HeldOut, float]:
    """Its held-out answers, and the CPU seconds that they took."""
    start = time.process_time()
    return cross_validate(RECIPES[name], wisconsin().canonical()), time.process_time() - start


def sms_recipes() -> tuple[dict[str, Scored], NDArray[Any]]:
    """Scores of the real texts that neither recipe learnt, even as copies, and their origins."""
    messages, learnt = corpora.default_corpus(), corpora.textbook_split()[0]
    groups = copy_groups([*corpora.tidied(learnt).texts, *messages.texts])
    rows = ~np.isin(groups[len(learnt) :], groups[: len(learnt)]) & (messages.origins != "written")
    test, tuned = messages[rows], Fitting(messages)
    textbook = textbook_pipeline().fit(learnt.texts, learnt.spam)
    return {
        "tuned": Scored(test.spam, tuned.held_out_probability()[rows], tuned.threshold),
        "textbook": Scored(test.spam, textbook.predict_proba(test.texts)[:, 1], 0.5),
    }, test.origins
