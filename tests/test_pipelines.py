"""The exported pipelines, used as scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import nearbayes
from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes_training.cancer.samples import Samples, wisconsin
from nearbayes_training.sms.corpora import written

CANCER = nearbayes.load_pipeline("cancer")
SMS = nearbayes.load_pipeline("sms")
MESSAGES = written()[written().languages == "en"][::10]
TABLE = wisconsin()
FRAME = pd.DataFrame(TABLE.scores, columns=SCORE_NAMES)


@pytest.mark.parametrize(
    "rows",
    [TABLE.scores, TABLE.scores.tolist(), FRAME, FRAME.sort_index(axis=1), FRAME.assign(id=7)],
)
def test_the_cancer_pipeline_gives_the_services_labels(rows):
    assert CANCER.predict(rows).tolist() == nearbayes.load("cancer").predict(FRAME).labels


@pytest.mark.parametrize(
    "rows",
    [
        np.ones((1, 30)),
        np.full((1, 9), np.nan),
        np.zeros((1, 9)),
        np.full((1, 9), 1.5),
        np.ones(9),
        FRAME.drop(columns="mitoses"),
    ],
)
def test_the_cancer_pipeline_refuses_impossible_rows(rows):
    with pytest.raises(nearbayes.InputError):
        CANCER.predict(rows)


@pytest.mark.parametrize("labels", [TABLE.labels, TABLE.malignant, 2 + 2 * TABLE.malignant])
def test_the_cancer_pipeline_cross_validates(labels):
    with pytest.raises(NotFittedError):
        clone(CANCER).predict(FRAME)
    assert cross_val_score(CANCER, FRAME, labels, error_score="raise").mean() > 0.95
    assert cross_val_score(CANCER, FRAME, labels, scoring="roc_auc").mean() > 0.98


def test_a_damaged_pipeline_is_never_unpickled(models):
    (models / "cancer/pipeline.joblib").write_bytes(b"cut short")
    with pytest.raises(nearbayes.ModelError, match="checksum"):
        nearbayes.load_pipeline("cancer", models)


@pytest.mark.parametrize("pair", [("benign", "Malignant"), "BM", (2, 4), (0.0, 1.0), (False, True)])
def test_samples_are_made_from_a_frame_and_its_labels(pair):
    frame = TABLE.to_frame().rename(columns=str.title)[::-1]
    labels = frame["Label"].map({"benign": pair[0], "malignant": pair[1]})
    samples = Samples(frame, labels, frame["Patient"]).canonical()
    pd.testing.assert_frame_equal(samples.to_frame(), TABLE.canonical().to_frame())


@pytest.mark.parametrize("labels", [[1, 2], ["benign", None], ["benign"], [[True], [False]]])
def test_samples_refuse_unclear_labels(labels):
    with pytest.raises(nearbayes.InputError, match="malignant"):
        Samples(FRAME[:2], labels)


@pytest.mark.parametrize("shape", [list, np.array, pd.Series, lambda t: pd.DataFrame({"text": t})])
def test_the_sms_pipeline_gives_the_services_labels(shape):
    texts = MESSAGES.texts.tolist()
    assert SMS.predict(shape(texts)).tolist() == nearbayes.load("sms").predict(texts).labels


@pytest.mark.parametrize(
    "texts", ["one text", [None], [7], pd.DataFrame({"a": ["hi"], "b": ["x"]})]
)
def test_the_sms_pipeline_refuses_what_is_not_texts(texts):
    with pytest.raises(nearbayes.InputError):
        SMS.predict(texts)


@pytest.mark.parametrize("labels", [np.where(MESSAGES.spam, "spam", "ham"), MESSAGES.spam])
def test_the_sms_pipeline_cross_validates(labels):
    with pytest.raises(NotFittedError):
        clone(SMS).predict(["hi"])
    frame = pd.DataFrame({"text": MESSAGES.texts})
    assert cross_val_score(SMS, frame, labels, cv=2, error_score="raise").mean() > 0.7
