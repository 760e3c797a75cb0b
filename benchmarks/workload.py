"""The inputs, and the requests that carry them."""

import csv
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path

import files
import orjson

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes_training.sms import corpora

COUNT = 10_000
MARK = "zqzqzqzq"
"""wrk puts eight new characters in its place, each time that it sends a request."""
ROUTES = {"single": "/predict/{}", "batch": "/predict/{}/batch", "tensors": "/v2/models/{}/infer"}
_MIX = {"personal": 0.4, "service": 0.35, "promotion": 0.1, "scam": 0.15}
_HOST = re.compile(r"\b(?:[a-z0-9-]+\.)+[a-z]{2,}\b", re.ASCII | re.IGNORECASE)


@cache
def items(model: str) -> list[dict]:
    random.seed(0)
    if model == "sms":
        return [{"text": text} for text in _with_new_hosts(_texts())]
    distinct = {}
    while len(distinct) < COUNT:
        *scores, _ = files.moved_sample()
        distinct[tuple(scores)] = dict(zip(SCORE_NAMES, scores, strict=True))
    return list(distinct.values())


def _texts() -> list[str]:
    corpus = corpora.nus_chat() + corpora.smishx_without_collection() + corpora.written()
    texts = []
    for category, share in _MIX.items():
        chosen = corpus[[label.startswith(category) for label in corpus.labels]]
        texts += random.sample(sorted(set(chosen.texts)), round(COUNT * share))
    return random.sample(texts, len(texts))


def _with_new_hosts(texts: list[str]) -> list[str]:
    """A host that comes once in these texts must not come again just because they are repeated."""
    times_seen = Counter(host.lower() for text in texts for host in _HOST.findall(text))

    def marked(found: re.Match) -> str:
        host = found[0]
        if times_seen[host.lower()] > 1:
            return host
        name = max(host.split(".")[:-1], key=len)
        return host.replace(name, name + MARK, 1)

    return [_HOST.sub(marked, text) for text in texts]


def body(form: str, items: list[dict]) -> bytes:
    if form != "tensors":
        return orjson.dumps(items[0] if form == "single" else {"items": items})
    datatype = "BYTES" if "text" in items[0] else "FP32"
    values = [value for item in items for value in item.values()]
    tensor = {"datatype": datatype, "shape": [len(items), len(items[0])], "data": values}
    return orjson.dumps({"inputs": [{"name": "rows", **tensor}]})


def read_answer(content: bytes) -> list[tuple[str, float]]:
    """Each row's label and its probability of malignant or spam, from any form of answer."""
    answer = orjson.loads(content)
    if "outputs" in answer:
        labels, chances = (output["data"] for output in answer["outputs"][:2])
        return list(zip(labels, chances[1::2], strict=True))
    predictions = answer.get("predictions", [answer])
    return [(each["label"], [*each["probabilities"].values()][1]) for each in predictions]


def write_corrections(path: Path) -> None:
    """80,000 texts and 20,000 hosts, none of which covers a message of the workload."""
    words = [word for item in items("sms") for word in item["text"].split() if word.isalpha()]
    texts = [("spam", " ".join(random.sample(words, 15)), "") for _ in range(80_000)]
    hosts = [("spam", "", f"h{number}.example") for number in range(20_000)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("label", "text", "host"), *texts, *hosts])
