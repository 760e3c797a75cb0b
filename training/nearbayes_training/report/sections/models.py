"""How good each served model is, beside its textbook recipe."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from nearbayes.core.loading import load
from nearbayes.core.quality import decision_quality
from nearbayes_training.cancer.evaluation import FOLDS
from nearbayes_training.cancer.recipes import RECIPES
from nearbayes_training.report import plots
from nearbayes_training.report.page import RATES, measures, paragraph, picture, table
from nearbayes_training.report.studies import models
from nearbayes_training.report.studies.models import Scored
from nearbayes_training.sms.corpora import CREDITS, default_corpus

_MEASURES = RATES | {"auc": "AUC", "log_loss": "Log loss", "calibration_error": "Calibration error"}


def cancer() -> Iterator[str]:
    held_out = {name: models.cancer_recipe(name)[0] for name in RECIPES}
    truth = held_out["tuned"].samples.malignant
    yield paragraph(
        f"Each of the {len(truth)} Wisconsin samples is scored by a model that never saw its "
        f"patient: {FOLDS} folds, with settings, calibration and threshold chosen inside each. "
        "This is one round of the cross-validation that the summary repeats."
    )
    scored = {n: Scored(truth, each.probability, each.threshold) for n, each in held_out.items()}
    yield from _side_by_side(scored, "benign", "malignant", load("cancer").threshold)
    missed = {
        name: (truth & (each.probability_without_bare_nuclei < each.threshold)).sum()
        for name, each in held_out.items()
    }
    thresholds = held_out["tuned"].threshold
    yield paragraph(
        "The tuned threshold treats a missed cancer as the costlier error; the folds chose from "
        f"{thresholds.min()} to {thresholds.max()}. With bare_nuclei hidden "
        f"from every sample, tuned misses {missed['tuned']} and textbook, which fills in the "
        f"commonest score, misses {missed['textbook']}."
    )


def sms() -> Iterator[str]:
    scored, origins = models.sms_recipes()
    yield paragraph(
        f"Both recipes score the same {len(origins):,} real texts. Textbook learnt the first 70% "
        "of the SMS Spam Collection, so those texts and their near-copies are left out, as are the "
        "model-written ones. Tuned learns from all the corpora and is scored out of fold. So "
        "unlike in the summary, it has learnt from each text's source, and textbook only from the "
        "Collection. Half of SmishX fitted a few of tuned's settings, which flatters it there."
    )
    yield from _side_by_side(scored, "ham", "spam", load("sms").threshold)
    yield paragraph(
        f"Only {scored['tuned'].truth.mean():.0%} of these rows are spam, against "
        f"{default_corpus().spam.mean():.0%} of tuned's training texts. Where spam is rarer, "
        "its probabilities run high, which is why the served threshold is above one half."
    )
    rows = []
    for origin in dict.fromkeys(origins):
        for name, each in scored.items():
            (passed, flagged), (missed, caught) = each[origins == origin].decisions()["confusion"]
            shares = f"{caught} of {caught + missed}", f"{flagged} of {flagged + passed}"
            rows.append([CREDITS[origin]["name"], name, *shares])
    yield table("The same rows, by corpus", ["Corpus", "Model", "Spam caught", "Ham flagged"], rows)


def _side_by_side(
    scored: dict[str, Scored], negative: str, positive: str, served: float
) -> Iterator[str]:
    found = {name: each.quality() for name, each in scored.items()}
    for name, each in found.items():
        (passed, flagged), (missed, caught) = each["confusion"]
        yield table(
            f"Confusion matrix: {name}",
            ["Truth", f"Called {negative}", f"Called {positive}"],
            [[negative, passed, flagged], [positive, missed, caught]],
        )
    yield measures("For the last two measures, lower is better", found, _MEASURES)
    yield _curves(scored, negative, positive, served)
    ours, theirs = found["tuned"], found["textbook"]
    yield paragraph(
        f"Here tuned catches {ours['recall']:.1%} of the {positive} rows and flags "
        f"{1 - ours['specificity']:.1%} of the {negative} ones; textbook catches "
        f"{theirs['recall']:.1%} and flags {1 - theirs['specificity']:.1%}. In the reliability "
        "diagram, a point above the diagonal is a probability that was too low, and a bin of few "
        "rows can stray by chance. A caller who weighs the errors differently can pick another "
        "point of the trade-off with ?threshold=."
    )


def _curves(scored: dict[str, Scored], negative: str, positive: str, served: float) -> str:
    figure, (roc, precision, reliability, trade) = plots.panels(2, 2, height=4.2)
    pairs = {name: (each.truth, each.score) for name, each in scored.items()}
    caught, flagged = f"Recall ({positive} caught)", f"{negative.capitalize()} flagged"

    plots.lines(roc, {name: roc_curve(*pair)[:2] for name, pair in pairs.items()}, marked=False)
    roc.set_xscale("symlog", linthresh=0.01)
    roc.set_xticks([0, 0.01, 0.1, 1], ["0%", "1%", "10%", "100%"])
    roc.set(title="ROC", xlabel=f"{flagged} (logarithmic above 1%)", ylabel=caught, xlim=(-5e-4, 1))

    curves = {name: precision_recall_curve(*pair)[1::-1] for name, pair in pairs.items()}
    plots.lines(precision, curves, marked=False)
    precision.set(title="Precision and recall", xlabel=caught, ylabel="Precision")

    bins = {name: each.quality()["reliability"] for name, each in scored.items()}
    points = {n: ([b["predicted"] for b in v], [b["observed"] for b in v]) for n, v in bins.items()}
    plots.lines(reliability, points)
    reliability.plot([0, 1], [0, 1], **plots.GUIDE, label="perfect")
    reliability.set(
        title="Reliability", xlabel="Mean probability, in ten bins", ylabel=f"Share {positive}"
    )

    tuned, levels = scored["tuned"], np.arange(1, 100) / 100
    rates = [decision_quality(tuned.truth, tuned.score >= level) for level in levels]
    errors = {f"{positive} missed": "recall", f"{negative} flagged": "specificity"}
    series = {name: (levels, [1 - each[rate] for each in rates]) for name, rate in errors.items()}
    plots.lines(trade, series, marked=False)
    trade.axvline(served, **plots.GUIDE, label=f"served threshold, {served}")
    trade.set(title="Threshold trade-off (tuned)", xlabel="Threshold", ylabel="Share of the class")

    plots.as_percent(precision.xaxis, reliability.xaxis, *(axes.yaxis for axes in figure.axes))
    for axes in figure.axes:
        plots.legend_below(axes, columns=2)
    return picture(figure, f"Telling {positive} from {negative} on held-out rows.")
