"""The service gives the probabilities of pipeline.joblib, for every public row."""

import http.client
import json

import joblib
import numpy as np
import pytest

from nearbayes_training.cancer.samples import wisconsin
from nearbayes_training.sms import corpora
from support import ROOT, corpus, sample


def cancer_rows():
    scores = wisconsin().scores
    return scores, [sample(*(None if np.isnan(s) else int(s) for s in row)) for row in scores]


def sms_rows():
    corpus(corpora.COLLECTION.name)
    texts = corpora.collection().texts
    return texts, [{"text": text} for text in texts]


@pytest.mark.parametrize(
    ("name", "positive", "rows", "count"),
    [("cancer", "malignant", cancer_rows, 699), ("sms", "spam", sms_rows, 5574)],
)
def test_served_probabilities_are_the_pipelines(server, name, positive, rows, count):
    inputs, items = rows()
    assert len(items) == count
    expected = joblib.load(ROOT / "models" / name / "pipeline.joblib").predict_proba(inputs)[:, 1]
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    singles = []
    for item in items:
        connection.request("POST", f"/predict/{name}", json.dumps(item).encode())
        singles.append(json.load(connection.getresponse()))
    connection.close()
    batch = server.http.post(f"/predict/{name}/batch", json={"items": items}).json()["predictions"]
    for answers in (singles, batch):
        served = [answer["probabilities"][positive] for answer in answers]
        np.testing.assert_allclose(served, expected, rtol=0, atol=1e-6)
    assert [a["probabilities"] for a in singles] == [a["probabilities"] for a in batch]
