"""What every peer does with a request: rows in, the pipeline, labels and probabilities out."""

import gc
import os
from operator import itemgetter

import numpy as np

MODEL, FILE = os.environ["BENCHMARK_MODEL"], os.environ["BENCHMARK_FILE"]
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


def _score(values):
    if MODEL == "cancer":
        values = np.array(values, float).reshape(-1, len(FIELDS))
    return _predict_proba(values)


def predictions(items):
    return [
        {"label": LABELS[yes >= THRESHOLD], "probabilities": {NEGATIVE: no, POSITIVE: yes}}
        for no, yes in _score(list(map(_values, items))).tolist()
    ]


def outputs(data):
    chances = _score(data)
    labels = [LABELS[flagged] for flagged in (chances[:, 1] >= THRESHOLD).tolist()]
    flat, rows = chances.ravel().tolist(), len(labels)
    return [
        {"name": "label", "datatype": "BYTES", "shape": [rows], "data": labels},
        {"name": "probabilities", "datatype": "FP64", "shape": [rows, 2], "data": flat},
    ]
