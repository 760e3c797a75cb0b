"""The figures as Markdown tables and a chart."""

import os
import platform
import re
from collections.abc import Iterable, Iterator
from datetime import date
from importlib.metadata import distributions
from itertools import product
from pathlib import Path
from statistics import median

from comparisons import START, TITLES, Figures
from costs import GROWTH
from matplotlib.figure import Figure
from servers import HERE
from targets import PEERS, verdicts

PAGE = HERE.parent / "docs/performance.md"
CHART = HERE.parent / "docs/images/performance.png"
_PLAIN = "A star marks a plain scikit-learn pipeline in place of ours."
_CHARTED = (
    TITLES["single"]["rate"],
    TITLES["latency"]["median"],
    TITLES["objects"]["rate"],
    TITLES["tensors"]["rate"],
    TITLES["single"]["memory"],
    START,
)


def _number(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _cell(runs: list[float] | None) -> str:
    if not runs:
        return ""
    spread = f" ±{(max(runs) - min(runs)) / 2 / median(runs):.0%}" if runs[1:] else ""
    return _number(median(runs)) + spread


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    rows = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _section(title: str, figures: Figures) -> str:
    if title in GROWTH:
        return "Growth"
    rivals = {name for key in figures if key[0] == title for name in figures[key]}
    if title == START or any(title in titles.values() for titles in TITLES.values()):
        return "Servers"
    return "In process" if "pipeline" in rivals else "Other costs"


def _beside_the_best(figures: Figures) -> Iterator[list[str]]:
    for title, model in product(_CHARTED, ("cancer", "sms")):
        found = {name: median(runs) for name, runs in figures.get((title, model), {}).items()}
        if "nearbayes" in found and (rivals := found.keys() & PEERS):
            best = (max if "a second" in title else min)(rivals, key=found.get)
            yield [title, model, _number(found["nearbayes"]), best, _number(found[best])]


def tables(figures: Figures) -> str:
    header = ["Measure", "Model", "nearbayes", "Best other server", "Its figure"]
    parts = ["### In short", _table(header, _beside_the_best(figures)), _PLAIN]
    order = ["nearbayes", *PEERS, "ceiling", "pipeline", "pipeline*", "pandas"]
    titles = list(dict.fromkeys(title for title, _ in figures))
    for section in ("Servers", "In process", "Other costs", "Growth"):
        keys = [key for key in figures if _section(key[0], figures) == section]
        keys.sort(key=lambda key: titles.index(key[0]))
        names = {name for key in keys for name in figures[key]}
        by_size = section == "Growth"
        columns = sorted(names, key=(lambda size: (len(size), size)) if by_size else order.index)
        rows = [[*key, *(_cell(figures[key].get(name)) for name in columns)] for key in keys]
        if rows:
            parts += [f"### {section}", _table(["Measure", "Model", *columns], rows)]
    header = ["Measure", "Model", "Against", "Ours ÷ theirs", "Target", "Result"]
    return "\n\n".join([*parts, "### Targets", _table(header, verdicts(figures))])


def _conditions(rounds: int, seconds: int) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    folders = [str(path) for path in sorted(HERE.glob(".venv-*/lib/*/site-packages"), reverse=True)]
    # Later folders win, so FastAPI's version is its own environment's and not MLServer's.
    found = {each.name.lower(): each.version for each in distributions(path=folders)}
    named = ("mosec", "mlserver", "fastapi", "onnxruntime", "uvicorn", "scikit-learn")
    return (
        f"Measured on {date.today()}, in {rounds} rounds of {seconds} s: "
        f"{processor[1] if processor else platform.machine()}, "
        f"{os.cpu_count()} cores, Python {platform.python_version()}, "
        f"{', '.join(f'{name} {found[name]}' for name in named)}."
    )


def _draw(figures: Figures) -> None:
    chart = Figure(figsize=(10, 12), layout="constrained")
    for title, pair in zip(_CHARTED, chart.subplots(len(_CHARTED), 2), strict=True):
        for model, axes in zip(("cancer", "sms"), pair, strict=True):
            found = {name: median(runs) for name, runs in figures[title, model].items()}
            names = sorted(found, key=found.get, reverse="a second" not in title)
            colours = [{"nearbayes": "#1763aa", "ceiling": "#ddd"}.get(n, "#999") for n in names]
            bars = axes.barh(names, [found[name] for name in names], color=colours)
            axes.bar_label(bars, fmt=_number, padding=3)
            axes.set_title(f"{model}: {title}", loc="left", fontsize=10, fontweight="bold")
            axes.set_xticks([])
            axes.margins(x=0.2)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
    chart.supxlabel(f"Best first. {_PLAIN}", fontsize=10)
    chart.savefig(CHART, dpi=90)


def write_page(figures: Figures, rounds: int, seconds: int) -> None:
    _draw(figures)
    picture = f"![Each server's medians, from the tables above]({CHART.relative_to(PAGE.parent)})"
    before, opening, _, closing, after = re.split("(<!-- /?results -->)", PAGE.read_text("utf-8"))
    results = "\n\n".join(
        [opening, _conditions(rounds, seconds), tables(figures), picture, closing]
    )
    PAGE.write_text(before + results + after, "utf-8")
