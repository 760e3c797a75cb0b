"""Compare this checkout with other model servers, and print a table in Markdown."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import servers
import workload
from load import Load, Run


class Measure(NamedTuple):
    title: str
    form: str
    rows: int
    connections: int
    figure: str
    """The field of a Run that the table shows."""


MEASURES = {
    "single": Measure("requests/s", "single", 1, 64, "rows_a_second"),
    "batch": Measure("rows/s in batches", "batch", 1000, 2, "rows_a_second"),
    "latency": Measure("µs alone", "single", 1, 1, "median_microseconds"),
}
MODELS = ["cancer", "sms"]
Column = dict[str, list[float]]
"""The figure from each run, by server."""


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/run", description=__doc__)
    add, contestants = parser.add_argument, servers.CONTESTANTS
    usual = [name for name in contestants if name != "corrected"]
    add("--servers", nargs="+", choices=contestants, default=usual, help="the first is the base")
    add("--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    add("--models", nargs="+", choices=MODELS, default=MODELS)
    add("--rounds", type=int, default=3, help="runs of each server, taken in turn (%(default)s)")
    add("--seconds", type=int, default=2, help="the length of a run (%(default)s)")
    return parser.parse_args()


def _take_turns(
    measure: Measure, model: str, given: argparse.Namespace, scratch: Path
) -> dict[str, list[Run]]:
    gather = measure.connections if measure.form == "single" else 1
    runs = defaultdict(list)
    with ExitStack() as stack:
        loads = []
        for name in given.servers:
            server = stack.enter_context(
                servers.serving(name, model, measure.form, gather, scratch)
            )
            loads.append(Load(server, measure.rows, measure.connections))
        for load in loads * given.rounds:
            runs[load.server.name].append(load.run(given.seconds))
    return runs


def _column(runs: dict[str, list[Run]], figure: str) -> Column:
    return {name: [getattr(run, figure) for run in own] for name, own in runs.items()}


def _cell(column: Column, name: str) -> str:
    """The median, half the range of the runs, and the first server's figure over this one's."""
    runs, base = column[name], next(iter(column.values()))
    spread = (max(runs) - min(runs)) / 2 / median(runs)
    cell = f"{float(f'{median(runs):.3g}'):,.0f} ±{spread:.0%}"
    return cell if runs is base else f"{cell} ({median(base) / median(runs):.2f})"


def _table(columns: dict[str, Column], names: list[str]) -> str:
    rows = [["Server", *columns], ["---"] * (1 + len(columns))]
    rows += [[f"`{name}`", *(_cell(each, name) for each in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    given = _options()
    if len(servers.CORES) < 2 or not shutil.which("wrk"):
        sys.exit("The benchmark needs two cores and wrk")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped too
    os.sched_setaffinity(0, {servers.LOAD_CORE})
    columns: dict[str, Column] = {}
    memory: Column = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        if "corrected" in given.servers:
            workload.write_corrections(Path(scratch, "corrections.csv"))
        for name, model in product(given.measures, given.models):
            measure = MEASURES[name]
            print(f"Measuring {model} {measure.title}", file=sys.stderr)
            runs = _take_turns(measure, model, given, Path(scratch))
            columns[f"{model}, {measure.title}"] = _column(runs, measure.figure)
            for server, megabytes in _column(runs, "megabytes").items():
                memory[server] += megabytes
    print(_table(columns | {"MB": memory}, given.servers))


if __name__ == "__main__":
    main()
