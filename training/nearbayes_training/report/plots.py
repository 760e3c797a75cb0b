"""The look of the plots. Series differ by dash or marker, so none depends on colour."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

BLUE, ORANGE = "#0b3c78", "#c45f00"
STYLE: dict[Any, Any] = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.05,
    "grid.color": "#e4e4e4",
    "legend.fontsize": 10,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "lines.markersize": 5,
    "savefig.dpi": 150,
}
NEGATIVE = {"marker": "o", "facecolor": "white", "edgecolor": BLUE}
POSITIVE = {"marker": "^", "color": ORANGE}
GUIDE = {"color": "#555", "linestyle": ":", "linewidth": 1.2}
CHOSEN = {"marker": "o", "s": 220, "facecolor": "none", "edgecolor": "black", "linewidth": 1.6}
_SERIES = (
    (BLUE, "-", "o"),
    (ORANGE, "--", "s"),
    ("#2a7f62", "-.", "^"),
    ("#7b3294", (0, (1, 1)), "D"),
)


def panels(columns: int, rows: int = 1, height: float = 3.8, **sharing: Any) -> tuple[Figure, Any]:
    figure = Figure((9.6, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing).ravel()


def lines(axes: Any, series: Mapping[str, tuple[Any, Any]], marked: bool = True) -> None:
    """Up to four named series of (x, y)."""
    for index, (name, (x, y)) in enumerate(series.items()):
        colour, dash, marker = _SERIES[index]
        axes.plot(x, y, color=colour, linestyle=dash, marker=marker * marked, label=name)


def as_percent(*scales: Any) -> None:
    for scale in scales:
        scale.set_major_formatter(PercentFormatter(1))


def legend_below(axes: Any, columns: int = 1) -> None:
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns)


def shared_legend(figure: Figure) -> None:
    """Below the panels, where it covers nothing, with each name once."""
    named: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        named |= dict(zip(names, handles, strict=True))
    figure.legend([*named.values()], [*named], loc="outside lower center", ncols=4)
