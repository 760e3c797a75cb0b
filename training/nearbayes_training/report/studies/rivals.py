"""The tuned recipes against scikit-learn's usual classifiers, on the same rows."""

import time
import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from nearbayes.core.folder import Floats
from nearbayes.core.quality import decision_quality
from nearbayes.core.sms.text.reader import Reader
from nearbayes_training.cancer.evaluation import FOLDS
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.report.studies import sources
from nearbayes_training.report.studies.models import Scored, cancer_recipe
from nearbayes_training.report.studies.sources import BySource, Scorer, across_sources
from nearbayes_training.report.studies.words import NAIVE_BAYES
from nearbayes_training.sms import checks
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.counts import Vocabulary
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages

OURS = "Ours (tuned)"
SAMPLE_ROWS, SAMPLE_TEST_ROWS = 6000, 3000
SLOW = ("Small network", "RBF SVM", "Decision tree", "KNN")  # on the whole SMS corpus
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


def on_cancer() -> Results:
    held_out, seconds = cancer_recipe("tuned")
    ours = Scored(held_out.samples.malignant, held_out.probability, held_out.threshold)
    found = {OURS: ours.decisions() | {"seconds": seconds / FOLDS}}

    rows = wisconsin().canonical()
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)  # those of `cross_validate`
    rivals = _rivals("euclidean", present_above=0.25)  # a score of 4 or more
    for name, classifier in rivals.items():
        steps = [SimpleImputer(strategy="most_frequent"), MinMaxScaler(clip=True), classifier]
        flagged, start = np.empty(len(rows), bool), time.process_time()
        for train, test in folds.split(rows.scores, groups=rows.patients):
            model = _fitted(steps, rows.scores[train], rows.malignant[train])
            flagged[test] = model.predict(rows.scores[test])
        seconds = time.process_time() - start
        found[name] = decision_quality(rows.malignant, flagged) | {"seconds": seconds / FOLDS}
    return found


def _margins(model: Any, inputs: Any) -> Floats:
    """Above zero is spam. Log odds for naive Bayes, whose probabilities would tie at 1."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(inputs))
    by_class = getattr(model, "predict_joint_log_proba", model.predict_proba)(inputs)
    return np.asarray(by_class[:, 1] - by_class[:, 0])


def _sms_rivals(train: Messages, without: tuple[str, ...] = ()) -> dict[str, Scorer]:
    """Each fitted on the TF-IDF of the terms that ours reads."""
    reader = Reader(knowledge(train))
    vocabulary = Vocabulary.of(reader.read(train.texts))

    def present(messages: Messages) -> Any:
        return vocabulary.presence(reader.read(messages.texts))[:, 1:].astype(np.float32)

    tfidf = TfidfTransformer()
    features = tfidf.fit_transform(present(train)).astype(float)

    def scorer(classifier: Any) -> Scorer:
        model = _fitted([classifier], features, train.spam)[-1]
        return lambda test: Scored(test.spam, _margins(model, tfidf.transform(present(test))), 0)

    rivals = _rivals("cosine", present_above=0)
    return {name: scorer(each) for name, each in rivals.items() if name not in without}


def on_sms_sample() -> tuple[dict[str, Scored], dict[str, BySource]]:
    """All, trained on a sample: on held-out texts of the same corpora, and on other sources."""
    corpus = checks.transfer_corpus()
    corpus = corpus[np.random.default_rng(0).permutation(len(corpus))]
    held_out = folds_of(corpus) == 0
    train, test = corpus[~held_out][:SAMPLE_ROWS], corpus[held_out][:SAMPLE_TEST_ROWS]
    scorers = {OURS: sources.tuned_scorer(train)} | _sms_rivals(train)
    return (
        {name: scorer(test) for name, scorer in scorers.items()},
        {name: across_sources(scorer) for name, scorer in scorers.items()},
    )


def on_sms_corpus() -> dict[str, BySource]:
    """The quick ones, trained on everything but SmishX, on other sources."""
    scorers = _sms_rivals(checks.transfer_corpus(), without=SLOW)
    return {OURS: sources.in_use()} | {name: across_sources(each) for name, each in scorers.items()}
