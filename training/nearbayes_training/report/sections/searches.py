"""How each tuned model's settings were chosen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from nearbayes_training.cancer.estimators import SCALERS
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.cancer.search import search
from nearbayes_training.report import plots
from nearbayes_training.report.page import paragraph, picture
from nearbayes_training.report.studies.models import alpha_sweep, learning_curve
from nearbayes_training.sms.classifier import ALPHA

_WEIGHTINGS = {"mean": "mean distance", "rank": "distance weighted by rank", "vote": "vote"}
_TRANSFER_SETS = {
    "Spam caught": {
        "smishx_scams": "SmishX scams",
        "smishx_adverts": "SmishX adverts",
        "philippine_spam": "Philippine spam",
    },
    "Ham flagged": {
        "smishx_legitimate": "SmishX legitimate",
        "nus_chat": "NUS chat",
        "one_time_codes": "one-time codes",
    },
}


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
        "Settings were chosen on the transfer check: train without SmishX, then score real texts "
        "that training never saw. Cross-validation would reward learning the corpora's own habits."
    )
    sweep = alpha_sweep()
    figure = _transfer(sweep, "Smoothing, alpha")
    for axes in figure.axes:
        axes.axvline(ALPHA, **plots.GUIDE)
        axes.set_xscale("log")
        axes.set_xticks([*sweep], map(str, sweep))
    yield picture(figure, "The transfer check by alpha. The dotted line is the one in use.")
    yield paragraph(
        f"At the alpha in use, {ALPHA}, it {_on_smishx(sweep[ALPHA])}. At {min(sweep)} it "
        f"{_on_smishx(sweep[min(sweep)])}, and at {max(sweep)} it {_on_smishx(sweep[max(sweep)])}."
    )
    curve = learning_curve()
    figure = _transfer(curve, "Model-written training texts")
    yield picture(figure, "The transfer check as invented texts join the training rows.")
    yield paragraph(
        f"With no invented texts it {_on_smishx(curve[0])}. With all {max(curve):,} it "
        f"{_on_smishx(curve[max(curve)])}."
    )


def _on_smishx(check: Mapping[str, Any]) -> str:
    scams, ham = (
        "{flagged} of {texts}".format(**check[name])
        for name in ("smishx_scams", "smishx_legitimate")
    )
    return f"catches {scams} scams and flags {ham} legitimate texts"


def _transfer(checks: Mapping[Any, Any], varied: str) -> Any:
    figure, both = plots.panels(2, height=4.4)
    first = next(iter(checks.values()))
    for axes, (title, sets) in zip(both, _TRANSFER_SETS.items(), strict=True):
        series = {
            f"{name} ({first[key]['texts']:,})": (
                [*checks],
                [check[key]["flagged"] / check[key]["texts"] for check in checks.values()],
            )
            for key, name in sets.items()
            if key in first
        }
        plots.lines(axes, series)
        plots.as_percent(axes.yaxis)
        axes.set(title=title, xlabel=varied, ylabel="Share flagged")
        plots.legend_below(axes)
    return figure
