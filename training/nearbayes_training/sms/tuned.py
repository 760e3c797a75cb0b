"""Fitting the tuned SMS model: naive Bayes, then calibration and a threshold out of fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline

from nearbayes.core.folder import Floats
from nearbayes.core.sms.features.term_table import doubted, substance
from nearbayes.core.sms.features.words_and_links_1 import text_features
from nearbayes_training.sms.copies import FOLDS, folds_of
from nearbayes_training.sms.estimators import KindsNaiveBayes, spam_probability
from nearbayes_training.sms.messages import OWN, Messages

ALPHA = 0.35
MIN_TEXTS_PER_TERM = 2
_MOST_TERMS = 300_000  # bounds the server's memory, whatever the corpus
# What a row counts for in calibration and the threshold, if not 1. A real inbox has more service
# texts than the corpora and less chat, and a user's own rows are the best guide to theirs.
EMPHASIS = {"service": 2, "personal": 0.6}
_OWN_EMPHASIS = 3
_THRESHOLDS = np.arange(10, 19) / 20  # never below one half: blocking ham is the worse mistake


@dataclass(frozen=True)
class Fitted:
    pipeline: Any
    threshold: float
    out_of_fold: Floats
    """For each message, its probability from a model and a calibration that never saw it."""

    def flags(self, texts: Any) -> NDArray[np.bool_]:
        return np.asarray(self.pipeline.predict_proba(texts)[:, 1] >= self.threshold)


def fit_tuned(messages: Messages, alpha: float = ALPHA) -> Fitted:
    own = messages.origins == OWN
    # Kinds of their own keep a few hundred corrections from drowning in the corpora.
    labels = np.where(own, messages.labels + f"/{OWN}", messages.labels)
    kinds, kind = np.unique(labels, return_inverse=True)
    weights = np.where(own, _OWN_EMPHASIS, [EMPHASIS.get(each, 1) for each in messages.labels])
    vectoriser = CountVectorizer(
        analyzer=text_features, min_df=MIN_TEXTS_PER_TERM, max_features=_MOST_TERMS
    )
    counts = vectoriser.fit_transform(messages.texts)
    counts.sort_indices()  # features come as a set: the last bits mustn't depend on its order

    folds = folds_of(messages)
    by_term = substance(vectoriser.get_feature_names_out())
    likelihoods, known = np.empty((len(messages), len(kinds))), np.empty(len(messages))
    for fold in range(FOLDS):
        test = folds == fold
        likelihoods[test], known[test] = _held_out(counts, by_term, kind, test, alpha)
    out_of_fold = np.empty(len(messages))
    for fold in range(FOLDS):
        rest = folds != fold
        sharpness, log_priors = _calibrate(likelihoods[rest], kind[rest], weights[rest])
        out_of_fold[~rest] = spam_probability(likelihoods[~rest] * sharpness + log_priors, kinds)
    out_of_fold = doubted(out_of_fold, known)

    classifier = KindsNaiveBayes(alpha, by_term, *_calibrate(likelihoods, kind, weights))
    tfidf = TfidfTransformer().fit(counts)
    classifier.fit(tfidf.transform(counts), labels)
    threshold = _threshold(out_of_fold, messages.spam, weights)
    return Fitted(make_pipeline(vectoriser, tfidf, classifier), threshold, out_of_fold)


def _held_out(
    counts: Any, by_term: Floats, kind: NDArray[Any], test: NDArray[np.bool_], alpha: float
) -> tuple[Floats, Floats]:
    """The test rows' log likelihoods and known substance. Even the vocabulary is the others'."""
    terms = counts[~test].getnnz(axis=0) >= MIN_TEXTS_PER_TERM
    train = counts[~test][:, terms]
    tfidf = TfidfTransformer().fit(train)
    bayes = KindsNaiveBayes(alpha, by_term[terms]).fit(tfidf.transform(train), kind[~test])
    tested = tfidf.transform(counts[test][:, terms])
    found = bayes.log_likelihoods(tested)
    found -= found.max(axis=1, keepdims=True)
    # A kind with all its rows in this fold was never learnt: rank it with the least likely.
    likelihoods = np.repeat(found.min(axis=1, keepdims=True), kind.max() + 1, axis=1)
    likelihoods[:, bayes.kinds_] = found
    return likelihoods, bayes.known_substance(tested)


def _calibrate(likelihoods: Floats, kind: NDArray[Any], weights: Any) -> tuple[float, Floats]:
    """The sharpness and log priors that make the true kinds likeliest."""
    truth = kind[:, None] == np.arange(likelihoods.shape[1])
    start = np.r_[1.0, np.log(weights @ truth + 1)]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        logs = log_softmax(likelihoods * parameters[0] + parameters[1:], axis=1)
        excess = (np.exp(logs) - truth) * weights[:, None]
        slopes = np.r_[(excess * likelihoods).sum(), excess.sum(axis=0)]
        drift = parameters - start  # a weak pull, or separable rows would have no optimum
        return float(drift @ drift / 2 - weights @ logs[truth]), slopes + drift

    bounds = [(0.05, None)] + [(None, None)] * truth.shape[1]
    best = minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x.round(2)
    return float(best[0]), best[1:]


def _threshold(chance: Floats, spam: NDArray[np.bool_], weights: Any) -> float:
    """Fewest weighted errors; among thresholds within noise of that, the lowest."""
    errors = (chance >= _THRESHOLDS[:, None]) != spam
    costs = errors @ weights
    noise = np.sqrt((errors != errors[costs.argmin()]) @ weights**2)
    return float(_THRESHOLDS[costs <= costs.min() + noise][0])
