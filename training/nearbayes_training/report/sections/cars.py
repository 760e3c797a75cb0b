"""Lines, hidden units and naive Bayes on the sixteen cars."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nearbayes_training.report import plots
from nearbayes_training.report.page import paragraph, picture, table
from nearbayes_training.report.studies import cars
from nearbayes_training.report.studies.cars import ACCEPTABLE, CARS, STARTS

_PRICES = {
    "xlabel": "Buying price, b",
    "ylabel": "Maintenance cost, m",
    "xticks": range(1, 5),
    "yticks": range(1, 5),
    "xlim": (0.5, 4.5),
    "ylim": (0.5, 4.5),
}


def _scatter(axes: Any, points: Any) -> None:
    acceptable = ACCEPTABLE[: len(points)]
    axes.scatter(*points[~acceptable].T, **plots.NEGATIVE, s=60, label="unacceptable", zorder=3)
    axes.scatter(*points[acceptable].T, **plots.POSITIVE, s=60, label="acceptable", zorder=3)


def _boundary(axes: Any, bias: float, across: float, up: float) -> None:
    axes.axline((0, -bias / up), slope=-across / up, color="black", label="boundary")


def perceptron() -> Iterator[str]:
    yield paragraph(
        "The cars are a teaching example, and no served model uses them. Each is rated from 1 to 4 "
        "for price and for maintenance cost, and is acceptable or not. Two numbers can be drawn, "
        "so these three sections can show how some of the classifiers compared above decide, and "
        "where they fail: a perceptron, a small network and naive Bayes."
    )
    figure, grid = plots.panels(2, 2, height=3.2)
    outcomes = []
    for (plane, history), (rows, epochs) in zip(
        grid.reshape(2, 2), ((15, 20), (16, 100)), strict=True
    ):
        weights, wrong = cars.perceptron(rows, epochs)
        line = "{:.2f} {:+.2f} b {:+.2f} m = 0".format(*weights[-1]).replace(" -", " − ")
        outcomes.append(f"stops after {len(weights)} epochs at {line}, with {wrong} wrong")
        _scatter(plane, CARS[:rows])
        _boundary(plane, *weights[-1])
        plane.set(title=f"{rows} cars: {line}", **_PRICES)
        ticks = range(1, len(weights) + 1)
        named = zip(("bias", "weight of b", "weight of m"), weights.T, strict=True)
        plots.lines(history, {name: (ticks, each) for name, each in named})
        history.set(title=f"{rows} cars: learning", xlabel="Epoch", ylabel="Weight", xticks=ticks)
    plots.shared_legend(figure)
    yield picture(figure, "A perceptron with a learning rate of 0.15.")
    yield paragraph(
        f"On 15 cars it {outcomes[0]}. Add an acceptable car at (2, 2), midway between two "
        f"unacceptable ones, and no line can be right: it {outcomes[1]}. Real classes overlap too, "
        "so the service answers with a probability and not just a side of a line."
    )


def network() -> Iterator[str]:
    found = cars.network()
    figure, (plane, hidden) = plots.panels(2, height=4.2)
    b, m = np.meshgrid(*[np.linspace(0.5, 4.5, 200)] * 2)
    chance = found["model"].predict_proba(np.c_[b.ravel(), m.ravel()])[:, 1]
    plane.contour(b, m, chance.reshape(b.shape), [0.5], colors="black")
    _scatter(plane, CARS)
    plane.set(title="As given", **_PRICES)
    _scatter(hidden, found["hidden"])
    _boundary(hidden, *found["output_weights"])
    hidden.set(title="As the hidden units see them", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    hidden.set(xlabel="First hidden unit", ylabel="Second hidden unit")
    plots.shared_legend(figure)
    yield picture(figure, "Two logistic hidden units, fitted by L-BFGS. Some cars coincide.")
    best = max(found["right"])
    yield paragraph(
        "The hidden units move the cars to where a line can do more, and the network gets "
        f"{best} of {len(CARS)} right. But only {found['right'].count(best)} of {STARTS} random "
        "starts do that well. The served models have no random start to be lucky with."
    )


def naive_bayes() -> Iterator[str]:
    found = cars.naive_bayes()
    right = {key: int((accepted == ACCEPTABLE).sum()) for key, accepted in found.items()}
    yield table(
        f"Fitted and tested on the {len(CARS)} cars, of which {ACCEPTABLE.sum()} are acceptable",
        ["Model", "A car is given as", "Cars accepted", "Right"],
        ([*key, accepted.sum(), right[key]] for key, accepted in found.items()),
    )
    yield paragraph(
        f"The same two models get from {min(right.values())} to {max(right.values())} right, "
        "depending on how a car is written down. Given two numbers, Bernoulli sees only that "
        "neither is zero, and multinomial reads them as counts and compares their proportions. "
        "Both are made for things that occur, as terms do in a text, and not for ratings."
    )
