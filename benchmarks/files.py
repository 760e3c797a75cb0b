"""Time and memory on large files: `predict` against a pandas script, and `train --data`.

    python benchmarks/files.py predict [--rows 1000000] [--runs 3] [--model cancer]
    python benchmarks/files.py train [--rows 100000] [--model cancer]

Needs the `train` extra and pandas, on Linux.
"""

import argparse
import csv
import math
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
TRAINING = ROOT / "training/nearbayes_training"
NEARBAYES = (sys.executable, "-m", "nearbayes")
PANDAS_SCRIPT = """
import json, sys
import joblib, numpy, pandas
name, folder, source, target = sys.argv[1:]
table = pandas.read_csv(source)
inputs = table["text"].tolist() if name == "sms" else table.iloc[:, 1:10].to_numpy(float)
pipeline = joblib.load(f"{folder}/pipeline.joblib")
chance = pipeline.predict_proba(inputs)[:, 1]
flagged = chance >= json.load(open(f"{folder}/card.json"))["threshold"]
table["prediction"] = numpy.asarray(pipeline.classes_)[flagged.astype(int)]
table["probability"] = chance
table.to_csv(target, index=False)
"""


def samples(rows: int) -> Iterator[list[object]]:
    """Wisconsin rows with each score moved by up to one, so that few are alike."""
    with (TRAINING / "cancer/wisconsin.csv").open() as file:
        header, *published = csv.reader(file)
    yield list(header)
    for number in range(rows):
        _, *scores, label = random.choice(published)
        moved = [s and min(10, max(1, int(s) + random.randint(-1, 1))) for s in scores]
        yield [number, *moved, label]


def written_texts() -> list[tuple[str, str]]:
    return [
        (path.relative_to(TRAINING).parts[2], text)
        for path in sorted(TRAINING.glob("written/*/*/**/*.txt"))
        for text in path.read_text(encoding="utf-8").splitlines()
    ]


def messages(rows: int) -> Iterator[list[object]]:
    """The invented training texts, each with a number of its own."""
    texts = [text for _, text in written_texts()]
    yield ["id", "text"]
    for number in range(rows):
        yield [number, f"{random.choice(texts)} {number}"]


def labelled_messages(rows: int) -> Iterator[list[object]]:
    """The same texts with their words shuffled and one made up, so that none is a near-copy."""
    texts = written_texts()
    yield ["label", "text"]
    for _ in range(rows):
        label, text = random.choice(texts)
        words = [*text.split(), "".join(random.choices(string.ascii_lowercase, k=4))]
        yield [label, " ".join(random.sample(words, len(words)))]


def write_table(path: Path, rows: Iterator[list[object]]) -> None:
    random.seed(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def measure(*command: str | Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024e-6


def show(title: str, runs: list[tuple[float, float, float]]) -> None:
    clock, processor, memory = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{title:<20} {clock:7.1f} s {processor:7.1f} s of processor {memory:7.0f} MB", flush=True
    )


def check_agreement(ours: Path, theirs: Path) -> None:
    with ours.open(encoding="utf-8") as first, theirs.open(encoding="utf-8") as second:
        for a, b in zip(csv.DictReader(first), csv.DictReader(second), strict=True):
            if not math.isclose(float(a["probability"]), float(b["probability"]), abs_tol=1e-6):
                sys.exit(f"The two differ on the row with id {a['id']}")


def compare_predict(name: str, rows: int, runs: int, scratch: Path) -> None:
    source, ours, theirs = (scratch / f"{stem}.csv" for stem in ("rows", "ours", "theirs"))
    write_table(source, samples(rows) if name == "cancer" else messages(rows))
    model = ROOT / "models" / name
    pairs = [
        (
            measure(*NEARBAYES, "predict", name, source, "--output", ours),
            measure(sys.executable, "-c", PANDAS_SCRIPT, name, model, source, theirs),
        )
        for _ in range(runs)
    ]
    check_agreement(ours, theirs)
    show(f"{name}, nearbayes", [pair[0] for pair in pairs])
    show(f"{name}, pandas", [pair[1] for pair in pairs])


def time_training(name: str, rows: int | None, scratch: Path) -> None:
    source = scratch / "rows.csv"
    table = samples(rows or 100_000) if name == "cancer" else labelled_messages(rows or 500_000)
    write_table(source, table)
    show(f"{name}, train", [measure(*NEARBAYES, "train", name, "--data", source, "--out", scratch)])
    predict = (*NEARBAYES, "predict", name, source, "--output", scratch / "scored.csv")
    show("score the same rows", [measure(*predict, "--models", scratch)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["predict", "train"])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--model", choices=["cancer", "sms"])
    given = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in [given.model] if given.model else ["cancer", "sms"]:
            if given.job == "train":
                time_training(name, given.rows, Path(scratch))
            else:
                compare_predict(name, given.rows or 1_000_000, given.runs, Path(scratch))


if __name__ == "__main__":
    main()
