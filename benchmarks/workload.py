"""The inputs, their request bodies, and the pipelines that say what the answers should be."""

import random
import sys
from contextlib import suppress
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import files
import joblib
import numpy as np
import orjson
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.sms.corpora import collection

FIELDS = {"cancer": SCORE_NAMES, "sms": ("text",)}
ROUTES = {"single": "/predict/{}", "objects": "/predict/{}/batch", "tensors": "/v2/models/{}/infer"}


@cache
def inputs(model: str, count: int = 5000) -> list:
    """Distinct tuples of scores, or texts, which repeat only when the Collection runs out."""
    random.seed(0)
    if model == "sms":
        rows = list(dict.fromkeys(map(str, collection().texts)))
        random.shuffle(rows)
        return list(islice(cycle(rows), count))
    published = np.nan_to_num(wisconsin().scores).astype(int).tolist()
    distinct = {tuple(score or None for score in row): None for row in published}
    for _, *scores, _ in islice(files.samples(sys.maxsize), 1, None):
        if len(distinct) >= count:
            break
        distinct[tuple(score or None for score in scores)] = None
    return random.sample(list(distinct), count)


def texts_of_length(characters: int, count: int = 200) -> list[str]:
    joined = " ".join(inputs("sms"))
    starts = np.linspace(0, len(joined) - characters, count, dtype=int)
    return [joined[start : start + characters] for start in starts]


def as_objects(model: str, rows: list) -> list[dict]:
    if model == "sms":
        return [{"text": text} for text in rows]
    return [dict(zip(SCORE_NAMES, row, strict=True)) for row in rows]


def as_columns(model: str, rows: list):
    """What a pipeline takes."""
    return rows if model == "sms" else np.array(rows, float)


def body(model: str, form: str, rows: list) -> bytes:
    if form != "tensors":
        items = as_objects(model, rows)
        return orjson.dumps(items[0] if form == "single" else {"items": items})
    if model == "sms":
        tensor = {"datatype": "BYTES", "shape": [len(rows)], "data": rows}
    else:
        flat = [score for row in rows for score in row]
        tensor = {"datatype": "FP32", "shape": [len(rows), 9], "data": flat}
    return orjson.dumps({"inputs": [{"name": "rows", **tensor}]})


def read_answer(content: bytes) -> list[tuple[str, float]]:
    """Each row's label and its probability of malignant or spam, from any form of answer."""
    answer = orjson.loads(content)
    if "outputs" in answer:
        labels, chances = (output["data"] for output in answer["outputs"][:2])
        return list(zip(labels, chances[1::2], strict=True))
    predictions = answer.get("predictions", [answer])
    return [(each["label"], [*each["probabilities"].values()][1]) for each in predictions]


def _our_file(model: str) -> Path:
    return files.ROOT / "models" / model / "pipeline.joblib"


@cache
def pipeline(model: str, plain: bool = False):
    if not plain:
        return joblib.load(_our_file(model))
    if model == "sms":
        steps = make_pipeline(TfidfVectorizer(), MultinomialNB())
        return steps.fit(collection().texts, collection().spam)
    steps = make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsClassifier())
    return steps.fit(wisconsin().scores, wisconsin().malignant)


@cache
def pipeline_file(model: str, plain: bool, onnx: bool, scratch: Path) -> Path:
    if not plain:
        return _our_file(model)
    path = scratch / f"{model}.{'onnx' if onnx else 'joblib'}"
    if onnx:
        path.write_bytes(_plain_onnx(model))
    else:
        joblib.dump(pipeline(model, plain), path)
    return path


def _plain_onnx(model: str) -> bytes:
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType, StringTensorType
    from skl2onnx.common.exceptions import MissingShapeCalculator

    types = [("rows", StringTensorType([None]) if model == "sms" else FloatTensorType([None, 9]))]
    with suppress(MissingShapeCalculator):
        to_onnx(pipeline(model), initial_types=types)
        sys.exit(f"The {model} pipeline converts to ONNX: give that peer the real one")
    options = {
        KNeighborsClassifier: {"zipmap": False, "optim": "cdist"},  # else a loop, 75 times slower
        MultinomialNB: {"zipmap": False},
        TfidfVectorizer: {"locale": "C.UTF-8"},
    }
    return to_onnx(pipeline(model, True), initial_types=types, options=options).SerializeToString()
