"""Where other classifiers beat ours, and where they don't."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from nearbayes_training.report.page import RATES, heading, measures, paragraph, shares, table
from nearbayes_training.report.studies import rivals
from nearbayes_training.report.studies.rivals import OURS, SAMPLE_ROWS, SAMPLE_TEST_ROWS
from nearbayes_training.report.studies.sources import (
    FALSE_ALARMS,
    BySource,
    mean_caught,
    mean_of_sources,
)


def verdict(measure: str, scores: Mapping[str, float], form: str = ".3f") -> str:
    """Names every classifier that beats ours, at the precision that the tables show."""
    shown = {name: format(score, form) for name, score in scores.items()}
    better = ", ".join(
        f"{name} ({shown[name]})"
        for name in sorted(scores, key=lambda name: -scores[name])
        if scores[name] > scores[OURS] and shown[name] != shown[OURS]
    )
    return f"{measure}: ours, at {shown[OURS]}, is beaten by {better or 'none'}."


def cancer() -> Iterator[str]:
    found = rivals.on_cancer()
    yield paragraph(
        "All get the same folds, grouped by patient; there is no second source to test on. The "
        "others have fixed, untuned settings and their default cut-off. The time is to fit and "
        "predict in scikit-learn, with our own tuning included; it is not the server's speed."
    )
    yield measures("Wisconsin samples, held out", found, RATES | {"seconds": "CPU seconds a fold"})
    for measure in ("mcc", "recall", "specificity"):
        yield paragraph(verdict(RATES[measure], {n: each[measure] for n, each in found.items()}))
    (_, _), (missed, caught) = found[OURS]["confusion"]
    yield paragraph(
        f"One cancer moves recall by {1 / (missed + caught):.3f}, so small gaps are noise. Ours "
        "sets its threshold to trade specificity for recall, as the others could. What neighbours "
        "add is an answer that points to similar cases, and a warning when there are none."
    )


def sms() -> Iterator[str]:
    yield paragraph(
        "All read the same terms, train without SmishX, and are tested on real texts from sources "
        "that they never saw. A classifier can catch more just by flagging more, so each is shown "
        "at its own cut-off, and then with the cut-off moved, source by source, to flag the same "
        "share of ham. The comparison favours ours: its threshold and shifts were fitted on the "
        "other half of each source, and it is fitted by language, while each of the others is one "
        "model with fixed, untuned settings. A source with little ham gives a rough cut-off."
    )
    yield heading("The quick ones, trained on the whole corpus")
    found = rivals.on_sms_corpus()
    yield from _across_sources(found)
    for source, rate in product(found[OURS], FALSE_ALARMS):
        caught = {name: each[source].caught_at(rate) for name, each in found.items()}
        yield paragraph(verdict(f"{source} at {rate:.0%} of ham flagged", caught, ".1%"))

    yield heading(f"All, trained on a sample of {SAMPLE_ROWS:,} texts")
    yield paragraph(
        "So that the slower classifiers can join in, all are trained again on a seeded sample. "
        f"They are first tested on {SAMPLE_TEST_ROWS:,} more texts of the training corpora, most "
        "of them model-written, with no near-copy in the sample; then on the other sources."
    )
    alike, found = rivals.on_sms_sample()
    rate = min(FALSE_ALARMS)
    caught = {name: each.caught_at(rate) for name, each in alike.items()}
    matched = f"Caught at {rate:.0%} of ham flagged"
    yield measures(
        "Texts from the training sources, held out",
        {
            name: each.decisions() | {"matched": f"{caught[name]:.1%}"}
            for name, each in alike.items()
        },
        RATES | {"matched": matched},
    )
    yield paragraph(verdict(matched, caught, ".1%"))
    yield from _across_sources(found)


def _across_sources(found: Mapping[str, BySource]) -> Iterator[str]:
    sizes = {source: np.bincount(each.truth) for source, each in found[OURS].items()}
    names = [f"{source} ({spam:,} spam, {ham:,} ham)" for source, (ham, spam) in sizes.items()]
    heads = ["Model", *names, "Mean of the sources"]
    by_default, matched = [], []
    for name, scored in found.items():
        rates = [(each.caught(), each.false_alarms()) for each in scored.values()]
        by_default.append([name, *map(shares, [*rates, mean_of_sources(scored)])])
        caught = [[each.caught_at(rate) for rate in FALSE_ALARMS] for each in scored.values()]
        matched.append([name, *map(shares, [*caught, np.mean(caught, axis=0)])])
    yield table(
        "Other sources, at each one's own cut-off: spam caught / ham flagged", heads, by_default
    )
    levels = " / ".join(f"{rate:.0%}" for rate in FALSE_ALARMS)
    yield table(f"Other sources, matched: spam caught at {levels} of ham flagged", heads, matched)
    for rate in FALSE_ALARMS:
        means = {name: mean_caught(each, rate) for name, each in found.items()}
        yield paragraph(verdict(f"Mean catch at {rate:.0%} of ham flagged", means, ".1%"))
