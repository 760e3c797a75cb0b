"""What the servers score with, and so what each must answer.

`checkout` is this checkout's own scorer, and `release` the scikit-learn pipeline of 0.2.0.
`plain` is a pipeline at scikit-learn's defaults, and `onnx` is that one converted.
"""

import subprocess
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import orjson
import workload
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import nearbayes  # the release, in whose environment the benchmark runs
from nearbayes.core.loading import BUNDLED
from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.sms.corpora import collection

_CHECKOUT_PYTHON = Path(__file__).with_name(".venv-checkout") / "bin/python"
_PREDICT = """
import json, sys, nearbayes
predictions = nearbayes.load(sys.argv[1]).predict(json.load(sys.stdin))
json.dump([predictions.labels, predictions.probability], sys.stdout)
"""


@cache
def _pipeline(scorer: str, model: str) -> Pipeline:
    if scorer == "release":
        return joblib.load(BUNDLED / model / "pipeline.joblib")
    if model == "sms":
        steps = make_pipeline(TfidfVectorizer(), MultinomialNB())
        return steps.fit(collection().texts, collection().spam)
    steps = make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsClassifier())
    return steps.fit(wisconsin().scores, wisconsin().malignant)


@cache
def saved(scorer: str, model: str, folder: Path) -> Path:
    """The file that a peer loads."""
    path = folder / f"{model}.{scorer}"
    if scorer != "onnx":
        joblib.dump(_pipeline(scorer, model), path)
        return path
    rows = StringTensorType([None]) if model == "sms" else FloatTensorType([None, 9])
    options = {
        KNeighborsClassifier: {"zipmap": False, "optim": "cdist"},  # else a loop, 75 times slower
        MultinomialNB: {"zipmap": False},
        TfidfVectorizer: {"locale": "C.UTF-8", "tokenexp": r"[\pL\pN_]{2,}"},
    }
    converted = to_onnx(_pipeline(scorer, model), initial_types=[("rows", rows)], options=options)
    path.write_bytes(converted.SerializeToString())
    return path


@cache
def right_answers(scorer: str, model: str) -> tuple[np.ndarray, np.ndarray]:
    """The label and probability of each of the workload's items, worked out with no server."""
    items = workload.items(model)
    if scorer == "checkout":
        command = [_CHECKOUT_PYTHON, "-c", _PREDICT, model]
        labels, chances = orjson.loads(subprocess.check_output(command, input=orjson.dumps(items)))
        return np.array(labels), np.array(chances)
    if model == "sms":
        rows = [item["text"] for item in items]
    else:
        rows = np.array([list(item.values()) for item in items], float)
    chances = _pipeline(scorer, model).predict_proba(rows)[:, 1]
    released = nearbayes.load(model)
    return np.take(released.description.labels, chances >= released.threshold), chances
