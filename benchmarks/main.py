"""Compare nearbayes with other model servers.

With no options, run everything and write docs/performance.md. With any, only print.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import comparisons
import costs
import report
import servers

MODELS = ["cancer", "sms"]
MEASURES = {
    **{name: partial(comparisons.under_load, name) for name in comparisons.TITLES},
    "start": comparisons.start,
    "library": comparisons.library,
    "explain": costs.explain,
    "client": costs.client,
    "batches": costs.batches,
    "texts": costs.texts,
    "index": costs.index,
    "file": costs.large_file,
    "train": costs.train,
    "help": costs.help_text,
}
ONLY_FOR = {"texts": "sms", "index": "cancer"}


def _batching(text: str) -> tuple[int, int]:
    size, wait_ms = map(int, text.split(":"))
    return size, wait_ms


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/run", description=__doc__)
    add = parser.add_argument
    for name, choices in {
        "measures": list(MEASURES),
        "servers": list(servers.COMMANDS),
        "models": MODELS,
    }.items():
        listed = f"any of: {' '.join(choices)}"
        add(f"--{name}", nargs="+", choices=choices, default=choices, metavar="NAME", help=listed)
    add("--rounds", type=int, default=3, help="runs of each server, taken in turn (%(default)s)")
    add("--seconds", type=int, default=1, help="the length of a run of wrk (%(default)s)")
    add("--file-rows", type=int, default=1_000_000, help="for the file measure (%(default)s)")
    add(
        "--batching",
        nargs="+",
        type=_batching,
        default=[(64, 20)],
        metavar="SIZE:MS",
        help="batch sizes and waits for mosec and MLServer to try; each one's best counts",
    )
    add("--write", action="store_true", help="write the page all the same, after every measure")
    given = parser.parse_args()
    given.write |= not sys.argv[1:]
    chosen = (given.measures, given.servers, given.models)
    if given.write and chosen != (list(MEASURES), list(servers.COMMANDS), MODELS):
        parser.error("the page needs every measure, server and model")
    return given


def main() -> None:
    given = _options()
    if len(servers.CORES) < 2 or not shutil.which("wrk"):
        sys.exit("The benchmark needs two cores and wrk")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped too
    os.sched_setaffinity(0, {servers.LOAD_CORE})
    figures: comparisons.Figures = defaultdict(lambda: defaultdict(list))
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        given.scratch = Path(scratch)
        for measure in given.measures:
            for model in [""] if measure == "help" else given.models:
                if ONLY_FOR.get(measure, model) == model:
                    print(f"{time.monotonic() - began:4.0f} s {measure} {model}", file=sys.stderr)
                    MEASURES[measure](model, given, figures)
    print(f"{time.monotonic() - began:4.0f} s in all", file=sys.stderr)
    print(report.tables(figures))
    if given.write:
        report.write_page(figures, given.rounds, given.seconds)


if __name__ == "__main__":
    main()
