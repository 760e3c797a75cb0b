"""Measuring the tuned recipe on messages that its training never saw."""

import csv
from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from nearbayes.core.quality import decision_quality
from nearbayes_training.downloads import data_folder
from nearbayes_training.sms import corpora
from nearbayes_training.sms.copies import without_copies
from nearbayes_training.sms.disguises import DISGUISES
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.tuned import Fitted, fit_tuned

WRITTEN_SHARES = (0, 0.125, 0.25, 0.5, 1)


def transfer_sets() -> dict[str, Any]:
    """Real texts from sources that the transfer model leaves out."""
    smishx = corpora.smishx_without_collection()
    sets = {
        "smishx_scams": smishx.texts[smishx.labels == "scam"],
        "smishx_adverts": smishx.texts[smishx.labels == "promotion"],
        "smishx_legitimate": smishx.texts[~smishx.spam],
        "nus_chat": corpora.nus_chat(spare=True).texts,
    }
    # These two have no pinned download, so they are checked only where a user has them.
    if (path := data_folder() / "sms/ph-text-messages.csv").exists():
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file)
            sets["philippine_spam"] = [row["text"] for row in rows if row["category"] == "spam"]
    if (path := data_folder() / "sms/one-time-codes.txt").exists():
        sets["one_time_codes"] = path.read_text(encoding="utf-8").splitlines()
    return sets


def transfer_corpus(written_share: float = 1) -> Messages:
    messages = corpora.default_corpus()
    spare = np.random.default_rng(0).random(len(messages)) >= written_share
    return messages[(messages.origins != "smishx") & ~((messages.origins == "written") & spare)]


def transfer(fitted: Fitted) -> dict[str, dict[str, int]]:
    return {
        name: {"texts": len(texts), "flagged": int(fitted.flags(texts).sum())}
        for name, texts in transfer_sets().items()
    }


def transfer_and_disguises() -> dict[str, Any]:
    """Also: of SmishX's spam that is caught plain, the share still caught in each disguise."""
    fitted = fit_tuned(transfer_corpus())
    spam = corpora.smishx_without_collection().texts[corpora.smishx_without_collection().spam]
    caught = spam[fitted.flags(spam)]
    still = {
        name: float(fitted.flags(list(map(disguise, caught))).mean())
        for name, disguise in DISGUISES.items()
    }
    return {"transfer": transfer(fitted), "disguises": still}


def learning_curve() -> dict[str, Any]:
    points = []
    for share in WRITTEN_SHARES:
        messages = transfer_corpus(share)
        written = int((messages.origins == "written").sum())
        points.append({"written_texts": written, **transfer(fit_tuned(messages))})
    return {"learning_curve": points}


def collection_splits() -> dict[str, Any]:
    collection = corpora.tidied(corpora.collection())
    early, late = round(0.3 * len(collection)), round(0.7 * len(collection))

    def tested(train: Messages, test: Messages) -> dict[str, Any]:
        return decision_quality(test.spam, fit_tuned(train).flags(test.texts))

    unseen = without_copies(corpora.default_corpus(), of=collection[late:])
    return {
        "collection_last_30_percent": tested(unseen, collection[late:]),
        "collection_published_split": tested(collection[:early], collection[early:]),
    }


def run_checks() -> dict[str, Any]:
    checks: list[Callable[[], dict[str, Any]]] = [
        transfer_and_disguises,
        collection_splits,
        learning_curve,
    ]
    return {name: found for check in tqdm(checks, "Checking") for name, found in check().items()}
