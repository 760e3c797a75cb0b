"""The words of the SMS Spam Collection, and plain naive Bayes on their counts."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline

from nearbayes.core.quality import decision_quality
from nearbayes_training.sms.corpora import collection

NAIVE_BAYES = {
    "Bernoulli naive Bayes": BernoulliNB(alpha=0.01),
    "Multinomial naive Bayes": MultinomialNB(alpha=1),
}


@cache
def _counted() -> tuple[Any, Any]:
    """The vocabulary, and each message's counts."""
    vectoriser = CountVectorizer().fit(collection().texts)
    return vectoriser.get_feature_names_out(), vectoriser.transform(collection().texts)


def zipf() -> tuple[dict[str, int], float, float]:
    """Counts from the commonest word down; the slope and intercept of their log-log line."""
    words, counts = _counted()
    totals = counts.sum(axis=0).A1
    order = np.argsort(-totals, kind="stable")
    slope, intercept = np.polyfit(np.log(np.arange(len(words)) + 1), np.log(totals[order]), 1)
    return dict(zip(words[order], totals[order].tolist(), strict=True)), slope, intercept


def bayes_rule(word: str, alpha: float) -> dict[str, Any]:
    """Each step of the rule for a message of one word, as (ham, spam)."""
    words, counts = _counted()
    bayes = MultinomialNB().fit(counts, collection().spam)
    prior = np.exp(bayes.class_log_prior_)
    seen, total = bayes.feature_count_[:, words == word][:, 0], bayes.feature_count_.sum(axis=1)
    likelihood = (seen + alpha) / (total + alpha * len(words))
    return {
        "prior": prior,
        "seen": seen.astype(int),
        "total": total.astype(int),
        "vocabulary": len(words),
        "likelihood": likelihood,
        "posterior": prior * likelihood / (prior @ likelihood),
    }


def strongest_words() -> dict[str, dict[str, float]]:
    """For each label, the ten words likeliest under it against the other, and by what factor."""
    words, counts = _counted()
    ham, spam = MultinomialNB().fit(counts, collection().spam).feature_log_prob_
    return {
        label: {words[each]: ratio[each] for each in np.argsort(-ratio, kind="stable")[:10]}
        for label, ratio in (("ham", np.exp(ham - spam)), ("spam", np.exp(spam - ham)))
    }


def bernoulli_and_multinomial() -> dict[str, dict[str, Any]]:
    rows = np.arange(len(collection()))
    train, test = (collection()[r] for r in train_test_split(rows, test_size=0.2, random_state=0))
    found = {}
    for name, bayes in NAIVE_BAYES.items():
        fit = make_pipeline(CountVectorizer(), clone(bayes)).fit(train.texts, train.spam)
        found[name] = decision_quality(test.spam, fit.predict(test.texts))
    return found
