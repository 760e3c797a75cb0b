"""The measures on which nearbayes has rivals. Each adds its runs to `figures`."""

import sys
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from statistics import median

import workload
from load import Load
from servers import Entry, serving

import nearbayes

Figures = dict[tuple[str, str], dict[str, list[float]]]
"""By measure and model, then by contestant: the figure from each run."""
BATCH_ROWS = 1000
TITLES = {
    "single": {
        "rate": "Requests a second, 64 connections",
        "processor": "Processor µs a request, 64 connections",
        "wrk": "wrk's use of its core, %",
        "memory": "MB after single requests",
    },
    "latency": {"median": "Median µs, one connection", "p99": "99th percentile µs, one connection"},
    "objects": {"rate": "Rows a second, JSON objects", "memory": "MB after batches"},
    "tensors": {"rate": "Rows a second, /v2 tensors"},
}
START = "Start to first answer, ms"
ONE_ROW, ONE_MAPPING = "Calls a second, 1 row", "Calls a second, 1 row as a mapping"
MANY_ROWS = "Rows a second, 100,000 rows"


def _entries(measure: str, model: str, given: Namespace) -> Iterator[Entry]:
    in_bulk = measure in ("objects", "tensors")
    for server in given.servers:
        entry = Entry(server, model, measure if in_bulk else "single", plain=server == "onnx")
        if server == "mlserver":  # which speaks only /v2
            entry = replace(entry, form="tensors")
        if (server, measure) == ("mlserver", "objects") or (server == "ceiling" and in_bulk):
            continue
        if measure == "single" and server in ("mosec", "mlserver"):
            yield from (replace(entry, batch=n, wait_ms=ms) for n, ms in given.batching)
        else:
            yield entry
        if in_bulk and model == "sms" and server in ("mosec", "mlserver", "fastapi"):
            yield replace(entry, plain=True)


def under_load(measure: str, model: str, given: Namespace, figures: Figures) -> None:
    size, connections = {"single": (1, 64), "latency": (1, 1)}.get(measure, (BATCH_ROWS, 2))
    runs = defaultdict(list)
    with ExitStack() as stack:
        started = (
            stack.enter_context(serving(entry, given.scratch))
            for entry in _entries(measure, model, given)
        )
        loads = [Load(server, workload.inputs(model), size, connections) for server in started]
        for load in loads * given.rounds:
            runs[load.server.entry].append(load.run(given.seconds))
    # Slowest first, so that a server's best setting is the one that stays.
    for entry in sorted(runs, key=lambda entry: median(run["rate"] for run in runs[entry])):
        columns = {key: [run[key] for run in runs[entry]] for key in runs[entry][0]}
        setting = f" {entry.batch}:{entry.wait_ms}" if entry.batch > 1 else ""
        medians = "  ".join(f"{key} {median(column):.1f}" for key, column in columns.items())
        print(f"  {entry.name + setting:<15} {medians}", file=sys.stderr)
        for key, title in TITLES[measure].items():
            figures[title, model][entry.name] = columns[key]


def start(model: str, given: Namespace, figures: Figures) -> None:
    for entry in list(_entries("start", model, given)) * given.rounds:
        with serving(entry, given.scratch) as server:
            figures[START, model][entry.name].append(server.start_seconds * 1e3)


def seconds_a_call(function: Callable, arguments: list, at_least: float = 0.1) -> float:
    calls, began = 0, time.perf_counter()
    while (passed := time.perf_counter() - began) < at_least:
        for argument in arguments:
            function(argument)
        calls += len(arguments)
    return passed / calls


def library(model: str, given: Namespace, figures: Figures) -> None:
    ours, reference = nearbayes.load(model).predict, workload.pipeline(model).predict_proba
    few = workload.inputs(model)[:500]
    ones = [workload.as_columns(model, [row]) for row in few]
    many = [workload.as_columns(model, workload.inputs(model, 100_000))]
    cases = [
        (ONE_ROW, "nearbayes", ours, ones),
        (ONE_ROW, "pipeline", reference, ones),
        (MANY_ROWS, "nearbayes", ours, many),
        (MANY_ROWS, "pipeline", reference, many),
    ]
    if model == "sms":
        cases.append((MANY_ROWS, "pipeline*", workload.pipeline(model, True).predict_proba, many))
    else:
        mappings = [[sample] for sample in workload.as_objects(model, few)]
        cases.append((ONE_MAPPING, "nearbayes", ours, mappings))
        cases.append((ONE_MAPPING, "pipeline", reference, ones))
    for title, name, function, arguments in cases * given.rounds:
        figures[title, model][name].append(len(arguments[0]) / seconds_a_call(function, arguments))
