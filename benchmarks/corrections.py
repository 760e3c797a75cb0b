"""What 100,000 corrections cost a server. It needs two cores, wrk and the `test` extra."""

import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import workload

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import NEARBAYES, Server, serving

ROWS, ROUNDS = 100_000, 5
# The form of a request, its rows, and the connections.
LOADS = [("single", 1, 64), ("objects", 1000, 4), ("single", 1, 1)]


def write_table(path: Path, texts: list[str]) -> list[str]:
    """A fifth are hosts; the rest, which it returns, are messages with three words added."""
    words = [word for text in texts for word in text.split() if word.isalpha()]
    own = [" ".join([random.choice(texts), *random.sample(words, 3)]) for _ in range(ROWS * 4 // 5)]
    rows = [(text, "") for text in own] + [("", f"h{n}.example") for n in range(ROWS // 5)]
    with path.open("w", newline="", encoding="utf-8") as file:
        labelled = [(random.choice(["ham", "spam"]), *row) for row in rows]
        csv.writer(file).writerows([("label", "text", "host"), *labelled])
    return own


def processor_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def rate(server: Server, form: str, texts: list[str], size: int, connections: int) -> float:
    """Texts for each second of the server's CPU, which other programs disturb least."""
    before = processor_seconds(server.process.pid)
    bodies = [workload.body("sms", form, texts[at : at + size]) for at in range(0, 5000, size)]
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"\n".join(bodies))
        file.flush()
        script = Path(__file__).with_name("requests.lua")
        command = ["taskset", "-c", "1", "wrk", "-t1", f"-c{connections}", "-d1", "-s", script]
        command += [server.url + workload.ROUTES[form].format("sms"), "--", file.name]
        summary = subprocess.check_output(command).splitlines()[-1]
    requests, *_, errors = map(float, summary.split())
    if errors:
        sys.exit(f"{errors:.0f} requests failed")
    return requests * size / (processor_seconds(server.process.pid) - before)


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def main(table: Path) -> None:
    texts = workload.inputs("sms")
    covered = write_table(table, texts)
    program, began = ("taskset", "-c", "0", *NEARBAYES, "serve"), time.monotonic()
    with serving(program=program) as plain:
        plain_start = time.monotonic() - began
        with serving("--corrections", table, program=program) as corrected:
            seconds = time.monotonic() - began - 2 * plain_start
            memory = megabytes(corrected.process.pid) - megabytes(plain.process.pid)
            print(f"The table adds {seconds:.1f} s to start-up, and {memory:.0f} MB")
            for percent in (0, 10, 100):
                sent = [covered[n] if n % 100 < percent else text for n, text in enumerate(texts)]
                for form, size, connections in LOADS:
                    rounds = [
                        [rate(s, form, sent, size, connections) for s in (plain, corrected)]
                        for _ in range(ROUNDS)
                    ]
                    without, with_table = map(median, zip(*rounds, strict=True))
                    print(
                        f"{percent}% covered, {size} a request, {connections} connections: "
                        f"{without:,.0f} to {with_table:,.0f} texts a CPU second, "
                        f"{with_table / without - 1:+.0%}"
                    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "corrections.csv"))
