import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import nearbayes
from nearbayes.core.quality import quality
from support import BENIGN, MALIGNANT, SPAM

CANCER, SMS = nearbayes.load("cancer"), nearbayes.load("sms")


def test_predictions_behave_as_a_sequence():
    predictions = SMS.predict(text for text in ["Lunch at noon?", SPAM])
    assert [each.label for each in predictions] == predictions.labels == ["ham", "spam"]
    assert predictions[-1:] == [predictions[1]]
    with pytest.raises(IndexError):
        predictions[2]
    assert list(SMS.predict([])) == list(CANCER.predict([])) == []


def test_arrays_and_mappings_give_the_same_answers():
    samples = [BENIGN, MALIGNANT | {"bare_nuclei": None}]
    array = np.array([list(each.values()) for each in samples], float)
    assert list(CANCER.predict(array)) == list(CANCER.predict(samples))
    assert samples[1]["bare_nuclei"] is None
    from_numpy = {name: np.int64(score) for name, score in BENIGN.items()}
    assert CANCER.predict([from_numpy])[0] == CANCER.predict([BENIGN])[0]


@pytest.mark.parametrize("score", [0, 11, 5.5, np.nan, np.inf, 261])
def test_a_bad_score_in_an_array_is_located(score):
    array = np.ones((3, 9))
    array[2, 8] = score
    with pytest.raises(nearbayes.InputError, match=r"^2\.mitoses: A score is a whole number"):
        CANCER.predict(array)


@pytest.mark.parametrize(
    ("model", "inputs", "options"),
    [
        (SMS, "one text", {}),
        (SMS, [None], {}),
        (SMS, ["hi"], {"threshold": float("nan")}),
        (CANCER, BENIGN, {}),
        (CANCER, [BENIGN | {"bare_nuclei": 0}], {}),
        (CANCER, np.ones((2, 30)), {}),
        (CANCER, np.ones((2, 9), bool), {}),
    ],
)
def test_bad_input_is_refused(model, inputs, options):
    with pytest.raises(nearbayes.InputError):
        model.predict(inputs, **options)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.5, 0.7, 1])), max_size=30))
def test_quality_agrees_with_scikit_learn(rows):
    truth, chance = map(np.array, zip(*rows, (True, 0.9), (False, 0.2), strict=True))
    ours, flagged = quality(truth, chance, 0.5), chance >= 0.5
    assert ours["confusion"] == metrics.confusion_matrix(truth, flagged).tolist()
    assert ours["kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, flagged))
    assert ours["mcc"] == pytest.approx(metrics.matthews_corrcoef(truth, flagged))
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(truth, chance))
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(truth, chance))
    assert ours["brier"] == pytest.approx(metrics.brier_score_loss(truth, chance))
