"""The two SMS recipes, from messages to a model with its card."""

import sys
from collections import Counter
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import Source
from nearbayes.core.quality import quality
from nearbayes.core.sms.scoring.bayes import FEATURES
from nearbayes_training.export import TrainedModel
from nearbayes_training.fingerprints import fingerprint_of
from nearbayes_training.sms import checks, corpora
from nearbayes_training.sms.bayes import ALPHA
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.copies import FOLDS, folds_of, without_contradictions
from nearbayes_training.sms.examples import LEAST_FOR_A_SAMPLE
from nearbayes_training.sms.fitting import Fitting
from nearbayes_training.sms.kinds import labels_of
from nearbayes_training.sms.knowledge import SITE_SOURCES
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.shifts import default_shifts

MIN_MESSAGES = 10
_OUT_OF_FOLD = f"{FOLDS}-fold cross-validation, near-copies in one fold"
_LIMITS = {
    "tuned": [
        "Without its sender, a scam that copies a real notice word for word looks like ham. "
        "So does small talk that only the sender's identity could expose.",
        "Genuine texts that sell something, or that link to a shortener or an oddly named site, "
        "are the likeliest to be flagged.",
        "It knows the languages in `parameters.languages`. Others get the warning unfamiliar_text "
        "and are judged mainly by their links.",
        "The default corpora's recipe was measured on real messages in English, Tagalog, Thai, "
        "Indonesian and Hinglish; in the other languages, only on model-written ones.",
        "Unless it learnt from your senders, their weights rest on reports from the US.",
        "Probabilities assume the training rows' mix of messages, and scams change: evaluate it "
        "on your own messages, and retrain.",
    ],
    "textbook": ["A baseline: uncalibrated, blind to links and digits, and easily disguised from."],
}


def train_sms(recipe: str, own: Messages | None = None, alone: bool = False) -> TrainedModel:
    """Train on the recipe's corpora and a user's `own` messages, or on those `alone`."""
    if own is not None and alone:
        _check_enough(own)
        messages = own
    else:
        messages = corpora.default_corpus() if recipe == "tuned" else corpora.textbook_split()[0]
        if own is not None:
            messages = without_contradictions(messages, of=own) + own  # the user's label wins
    print(f"Fitting {len(messages):,} messages", file=sys.stderr)
    trained = (_tuned if recipe == "tuned" else _textbook)(messages)
    sources = [_source(messages, origin) for origin in dict.fromkeys(messages.origins)]
    trained.card |= {
        "name": "sms",
        "recipe": recipe,
        "data": [*sources, *trained.card.get("data", [])],
        "training_rows_public": own is None,
        "intended_use": "Sorting or flagging text messages. Keep what it flags retrievable.",
        "limits": _LIMITS[recipe],
    }
    return trained


