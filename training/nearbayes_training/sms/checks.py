"""Measuring the tuned recipe on messages that nothing was fitted on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.quality import decision_quality
from nearbayes.core.sms.inputs import messages_of
from nearbayes.core.sms.scorer import Sides
from nearbayes.core.sms.scoring.bayes import BayesScorer
from nearbayes_training.sms import corpora
from nearbayes_training.sms.bayes import ALPHA
from nearbayes_training.sms.check_sets import half_sets, is_reported, padded
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.copies import without_copies
from nearbayes_training.sms.disguises import DISGUISES
from nearbayes_training.sms.fitting import Fitting
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.shifts import default_shifts

SMALL_SITE_TOPICS = {"friends": "personal/small-sites", "small_firms": "service/small-firms"}


def fitted(messages: Messages, alpha: float = ALPHA) -> SpamClassifier:
    fitting = Fitting(messages, alpha)
    return SpamClassifier(alpha, fitting.threshold).holding(fitting.arrays)


def flags(model: Any, texts: Any) -> NDArray[np.bool_]:
    return np.asarray(model.predict(texts) == "spam")


def _tally(flagged: NDArray[np.bool_]) -> dict[str, int]:
    return {"texts": len(flagged), "flagged": int(flagged.sum())}


def transfer_corpus(written_share: float = 1) -> Messages:
    """The default corpus without SmishX, which can then serve as a check."""
    messages = corpora.default_corpus()
    spare = np.random.default_rng(0).random(len(messages)) >= written_share
    return messages[(messages.origins != "smishx") & ~((messages.origins == "written") & spare)]


def transfer(model: Any) -> dict[str, dict[str, int]]:
    return {name: _tally(flags(model, texts)) for name, texts in half_sets("reported").items()}


def transfer_of_scams(model: SpamClassifier) -> dict[str, dict[str, int]]:
    """The same check under `flag=scam`."""
    scorer, sides = BayesScorer(model.arrays_), Sides(model.arrays_, "scam")
    threshold = default_shifts().scam_threshold
    return {
        name: _tally(sides.probability(scorer.score(messages_of(texts)).chances) >= threshold)
        for name, texts in half_sets("reported").items()
    }


def evasion(model: SpamClassifier) -> dict[str, Any]:
    """Of SmishX's scams that are caught plain, the share still caught when padded or disguised."""
    scams, chat = (half_sets("reported")[name] for name in ("smishx_scams", "nus_chat"))
    caught = np.array(scams, object)[flags(model, scams)].tolist()

    def still_caught(texts: list[str]) -> float:
        return float(flags(model, texts).mean())

    return {
        "padding": {
            "one sentence": still_caught(padded(caught, 1, chat)),
            "three": still_caught(padded(caught, 3, chat)),
        },
        "disguises": {name: still_caught([*map(way, caught)]) for name, way in DISGUISES.items()},
    }


def written_out_of_fold(messages: Messages, flagged: NDArray[np.bool_]) -> dict[str, Any]:
    """The invented texts by language, and the reported half of those about small sites."""
    written, spam = messages.origins == "written", messages.spam
    measured: dict[str, Any] = {"written_by_language": {}}
    for language in np.unique(messages.languages[written]):
        rows = written & (messages.languages == language)
        tallies = {"spam": _tally(flagged[rows & spam]), "ham": _tally(flagged[rows & ~spam])}
        measured["written_by_language"][language] = tallies
    for name, topic in SMALL_SITE_TOPICS.items():
        rows = corpora.written_on(topic, messages)
        reported = is_reported(messages.texts[rows].tolist())
        measured[f"written_{name}"] = _tally(flagged[rows][reported])
    return measured


def collection_splits() -> dict[str, Any]:
    collection = corpora.tidied(corpora.collection())
    early, late = round(0.3 * len(collection)), round(0.7 * len(collection))

    def tested(train: Messages, test: Messages) -> dict[str, Any]:
        return decision_quality(test.spam, flags(fitted(train), test.texts))

    unseen = without_copies(corpora.default_corpus(), of=collection[late:])
    alone = Messages.of(collection.texts[:early], collection.labels[:early])
    return {
        "collection_last_30_percent": tested(unseen, collection[late:]),
        "collection_published_split": tested(alone, collection[early:]),
    }


def run_checks() -> dict[str, Any]:
    model = fitted(transfer_corpus())
    transfers = {"transfer": transfer(model), "transfer_of_scams": transfer_of_scams(model)}
    return transfers | evasion(model) | collection_splits()
