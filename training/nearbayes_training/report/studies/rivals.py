"""The tuned recipes against scikit-learn's usual classifiers, on the same folds."""

import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GroupKFold, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from nearbayes.core.quality import decision_quality
from nearbayes.core.sms.features.any_script_1.terms import TextReader
from nearbayes_training.cancer import recipes
from nearbayes_training.cancer.evaluation import FOLDS
from nearbayes_training.cancer.samples import Samples, wisconsin
from nearbayes_training.report.studies.words import NAIVE_BAYES
from nearbayes_training.sms import checks, corpora
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.counts import Counts, Vocabulary
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages

OURS = "Ours (tuned)"
SMS_ROWS = 9000  # the RBF SVM's time grows with the square of this
Flagger = Callable[[Any], Any]
"""From rows to whether each is flagged."""
Results = dict[str, dict[str, Any]]


def _rivals(metric: str, present_above: float) -> dict[str, Any]:
    rivals = {name: clone(bayes) for name, bayes in NAIVE_BAYES.items()}
    rivals["Bernoulli naive Bayes"].set_params(binarize=present_above)
    return rivals | {
        "Perceptron": Perceptron(random_state=0),
        "Small network": MLPClassifier((8,), solver="lbfgs", max_iter=50, random_state=0),
        "Linear SVM": LinearSVC(random_state=0),
        "RBF SVM": SVC(),
        "Decision tree": DecisionTreeClassifier(random_state=0),
        "KNN": KNeighborsClassifier(metric=metric),
        "Logistic regression": LogisticRegression(C=10, max_iter=1000),
    }


def _fitted(steps: list[Any], inputs: Any, truth: Any) -> Any:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(*map(clone, steps)).fit(inputs, truth)


def _measured(
    fit: Callable[[Any], Flagger], rows: Any, truth: Any, splits: Iterable[Any]
) -> dict[str, Any]:
    flagged, seconds = np.empty(len(rows), bool), []
    for train, test in splits:
        start = time.process_time()
        flagged[test] = fit(rows[train])(rows[test])
        seconds.append(time.process_time() - start)
    return decision_quality(truth, flagged) | {"seconds": float(np.mean(seconds))}


def on_cancer() -> Results:
    def ours(train: Samples) -> Flagger:
        model = recipes.fit_tuned(train)
        return lambda test: model.predict_proba(test.scores)[:, 1] >= model.threshold

    def rival(classifier: Any, train: Samples) -> Flagger:
        steps = [SimpleImputer(strategy="most_frequent"), MinMaxScaler(clip=True), classifier]
        model = _fitted(steps, train.scores, train.malignant)
        return lambda test: model.predict(test.scores)

    rows = wisconsin().canonical()
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
    splits = list(folds.split(rows.scores, groups=rows.patients))
    rivals = _rivals("euclidean", present_above=0.25)  # a score of 4 or more
    fits = {OURS: ours} | {name: partial(rival, each) for name, each in rivals.items()}
    return {name: _measured(fit, rows, rows.malignant, splits) for name, fit in fits.items()}


def on_sms() -> Results:
    """Under "transfer" is each one's quality on SmishX, after training without it."""

    def ours(train: Messages) -> Flagger:
        model = checks.fitted(train)
        return lambda test: checks.flags(model, test.texts)

    def rival(classifier: Any, train: Messages) -> Flagger:
        reader = TextReader(knowledge(train))
        vocabulary = Vocabulary.of(train.texts.tolist(), reader)

        def present(messages: Messages) -> Any:
            return Counts.of(messages.texts.tolist(), reader, vocabulary).terms[:, 1:].sign()

        model = _fitted([TfidfTransformer(), classifier], present(train), train.spam)
        return lambda test: model.predict(present(test))

    corpus, news = corpora.default_corpus(), corpora.smishx_without_collection()
    rows = corpus[np.random.default_rng(0).permutation(len(corpus))[:SMS_ROWS]]
    splits = list(PredefinedSplit(folds_of(rows)).split())
    rivals = _rivals("cosine", present_above=0)
    fits = {OURS: ours} | {name: partial(rival, each) for name, each in rivals.items()}
    return {
        name: _measured(fit, rows, rows.spam, splits)
        | {"transfer": decision_quality(news.spam, fit(rows[rows.origins != "smishx"])(news))}
        for name, fit in fits.items()
    }
