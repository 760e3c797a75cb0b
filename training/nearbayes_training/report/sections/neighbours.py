"""What nearest neighbours depend on."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes_training.report import plots
from nearbayes_training.report.page import paragraph, picture, table
from nearbayes_training.report.studies import neighbours
from nearbayes_training.report.studies.neighbours import BORDERLINE, DIMENSIONS, KS


def settings() -> Iterator[str]:
    figure, grid = plots.panels(2, 2, height=2.7, sharex=True, sharey=True)
    tested = []
    for axes, (p, scaling) in zip(grid, product((1, 2), ("standard", "min-max")), strict=True):
        found = neighbours.accuracy_by_k(scaling, p)
        tested += found["test rows"]
        plots.lines(axes, {rows: (KS, accuracy) for rows, accuracy in found.items()})
        plots.as_percent(axes.yaxis)
        axes.set(title=f"{scaling} scaling, p = {p}", xlabel="Neighbours, k", ylabel="Accuracy")
        axes.set_xticks(KS)
        axes.label_outer()
    plots.shared_legend(figure)
    yield picture(figure, "The textbook's 70/30 split. p = 1 is Manhattan distance, 2 Euclidean.")
    yield paragraph(
        f"Test accuracy runs from {min(tested):.1%} to {max(tested):.1%} over these {len(tested)} "
        "settings. Training accuracy is no guide, since each row is its own nearest neighbour. One "
        "small split can't tell close settings apart, so the tuned recipe compares them by log "
        "loss on every patient."
    )


def selection() -> Iterator[str]:
    steps = neighbours.backward_selection()
    dropped = [
        SCORE_NAMES[min({*before["columns"]} - {*after["columns"]})]
        for before, after in pairwise(steps)
    ]
    yield table(
        "The textbook's split, k = 3. Each step drops the score whose loss hurts least",
        ["Dropped", "Scores kept", "Test accuracy", "Cancers missed", "False alarms"],
        (
            [name, len(step["columns"]), f"{step['accuracy']:.1%}", missed, alarms]
            for name, step in zip(["none", *dropped], steps, strict=True)
            for (_, alarms), (missed, _) in [step["confusion"]]
        ),
    )
    best = max(reversed(steps), key=lambda step: step["accuracy"])
    gain = np.trace(best["confusion"]) - np.trace(steps[0]["confusion"])
    yield paragraph(
        f"The smallest best subset has {len(best['columns'])} scores and reaches "
        f"{best['accuracy']:.1%}, against {steps[0]['accuracy']:.1%} with all of them: a gain of "
        f"{gain} in {np.sum(best['confusion'])} rows. It was chosen on the rows that grade it, so "
        "that gain is optimistic. The tuned recipe selects inside its folds."
    )


def dimensions() -> Iterator[str]:
    figure, (line, square, flat) = plots.panels(3, height=3)
    flat.remove()
    cube = figure.add_subplot(1, 3, 3, projection="3d", zlabel="z", zticks=[0, 1])
    line.scatter(neighbours.random_points(60, 1), np.zeros(60), marker="|", color=plots.BLUE, s=200)
    line.set(title="A line", xlabel="x", xticks=[0, 1], yticks=[])
    line.spines.left.set_visible(False)
    for size, axes, title in ((2, square, "A square"), (3, cube, "A cube")):
        axes.scatter(*neighbours.random_points(60, size).T, color=plots.BLUE, s=14)
        axes.set(title=title, xlabel="x", ylabel="y", xticks=[0, 1], yticks=[0, 1])
    cube.set_box_aspect(None, zoom=0.85)
    yield picture(figure, "Sixty random points thin out as dimensions are added.")

    least, mean = neighbours.pair_distances()
    ratio = least / mean
    figure, (left, right) = plots.panels(2)
    plots.lines(left, {"mean": (DIMENSIONS, mean), "least": (DIMENSIONS, least)}, marked=False)
    left.plot(DIMENSIONS[::3], np.sqrt(DIMENSIONS[::3] / 6), "kx", label="√(d/6)")
    left.set(xlabel="Dimensions, d", ylabel="Distance")
    left.legend()
    right.plot(DIMENSIONS, ratio, color=plots.BLUE)
    right.set(xlabel="Dimensions, d", ylabel="Least distance / mean distance", ylim=(0, 1))
    yield picture(figure, "Distances between 1,000 random pairs of points in the unit cube.")
    yield paragraph(
        f"In {DIMENSIONS[2]} dimensions the closest pair is {ratio[2]:.0%} as far apart as the "
        f"average pair, and in {DIMENSIONS[-1]} it is {ratio[-1]:.0%}. As that nears 100%, being "
        "nearest means little. Hence neighbours for nine cytology scores, and naive Bayes for "
        "texts, where every term is a dimension."
    )


def vote() -> Iterator[str]:
    found = neighbours.vote()
    figure, (plane, ranks) = plots.panels(2, height=4.2)
    for label, look in (("benign", plots.NEGATIVE), ("malignant", plots.POSITIVE)):
        own = found["labels"] == label
        plane.scatter(*found["rows"][label].T, **look, s=10, alpha=0.35)
        plane.scatter(*found["voters"][own].T, **look, s=45, label=f"{label} voter", zorder=3)
        ranks.scatter(np.flatnonzero(own) + 1, found["distances"][own], **look, s=45)
    x, y = found["sample"]
    plane.scatter(x, y, marker="*", s=260, color="black", label="the sample", zorder=4)
    reach = 1.4 * np.abs(found["voters"] - found["sample"]).max()
    plane.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    plane.set(xlabel="First principal component", ylabel="Second principal component")
    ranks.set(xlabel="Voters, nearest first", ylabel="Distance over all nine scores")
    plots.shared_legend(figure)
    yield picture(figure, "The voters for one sample. Faint marks are other training rows.")
    prediction = found["prediction"]
    votes = prediction.explanation.votes
    yield paragraph(
        f"For the invented sample {BORDERLINE}, the bundled model's neighbours vote "
        f"{votes['malignant']} malignant to {votes['benign']} benign; rows tied with the last all "
        f"vote. It answers {prediction.label}, with a probability of malignancy of "
        f"{prediction.probabilities['malignant']:.2f}. That is not the share of the vote: it is "
        "calibrated on held-out patients, from the evidence that the search chose, and the label "
        f"turns at {found['threshold']}."
    )
