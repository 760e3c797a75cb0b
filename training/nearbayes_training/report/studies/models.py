"""Both recipes of each model on the same held-out rows, and the sweep behind the SMS alpha."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Floats
from nearbayes.core.quality import quality
from nearbayes_training.cancer.evaluation import HeldOut, cross_validate
from nearbayes_training.cancer.recipes import RECIPES
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.sms import checks, corpora
from nearbayes_training.sms.classifier import ALPHA, SpamClassifier
from nearbayes_training.sms.copies import copy_groups
from nearbayes_training.sms.textbook import textbook_pipeline


@dataclass(frozen=True)
class Scored:
    truth: NDArray[np.bool_]
    probability: Floats
    threshold: Floats | float

    def quality(self, rows: Any = slice(None)) -> dict[str, Any]:
        threshold = np.broadcast_to(self.threshold, self.truth.shape)
        return quality(self.truth[rows], self.probability[rows], threshold[rows])


def cancer_recipes() -> dict[str, HeldOut]:
    return {name: cross_validate(fit, wisconsin().canonical()) for name, fit in RECIPES.items()}


def sms_recipes() -> tuple[dict[str, Scored], NDArray[Any]]:
    """Scores of the real texts that neither recipe learnt, even as copies, and their origins."""
    messages, learnt = corpora.default_corpus(), corpora.textbook_split()[0]
    groups = copy_groups([*corpora.tidied(learnt).texts, *messages.texts])
    rows = ~np.isin(groups[len(learnt) :], groups[: len(learnt)]) & (messages.origins != "written")
    test, tuned = messages[rows], SpamClassifier()
    textbook = textbook_pipeline().fit(learnt.texts, learnt.spam)
    return {
        "tuned": Scored(test.spam, tuned.fit_messages(messages)[rows], tuned.threshold),
        "textbook": Scored(test.spam, textbook.predict_proba(test.texts)[:, 1], 0.5),
    }, test.origins


def alpha_sweep() -> dict[float, dict[str, dict[str, int]]]:
    """The transfer check at each strength of smoothing."""
    messages = checks.transfer_corpus()
    alphas = sorted({0.01, 0.03, 0.1, ALPHA, 1, 3})
    return {alpha: checks.transfer(checks.fitted(messages, alpha=alpha)) for alpha in alphas}


def learning_curve() -> dict[int, dict[str, dict[str, int]]]:
    """The transfer check by the number of invented texts in training."""
    sets = map(checks.transfer_corpus, (0, 0.125, 0.25, 0.5, 1))
    return {
        int((messages.origins == "written").sum()): checks.transfer(checks.fitted(messages))
        for messages in sets
    }
