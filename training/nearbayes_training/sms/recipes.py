"""The two SMS recipes, from messages to a model with its card."""

import sys
from collections import Counter
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import Arrays, Source
from nearbayes.core.quality import quality
from nearbayes.core.sms.features import any_script_1
from nearbayes_training.export import TrainedModel
from nearbayes_training.fingerprints import fingerprint_of
from nearbayes_training.sms import checks, corpora
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.copies import FOLDS, folds_of, without_contradictions
from nearbayes_training.sms.knowledge import SITE_SOURCES
from nearbayes_training.sms.messages import OWN, Messages

MIN_MESSAGES = 10
_OUT_OF_FOLD = f"{FOLDS}-fold cross-validation, near-copies in one fold"
_LIMITS = {
    "tuned": [
        "It reads only the text. A scam that copies a real notice word for word looks like ham, "
        "and so does small talk that only its sender's identity could expose.",
        "Genuine texts that sell something, or that link to a shortener or a little-known site, "
        "are the likeliest to be flagged.",
        "It knows the languages in `parameters.languages`. Others get the warning unfamiliar_text "
        "and are judged mainly by their links.",
        "The default corpora's recipe was measured on real messages in English, Tagalog, Thai, "
        "Indonesian and Hinglish; in the other languages, only on model-written ones.",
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
    pipeline, arrays, card = (_tuned if recipe == "tuned" else _textbook)(messages)
    sources = [_source(messages, origin) for origin in dict.fromkeys(messages.origins)]
    card |= {
        "name": "sms",
        "recipe": recipe,
        "data": [*sources, *card.get("data", [])],
        "training_rows_public": own is None,
        "intended_use": "Sorting or flagging text messages. Keep what it flags retrievable.",
        "limits": _LIMITS[recipe],
    }
    probes = ["", *messages.texts[:: 1 + len(messages) // 2000]]
    return TrainedModel(pipeline, arrays, card, probes)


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


def _effect_on_corpora(messages: Messages, flagged: Any) -> dict[str, Any]:
    """How the corpora's held-out answers differ from those of a model without the user's rows."""
    rows = messages.origins != OWN
    corpus, plain = messages[rows], SpamClassifier()
    was_right = (plain.fit_messages(corpus) >= plain.threshold) == corpus.spam
    is_right = flagged[rows] == corpus.spam
    broken = was_right & ~is_right
    return {
        "rows": len(corpus),
        "newly_right": int((is_right & ~was_right).sum()),
        "newly_flagged_ham": int((broken & ~corpus.spam).sum()),
        "newly_missed_spam": int((broken & corpus.spam).sum()),
        "newly_wrong_by_language": dict(Counter(corpus.languages[broken]).most_common()),
    }


def _held_out(messages: Messages, chance: Any, threshold: float) -> dict[str, Any]:
    """Quality on the user's rows if there are any, or else on all."""
    own = messages.origins == OWN
    rows = own if own.any() else ~own
    return {"method": _OUT_OF_FOLD, **quality(messages.spam[rows], chance[rows], threshold)}


def _tuned(messages: Messages) -> tuple[Any, Arrays, dict[str, Any]]:
    alone = set(messages.origins) == {OWN}
    model = SpamClassifier(threshold=0.5) if alone else SpamClassifier()
    out_of_fold = model.fit_messages(messages)
    measured = {"held_out": _held_out(messages, out_of_fold, model.threshold)}
    if OWN not in messages.origins:
        print("Checking the recipe on other sources", file=sys.stderr)
        measured |= checks.written_out_of_fold(messages, out_of_fold) | checks.run_checks()
    elif not alone:
        measured["corpora"] = _effect_on_corpora(messages, out_of_fold >= model.threshold)
    card = {
        "features": any_script_1.NAME,
        "threshold": model.threshold,
        "parameters": {
            "alpha": model.alpha,
            "terms": len(model.vocabulary_.keys),
            "kinds": model.calibration_.kinds.tolist(),
            "languages": sorted(filter(None, model.languages_.tolist())),
        },
        "quality": measured,
        "data": SITE_SOURCES,
    }
    return model, model.arrays(), card


def _textbook(messages: Messages) -> tuple[Any, Arrays, dict[str, Any]]:
    from nearbayes.core.sms.features import textbook_1  # NLTK is slow to import
    from nearbayes_training.sms.textbook import textbook_pipeline

    labels = np.where(messages.spam, "spam", "ham")
    pipeline = textbook_pipeline().fit(messages.texts, labels)
    if OWN in messages.origins:
        folds = PredefinedSplit(folds_of(messages))
        chance = cross_val_predict(
            pipeline, messages.texts, labels, cv=folds, method="predict_proba"
        )
        measured = {"held_out": _held_out(messages, chance[:, 1], 0.5)}
    else:
        test = corpora.textbook_split()[1]
        held_out = quality(test.spam, pipeline.predict_proba(test.texts)[:, 1], 0.5)
        measured = {"held_out": {"method": "the Collection's last 30%", **held_out}}
    bayes = pipeline[-1]
    card = {
        "features": textbook_1.NAME,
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
    return pipeline, arrays, card
