"""A peer's way from rows to labels and probabilities, through scikit-learn or ONNX Runtime."""

import gc
import os
from operator import itemgetter

import numpy as np
import orjson

MODEL, FILE = os.environ["BENCHMARK_MODEL"], os.environ["BENCHMARK_PIPELINE"]
FIELDS = os.environ["BENCHMARK_FIELDS"].split()
NEGATIVE, POSITIVE = LABELS = os.environ["BENCHMARK_LABELS"].split()
THRESHOLD = float(os.environ["BENCHMARK_THRESHOLD"])
_values = itemgetter(*FIELDS)


def _onnx():
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    run = onnxruntime.InferenceSession(FILE, options).run
    # Its TF-IDF and distance matrices are dense: larger pieces cost memory and gain no speed.
    dtype, step = (np.float32, 256) if MODEL == "cancer" else (object, 16)

    def predict_proba(rows):
        rows = np.asarray(rows, dtype)
        if len(rows) <= step:
            return run(["probabilities"], {"rows": rows})[0]
        return np.vstack([predict_proba(rows[at : at + step]) for at in range(0, len(rows), step)])

    return predict_proba


def _joblib():
    import joblib
    import sklearn

    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    return joblib.load(FILE).predict_proba


_predict_proba = _onnx() if FILE.endswith(".onnx") else _joblib()
gc.freeze()


def probabilities(values):
    if MODEL == "cancer":
        values = np.array(values, float).reshape(-1, len(FIELDS))
    return _predict_proba(values)


def predictions(items):
    return [
        {"label": LABELS[yes >= THRESHOLD], "probabilities": {NEGATIVE: no, POSITIVE: yes}}
        for no, yes in probabilities(list(map(_values, items))).tolist()
    ]


def answer_singles(bodies):
    return list(map(orjson.dumps, predictions(map(orjson.loads, bodies))))


def answer_batch(body):
    return orjson.dumps({"predictions": predictions(orjson.loads(body)["items"])})
