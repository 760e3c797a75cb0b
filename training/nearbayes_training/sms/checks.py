"""Measuring the recipes on messages that their training never saw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Floats
from nearbayes.core.quality import decision_quality
from nearbayes_training.sms import corpora
from nearbayes_training.sms.calibration import THRESHOLD
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.copies import without_copies
from nearbayes_training.sms.disguises import DISGUISES
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.transfer import transfer_sets

_SENTENCE_LENGTHS = range(35, 120)
_FRIENDS_TOPICS = ("details", "links", "numbers")


def fitted(messages: Messages, **settings: float) -> SpamClassifier:
    model = SpamClassifier(**settings)
    model.fit_messages(messages)
    return model


def flags(model: Any, texts: Any) -> NDArray[np.bool_]:
    return np.asarray(model.predict(texts) == "spam")


def _tally(flagged: NDArray[np.bool_]) -> dict[str, int]:
    return {"texts": len(flagged), "flagged": int(flagged.sum())}


def transfer_corpus(written_share: float = 1) -> Messages:
    messages = corpora.default_corpus()
    spare = np.random.default_rng(0).random(len(messages)) >= written_share
    return messages[(messages.origins != "smishx") & ~((messages.origins == "written") & spare)]


def transfer(model: Any) -> dict[str, dict[str, int]]:
    return {name: _tally(flags(model, texts)) for name, texts in transfer_sets().items()}


def evasion(model: SpamClassifier) -> dict[str, Any]:
    """Of SmishX's scams that are caught plain, the share still caught when padded or disguised."""
    smishx = corpora.smishx_without_collection()
    scams = smishx.texts[smishx.labels == "scam"]
    caught = scams[flags(model, scams)]
    chat = [text for text in corpora.nus_chat(spare=True).texts if len(text) in _SENTENCE_LENGTHS]
    draws = np.random.default_rng(0).integers(len(chat), size=(len(caught), 3))

    def padded(sentences: int) -> list[str]:
        pairs = zip(caught, draws[:, :sentences], strict=True)
        return ["\n".join([text, *(chat[each] for each in drawn)]) for text, drawn in pairs]

    def still_caught(texts: list[str]) -> float:
        return float(flags(model, texts).mean())

    return {
        "padding": {"one sentence": still_caught(padded(1)), "three": still_caught(padded(3))},
        "disguises": {name: still_caught([*map(way, caught)]) for name, way in DISGUISES.items()},
    }


def written_out_of_fold(messages: Messages, chance: Floats) -> dict[str, Any]:
    """The invented texts by language, and those in which a friend passes on a link or a number."""
    flagged, written, spam = chance >= THRESHOLD, messages.origins == "written", messages.spam
    by_language = {
        language: {"spam": _tally(flagged[rows & spam]), "ham": _tally(flagged[rows & ~spam])}
        for language in np.unique(messages.languages[written])
        for rows in [written & (messages.languages == language)]
    }
    paths = [corpora.WRITTEN / f"en/personal/{topic}.txt" for topic in _FRIENDS_TOPICS]
    friends = {text for path in paths for text in corpora.lines_of(path)}
    return {
        "written_by_language": by_language,
        "written_friends": _tally(flagged[[text in friends for text in messages.texts]]),
    }


def collection_splits() -> dict[str, Any]:
    collection = corpora.tidied(corpora.collection())
    early, late = round(0.3 * len(collection)), round(0.7 * len(collection))

    def tested(train: Messages, test: Messages, **settings: float) -> dict[str, Any]:
        return decision_quality(test.spam, flags(fitted(train, **settings), test.texts))

    unseen = without_copies(corpora.default_corpus(), of=collection[late:])
    return {
        "collection_last_30_percent": tested(unseen, collection[late:]),
        "collection_published_split": tested(collection[:early], collection[early:], threshold=0.5),
    }


def run_checks() -> dict[str, Any]:
    model = fitted(transfer_corpus())
    return {"transfer": transfer(model), **evasion(model), **collection_splits()}