def _probes(messages: Messages) -> list[str]:
    return ["", *messages.texts[:: 1 + len(messages) // 2000]]


def _source(messages: Messages, origin: str) -> Source:
    rows = messages[messages.origins == origin]
    fingerprint = fingerprint_of(map(str, rows.texts), map(str, rows.labels))
    return Source(rows=len(rows), fingerprint=fingerprint, **corpora.CREDITS[origin])


def _check_enough(own: Messages) -> None:
    for label, texts in {"ham": own.texts[~own.spam], "spam": own.texts[own.spam]}.items():
        if (distinct := len(set(texts))) < MIN_MESSAGES:
            raise NearbayesError(
                f"Training on your messages alone needs at least {MIN_MESSAGES} different "
                f"{label} messages, and there are {distinct}"
            )


def _effect_on_corpora(corpus: Messages, was_flagged: Any, is_flagged: Any) -> dict[str, Any]:
    """How the corpora's held-out answers differ from those of a model without the user's rows."""
    was_right, is_right = was_flagged == corpus.spam, is_flagged == corpus.spam
    broken = was_right & ~is_right
    return {
        "rows": len(corpus),
        "newly_right": int((is_right & ~was_right).sum()),
        "newly_flagged_ham": int((broken & ~corpus.spam).sum()),
        "newly_missed_spam": int((broken & corpus.spam).sum()),
        "newly_wrong_by_language": dict(Counter(corpus.languages[broken]).most_common()),
    }


def _is_enough(own: Messages) -> bool:
    return bool(np.bincount(own.spam, minlength=2).min() >= LEAST_FOR_A_SAMPLE)


def _is_a_fair_sample(own: Messages, model_before: SpamClassifier) -> bool:
    """A handful of rows is none. Nor are corrections, since the model got most of them wrong."""
    return _is_enough(own) and np.mean(checks.flags(model_before, own.texts) == own.spam) > 0.5


def _held_out(
    is_positive: Any, chance: Any, threshold: float, messages: Messages, rows: Any
) -> dict[str, Any]:
    measures = quality(is_positive[rows], chance[rows], threshold)
    return {"method": _OUT_OF_FOLD, "on_own_rows": bool(messages.own[rows].all()), **measures}


def _tuned(messages: Messages) -> TrainedModel:
    fitting, own = Fitting(messages), messages.own
    arrays, threshold, of_spam = fitting.arrays, fitting.threshold, fitting.held_out_probability()
    flagged, typical = of_spam >= threshold, own if own.all() else ~own
    measured: dict[str, Any] = {}
    if not own.any():
        print("Checking the recipe on other sources", file=sys.stderr)
        measured = checks.written_out_of_fold(messages, flagged) | checks.run_checks()
    elif not own.all():
        before = Fitting(messages[~own])
        was_flagged = before.held_out_probability() >= threshold
        measured["corpora"] = _effect_on_corpora(messages[~own], was_flagged, flagged[~own])
        model_before = SpamClassifier(threshold=threshold).holding(before.arrays)
        if _is_a_fair_sample(messages[own], model_before):
            typical = own
    held_out = {"held_out": _held_out(messages.spam, of_spam, threshold, messages, typical)}
    card: dict[str, Any] = {"features": FEATURES, "threshold": threshold, "data": SITE_SOURCES}
    if "promotion" in arrays["categories"]:
        scam_threshold = 0.5 if own.all() else default_shifts().scam_threshold
        card["scam_threshold"], arrays["scam_threshold"] = scam_threshold, np.array(scam_threshold)
        is_scam = messages.spam & (labels_of(messages.labels) != "promotion")
        of_scam = fitting.held_out_probability("scam")
        held_out["held_out_scams"] = _held_out(is_scam, of_scam, scam_threshold, messages, typical)
    card["quality"] = held_out | measured
    card["parameters"] = {
        "alpha": ALPHA,
        "terms": len(arrays["keys"]),
        "kinds": fitting.calibration.kinds.tolist(),
        "languages": sorted(filter(None, arrays["languages"].tolist())),
    }
    pipeline = SpamClassifier(threshold=threshold).holding(arrays)
    unlearnt = np.flatnonzero(~fitting.examples.is_learnt[own]).tolist()
    return TrainedModel(pipeline, arrays, card, _probes(messages), unlearnt)


def _textbook(messages: Messages) -> TrainedModel:
    from nearbayes.core.sms import textbook  # NLTK is slow to import.
    from nearbayes_training.sms.textbook import textbook_pipeline

    labels = np.where(messages.spam, "spam", "ham")
    pipeline = textbook_pipeline().fit(messages.texts, labels)
    if messages.own.all() or _is_enough(messages[messages.own]):
        folds = PredefinedSplit(folds_of(messages))
        chance = cross_val_predict(
            pipeline, messages.texts, labels, cv=folds, method="predict_proba"
        )
        measured = {"held_out": _held_out(messages.spam, chance[:, 1], 0.5, messages, messages.own)}
    else:
        test = corpora.textbook_split()[1]
        held_out = quality(test.spam, pipeline.predict_proba(test.texts)[:, 1], 0.5)
        measured = {
            "held_out": {"method": "the Collection's last 30%", "on_own_rows": False, **held_out}
        }
    bayes = pipeline[-1]
    card = {
        "features": textbook.FEATURES,
        "threshold": 0.5,
        "parameters": {"alpha": bayes.alpha, "terms": bayes.n_features_in_},
        "quality": measured,
    }
    terms = "\n".join(pipeline[-3].get_feature_names_out())
    # Rounded, so that another processor's last bits don't change the model's version.
    arrays = {
        "terms": np.frombuffer(terms.encode(), np.uint8),
        "idf": pipeline[-2].idf_.round(8),
        "log_likelihoods": bayes.feature_log_prob_.T.round(7),
        "log_priors": bayes.class_log_prior_.round(8),
        "spam": bayes.classes_ == "spam",
        "categories": np.array(["", ""]),
    }
    return TrainedModel(pipeline, arrays, card, _probes(messages))
