"""Time `nearbayes train --data` and `nearbayes predict` on a large table, and give their memory.

It needs Linux and the `train` extra.
"""

import argparse
import csv
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from nearbayes.core.cancer.inputs import SCORE_NAMES

TRAINING = Path(__file__).parent.parent / "training/nearbayes_training"


@cache
def _wisconsin_rows() -> list[list[str]]:
    with (TRAINING / "cancer/wisconsin.csv").open() as file:
        return list(csv.reader(file))[1:]


def moved_sample() -> list[object]:
    """A Wisconsin row's scores, each moved by up to one so that few are alike, and its label."""
    _, *scores, label = random.choice(_wisconsin_rows())
    moved = [min(10, max(1, int(s) + random.randint(-1, 1))) if s else None for s in scores]
    return [*moved, label]


@cache
def _written_texts() -> list[tuple[str, str]]:
    return [
        (text, path.relative_to(TRAINING).parts[2])
        for path in sorted(TRAINING.glob("written/*/*/**/*.txt"))
        for text in path.read_text(encoding="utf-8").splitlines()
    ]


def shuffled_message() -> list[object]:
    """An invented text and its label. Its words are shuffled, so that it is no near-copy."""
    text, label = random.choice(_written_texts())
    words = [*text.split(), "".join(random.choices(string.ascii_lowercase, k=4))]
    return [" ".join(random.sample(words, len(words))), label]


def _measure(arguments: str, folder: str) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "nearbayes", *arguments.split()], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"nearbayes {arguments} failed")
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6
    print(f"nearbayes {arguments}: {seconds:.1f} s, peak {megabytes:.0f} MB")


def main() -> None:
    tables = {"cancer": (SCORE_NAMES, moved_sample), "sms": (["text"], shuffled_message)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["predict", "train"])
    parser.add_argument("model", choices=tables)
    parser.add_argument("rows", type=int)
    given = parser.parse_args()
    fields, make_row = tables[given.model]
    random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "rows.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*fields, "label"])
            writer.writerows(make_row() for _ in range(given.rows))
        predict = f"predict {given.model} rows.csv --output scored.csv"
        if given.command == "train":
            _measure(f"train {given.model} --data rows.csv --out .", scratch)
            predict += " --models ."
        _measure(predict, scratch)


if __name__ == "__main__":
    main()
