"""SMS models on real texts from sources that their training left out."""

from collections.abc import Callable
from functools import cache

import numpy as np

from nearbayes.core.folder import Floats
from nearbayes_training.report.studies.models import Scored
from nearbayes_training.sms import checks
from nearbayes_training.sms.bayes import ALPHA
from nearbayes_training.sms.check_sets import half_sets
from nearbayes_training.sms.messages import Messages

# Those with both ham and spam, so that a catch can be weighed against its false alarms.
_SETS = {
    "SmishX": (["smishx_legitimate"], ["smishx_scams", "smishx_adverts"]),
    "Thai": (["thai_ham"], ["thai_scams", "thai_adverts"]),
    "Indonesian": (["indonesian_ham"], ["indonesian_scams", "indonesian_adverts"]),
    "Indian": (["indian_ham"], ["indian_spam"]),
}
FALSE_ALARMS = (0.01, 0.05)  # the shares of ham flagged at which models are compared
BySource = dict[str, Scored]
Scorer = Callable[[Messages], Scored]


@cache
def other_sources() -> dict[str, Messages]:
    """The reported half of SmishX, and of the others where a user has them."""
    sets, found = half_sets("reported"), {}
    for source, (ham, spam) in _SETS.items():
        if ham[0] in sets:
            texts = [text for name in ham + spam for text in sets[name]]
            labels = ["ham" if name in ham else "spam" for name in ham + spam for _ in sets[name]]
            found[source] = Messages.of(texts, labels, source)
    return found


def across_sources(scorer: Scorer) -> BySource:
    return {source: scorer(messages) for source, messages in other_sources().items()}


def mean_caught(found: BySource, false_alarms: float) -> float:
    return float(np.mean([each.caught_at(false_alarms) for each in found.values()]))


def mean_of_sources(found: BySource) -> tuple[float, float]:
    """The shares of spam caught and of ham flagged, at the model's own cut-off."""
    caught, flagged = np.mean([(each.caught(), each.false_alarms()) for each in found.values()], 0)
    return float(caught), float(flagged)


def tuned_scorer(train: Messages, alpha: float = ALPHA) -> Scorer:
    model = checks.fitted(train, alpha=alpha)
    return lambda test: Scored(test.spam, model.predict_proba(test.texts)[:, 1], model.threshold)


@cache
def in_use() -> BySource:
    """The recipe as it is served, but trained without SmishX: the model of the card's check."""
    return across_sources(tuned_scorer(checks.transfer_corpus()))


def alpha_sweep() -> dict[float, BySource]:
    train = checks.transfer_corpus()
    return {
        alpha: in_use() if alpha == ALPHA else across_sources(tuned_scorer(train, alpha))
        for alpha in sorted({0.03, 0.1, ALPHA, 1, 3})
    }


def learning_curve() -> dict[int, BySource]:
    """By the number of invented texts in training."""
    curve = {}
    for share in (0, 0.125, 0.5, 1):
        train = checks.transfer_corpus(share)
        written = int((train.origins == "written").sum())
        curve[written] = in_use() if share == 1 else across_sources(tuned_scorer(train))
    return curve


def gain_interval(one: BySource, other: BySource, false_alarms: float) -> Floats:
    """The 95% interval of one's mean catch less the other's, by a paired bootstrap over texts."""
    random = np.random.default_rng(0)

    def gain() -> float:
        sizes = {source: len(each.truth) for source, each in one.items()}
        rows = {source: random.integers(size, size=size) for source, size in sizes.items()}
        first, second = ({s: found[s][rows[s]] for s in rows} for found in (one, other))
        return mean_caught(first, false_alarms) - mean_caught(second, false_alarms)

    return np.percentile([gain() for _ in range(200)], (2.5, 97.5))
