"""How each tuned model's settings were chosen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from nearbayes_training.cancer.estimators import SCALERS
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.cancer.search import search
from nearbayes_training.report import plots
from nearbayes_training.report.page import paragraph, picture, shares, table
from nearbayes_training.report.studies import sources
from nearbayes_training.report.studies.models import Scored
from nearbayes_training.report.studies.sources import FALSE_ALARMS, BySource, mean_caught
from nearbayes_training.sms.bayes import ALPHA

_WEIGHTINGS = {"mean": "mean distance", "rank": "distance weighted by rank", "vote": "vote"}
_PANELS = (
    "Left and middle: at the served threshold. Right: the mean of the sources, with each one's "
    "cut-off moved to flag a set share of its ham."
)


def cancer() -> Iterator[str]:
    found = search(wisconsin().canonical())
    chosen, best = found.selection[0], min(found.grid, key=lambda trial: trial.log_loss)
    losses: dict[Any, dict[int, float]] = defaultdict(dict)
    for trial in found.grid:
        each = trial.settings
        losses[each["p"], each["scaling"], each["weighting"]][each["k"]] = trial.log_loss
    figure, grid = plots.panels(3, 2, height=2.8, sharex=True, sharey=True)
    for axes, (p, scaling) in zip(grid, [(p, s) for p in (1, 2) for s in SCALERS], strict=True):
        by_k = {name: losses[p, scaling, weighting] for weighting, name in _WEIGHTINGS.items()}
        plots.lines(axes, {name: ([*each], [*each.values()]) for name, each in by_k.items()})
        if (p, scaling) == (chosen.settings["p"], chosen.settings["scaling"]):
            axes.scatter(chosen.settings["k"], chosen.log_loss, **plots.CHOSEN, label="chosen")
        axes.set(title=f"{scaling} scaling, p = {p}", xlabel="Neighbours, k", ylabel="Log loss")
        axes.set_xticks([*by_k["vote"]])
        axes.label_outer()
    plots.shared_legend(figure)
    yield picture(figure, "Log loss with each patient left out in turn. Lower is better.")
    yield paragraph(
        f"Of {len(found.grid)} candidates, the lowest loss is {best.log_loss:.4f}, for "
        f"{_described(best.settings)}. The search takes the simplest candidate within one standard "
        f"error of that: {_described(chosen.settings)}, at {chosen.log_loss:.4f}. "
        "A larger k counts as simpler, as its answers are smoother."
    )

    figure, (axes,) = plots.panels(1, height=3)
    sizes = [len(trial.settings["columns"]) for trial in found.selection]
    kept = len(found.chosen.settings["columns"])
    plots.lines(axes, {"best subset": (sizes, [trial.log_loss for trial in found.selection])})
    axes.scatter(kept, found.chosen.log_loss, **plots.CHOSEN, label="chosen")
    axes.set(xlabel="Scores kept", ylabel="Log loss", xinverted=True, ymargin=0.12)
    plots.shared_legend(figure)
    yield picture(figure, "Backward selection at the chosen settings.")
    yield paragraph(
        f"The model keeps {kept} of the {sizes[0]} scores. A subset is picked from dozens, so it "
        "must win by two standard errors before a measured score is ignored."
    )


def _described(settings: Mapping[str, Any]) -> str:
    return "k = {k}, p = {p}, {scaling} scaling and {0}".format(
        _WEIGHTINGS[settings["weighting"]], **settings
    )


def sms() -> Iterator[str]:
    yield paragraph(
        "The transfer check trains without SmishX, then scores real texts from sources that "
        "training never saw. Cross-validation would reward learning the corpora's own habits. "
        "Settings were chosen on one half of each source. The plots show the other half, of the "
        "sources that hold both spam and ham."
    )
    sweep = sources.alpha_sweep()
    figure = _transfer(sweep, "Smoothing, alpha")
    for axes in figure.axes:
        axes.axvline(ALPHA, **plots.GUIDE, label="in use")
        axes.set_xscale("log")
        axes.set_xticks([*sweep], map(str, sweep))
    best = {rate: max(sweep, key=lambda a: mean_caught(sweep[a], rate)) for rate in FALSE_ALARMS}
    for rate, alpha in best.items():
        figure.axes[-1].scatter(
            alpha, mean_caught(sweep[alpha], rate), **plots.CHOSEN, label="best"
        )
    plots.shared_legend(figure)
    yield picture(figure, f"The transfer check by alpha. {_PANELS}")
    yield from (paragraph(against_best(sweep, alpha, rate)) for rate, alpha in best.items())
    if len(set(best.values())) > 1:
        yield paragraph(f"No other value is the best at both rates, so alpha stays at {ALPHA}.")

    curve = sources.learning_curve()
    figure = _transfer(curve, "Model-written texts")
    plots.shared_legend(figure)
    yield picture(figure, f"The transfer check as invented texts join the training rows. {_PANELS}")
    ends = {"With no invented texts": curve[0], f"With all {max(curve):,}": curve[max(curve)]}
    yield table(
        "Spam caught / ham flagged, at the served threshold",
        ["Training", *curve[0]],
        (
            [name, *(shares([each.caught(), each.false_alarms()]) for each in found.values())]
            for name, found in ends.items()
        ),
    )


def against_best(sweep: Mapping[float, BySource], best: float, rate: float) -> str:
    start = f"At {rate:.0%} of ham flagged, the best alpha is"
    ours, theirs = (mean_caught(sweep[alpha], rate) for alpha in (ALPHA, best))
    if best == ALPHA:
        return f"{start} the one in use, {ALPHA}, which catches {ours:.1%}."
    low, high = 100 * sources.gain_interval(sweep[best], sweep[ALPHA], rate)
    return (
        f"{start} {best}, which catches {theirs:.1%} against {ours:.1%} for the {ALPHA} in use. "
        f"That gain is {'beyond' if low > 0 else 'within'} chance: its 95% interval, from "
        f"resampling the texts, is {low:+.1f} to {high:+.1f} points."
    )


def _transfer(checks: Mapping[Any, BySource], varied: str) -> Any:
    figure, (caught, flagged, matched) = plots.panels(3, height=4.2)
    steps, found = [*checks], [*checks.values()]
    for axes, share in ((caught, Scored.caught), (flagged, Scored.false_alarms)):
        plots.lines(axes, {s: (steps, [share(each[s]) for each in found]) for s in found[0]})
    for rate, marker in zip(FALSE_ALARMS, "vP", strict=True):
        means = [mean_caught(each, rate) for each in found]
        matched.plot(
            steps,
            means,
            color="black",
            marker=marker,
            markersize=7,
            label=f"mean at {rate:.0%} flagged",
        )
    caught.set(title="Spam caught", xlabel=varied)
    flagged.set(title="Ham flagged", xlabel=varied, ylim=(0, None))
    matched.set(title="Spam caught, matched", xlabel=varied, ymargin=0.1)
    plots.as_percent(caught.yaxis, flagged.yaxis, matched.yaxis)
    return figure
