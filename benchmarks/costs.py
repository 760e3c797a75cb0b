"""What else nearbayes costs, and how that grows with the work."""

import os
import subprocess
import sys
from argparse import Namespace
from functools import partial

import files
import workload
from comparisons import Figures, seconds_a_call
from load import Load
from servers import CORES, HERE, HOST, Entry, on_server_core, serving

import nearbayes

BATCHES = "µs a request, by rows in the batch"
TEXTS = "µs a request, by characters in the text"
INDEX = "µs a row in process, by rows in the index"
INDEX_TRAINING = "Seconds for `train --data`, by rows"
CLIENT_ROWS = "`Client`, rows a second"
GROWTH = (BATCHES, TEXTS, INDEX, INDEX_TRAINING)
_TRAIN = (*files.NEARBAYES, "train")


def _latencies(model: str, form: str, cases: dict, given: Namespace, figures: Figures) -> None:
    with serving(Entry("nearbayes", model, form), given.scratch) as server:
        loads = [(key, Load(server, connections=1, **case)) for key, case in cases.items()]
        for (title, column), load in loads * given.rounds:
            figures[title, model][column].append(load.run(given.seconds)["median"])


def explain(model: str, given: Namespace, figures: Figures) -> None:
    case = {"rows": workload.inputs(model), "size": 1, "query": "?explain=true"}
    cases = {("Median µs with `?explain=true`, one connection", "nearbayes"): case}
    _latencies(model, "single", cases, given, figures)


def batches(model: str, given: Namespace, figures: Figures) -> None:
    rows = workload.inputs(model, 20_000)
    cases = {(BATCHES, f"{10**n:,}"): {"rows": rows, "size": 10**n} for n in range(5)}
    _latencies(model, "objects", cases, given, figures)


def texts(model: str, given: Namespace, figures: Figures) -> None:
    cases = {
        (TEXTS, f"{10**n:,}"): {"rows": workload.texts_of_length(10**n), "size": 1}
        for n in range(1, 5)
    }
    _latencies(model, "single", cases, given, figures)


def index(model: str, given: Namespace, figures: Figures) -> None:
    source, rows = given.scratch / "rows.csv", workload.as_columns(model, workload.inputs(model))
    for size in (699, 10_000, 100_000):
        files.write_table(source, files.samples(size))
        seconds = on_server_core(*_TRAIN, model, "--data", source, "--out", given.scratch / "own")
        figures[INDEX_TRAINING, model][f"{size:,}"] = [seconds]
        predict = nearbayes.load(model, given.scratch / "own").predict
        figures[INDEX, model][f"{size:,}"] = [
            seconds_a_call(predict, [rows]) / len(rows) * 1e6 for _ in range(given.rounds)
        ]


def client(model: str, given: Namespace, figures: Figures) -> None:
    rows = workload.inputs(model)
    rows = rows if model == "sms" else workload.as_objects(model, rows)
    with (
        serving(Entry("nearbayes", model, "single"), given.scratch) as server,
        server.awake(),
        nearbayes.Client(f"http://{HOST}:{server.port}") as caller,
    ):
        one = partial(seconds_a_call, getattr(caller, model), rows[:500])
        many = partial(seconds_a_call, getattr(caller, f"{model}_many"), [rows])
        for _ in range(given.rounds):
            figures["`Client`, µs a call", model]["nearbayes"].append(one() * 1e6)
            figures[CLIENT_ROWS, model]["nearbayes"].append(len(rows) / many())


def train(model: str, given: Namespace, figures: Figures) -> None:
    seconds = on_server_core(*_TRAIN, model, "--out", given.scratch / "trained")
    figures["`nearbayes train`, seconds", model]["nearbayes"] = [seconds]


def help_text(model: str, given: Namespace, figures: Figures) -> None:
    command = (HERE / ".venv-nearbayes/bin/nearbayes", "--help")
    runs = [on_server_core(*command) * 1e3 for _ in range(given.rounds)]
    figures["`nearbayes --help`, ms", model]["nearbayes"] = runs


def large_file(model: str, given: Namespace, figures: Figures) -> None:
    options = ["--model", model, "--rows", str(given.file_rows), "--runs", "1"]
    printed = subprocess.check_output(
        [sys.executable, HERE / "files.py", "predict", *options],
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, CORES),
    )
    for line in printed.splitlines()[1:]:
        _, name, seconds, *_, megabytes, _ = line.split()
        title = f"`predict` on a file of {given.file_rows:,} rows"
        figures[f"{title}, seconds", model][name] = [float(seconds)]
        figures[f"{title}, peak MB", model][name] = [float(megabytes)]
