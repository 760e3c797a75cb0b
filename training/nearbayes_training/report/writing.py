"""The report's contents, and writing them."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import matplotlib.style
from threadpoolctl import threadpool_limits

from nearbayes.core.errors import NearbayesError
from nearbayes_training.report import page, plots
from nearbayes_training.report.sections import cars, models, neighbours, rivals, searches, words
from nearbayes_training.report.sections.summary import summary
from nearbayes_training.sms import corpora
from nearbayes_training.sms.textbook import textbook_pipeline

_LOADERS: dict[str, Callable[[], object]] = {
    "the SMS Spam Collection": corpora.collection,
    "the SmishX and NUS corpora": corpora.default_corpus,
    "NLTK's data": textbook_pipeline,
}
_COLLECTION, _CORPORA, _NLTK = _LOADERS
# A title, its section, and what that needs.
_CONTENTS: list[tuple[str, Callable[[], Iterator[str]], list[str]]] = [
    ("Cancer: tuned beside textbook", models.cancer, []),
    ("Cancer: the search", searches.cancer, []),
    ("Cancer: other classifiers", rivals.cancer, []),
    ("SMS: tuned beside textbook", models.sms, [_COLLECTION, _CORPORA, _NLTK]),
    ("SMS: the search", searches.sms, [_COLLECTION, _CORPORA]),
    ("SMS: other classifiers", rivals.sms, [_COLLECTION, _CORPORA]),
    ("k, scaling and metric", neighbours.settings, []),
    ("Backward selection", neighbours.selection, []),
    ("The curse of dimensionality", neighbours.dimensions, []),
    ("A neighbour vote", neighbours.vote, []),
    ("Zipf's law", words.zipf, [_COLLECTION]),
    ("Bayes' rule and Laplace smoothing", words.bayes_rule, [_COLLECTION]),
    ("Bernoulli against multinomial", words.event_models, [_COLLECTION]),
    ("Cars: the perceptron", cars.perceptron, []),
    ("Cars: a small network", cars.network, []),
    ("Cars: naive Bayes", cars.naive_bayes, []),
]
_OPENING = (
    "Why these methods, with these settings? Each model has two recipes: tuned, which is served, "
    "and textbook, the classic baseline. Every result after the summary was computed in the "
    "run that wrote this page, with fixed seeds."
)


@cache
def _is_absent(need: str) -> bool:
    """Asked once, as a download may take a minute to fail."""
    try:
        _LOADERS[need]()
    except NearbayesError as error:
        print(error, file=sys.stderr)
        return True
    return False


def write_report(path: Path) -> list[str]:
    """Returns a sentence for each group of sections that was left out."""
    sections = {}
    lacking: dict[str, list[str]] = {}
    # One thread: these jobs are too small to share, and times stay comparable.
    with matplotlib.style.context(["default", plots.STYLE]), threadpool_limits(1):
        for number, (title, section, needs) in enumerate(_CONTENTS, 1):
            print(f"[{number}/{len(_CONTENTS)}] {title}", file=sys.stderr)
            if absent := next(filter(_is_absent, needs), None):
                lacking.setdefault(absent, []).append(title)
            else:
                sections[title] = "\n".join(section())
    notes = [f"Left out for lack of {need}: {'; '.join(each)}." for need, each in lacking.items()]
    document = page.document([_OPENING, *notes], "\n".join(summary()), sections)
    path.write_text(document, encoding="utf-8")
    return notes
