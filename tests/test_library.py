import io
import subprocess
import sys
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.datasets import load_breast_cancer

import nearbayes
from nearbayes.core.quality import quality
from support import BENIGN, MALIGNANT, SPAM, run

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
    masked = np.ma.masked_array(np.nan_to_num(array, nan=1).astype(int), np.isnan(array))
    assert list(CANCER.predict(masked)) == list(CANCER.predict(samples))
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
        (SMS, MappingProxyType({"text": "hi"}), {}),
        (SMS, 5, {}),
        (SMS, pd.Series(["hi", None]), {}),
        (SMS, pd.DataFrame({"note": ["hi"]}), {}),
        (SMS, pd.DataFrame({"message": ["hi"], "body": ["ho"]}), {}),
        (SMS, pd.DataFrame([["hi", "ho"]], columns=["text", "text"]), {}),
        (SMS, pd.DataFrame({("text", "en"): ["hi"]}), {}),
        (SMS, pd.DataFrame({"sender": ["Ann"], "text": ["hi"]}).iloc[0], {}),
        (CANCER, MappingProxyType(BENIGN), {}),
        (CANCER, [BENIGN | {"mitoses": float("nan")}], {}),
        (CANCER, pd.DataFrame([BENIGN | {"mitoses": True}]), {}),
        (CANCER, pd.DataFrame([BENIGN]).drop(columns="bare_nuclei"), {}),
        (CANCER, np.ones((2, 9), bool), {}),
    ],
)
def test_bad_input_is_refused(model, inputs, options):
    with pytest.raises(nearbayes.InputError):
        model.predict(inputs, **options)


def test_a_frames_columns_are_matched_as_a_files_are():
    frame = pd.DataFrame([BENIGN, MALIGNANT])
    titled = frame.rename(columns=lambda name: name.title().replace("_", " ")).sort_index(axis=1)
    assert CANCER.predict(titled).records() == CANCER.predict(frame).records()
    for columns in {"Message": [SPAM], 0: ["hi"]}, {"body": ["hi"], "text": [SPAM]}:
        assert SMS.predict(pd.DataFrame(columns)).labels == ["spam"]


@pytest.mark.parametrize("gap", [float("nan"), np.float32("nan"), pd.NA, "?"])
def test_every_spelling_of_a_gap_is_a_missing_score(gap):
    expected = CANCER.predict([BENIGN, MALIGNANT | {"bare_nuclei": None}]).records()
    samples = [BENIGN, MALIGNANT | {"bare_nuclei": gap}]
    frame = pd.DataFrame(samples)
    saved = pd.read_csv(io.StringIO(frame.to_csv()))
    for inputs in samples, pd.Series(samples), frame, frame.convert_dtypes(), saved:
        assert CANCER.predict(inputs).records() == expected


def test_the_table_of_30_measurements_is_explained():
    table = load_breast_cancer(as_frame=True)
    frame = table.frame.head(2)
    for inputs in frame, frame.iloc[:, :10], table.data.to_numpy(), frame.to_dict("records"):
        with pytest.raises(nearbayes.InputError, match="Wisconsin Diagnostic"):
            CANCER.predict(inputs)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (SMS, [{"text": SPAM}, {"text": "Lunch at noon?"}, {"text": "🎉"}]),
        (CANCER, [BENIGN, MALIGNANT | {"bare_nuclei": None}, MALIGNANT]),
    ],
)
def test_to_frame_keeps_the_index_and_gives_the_commands_columns(model, rows):
    frame = pd.DataFrame(rows, index=pd.Index(["c", "a", "c"], name="key"))
    printed = run("predict", model.card.name, "-", input=frame.to_csv()).stdout
    expected = pd.read_csv(io.StringIO(printed), index_col="key").drop(columns=frame.columns)
    found = model.predict(frame).to_frame()
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(found.to_csv()), index_col=0), expected)
    assert list(model.predict(frame[:0]).to_frame()) == list(expected)


def test_a_series_keeps_its_index_and_a_list_its_ids():
    scored = SMS.predict(pd.Series(["hi", SPAM], index=[9, 4])).to_frame()
    assert scored["prediction"].to_dict() == {9: "ham", 4: "spam"}
    predictions = SMS.predict(iter([{"id": 2**60 + 1, "text": "hi"}, SPAM]))
    assert [each.id for each in predictions] == [2**60 + 1, None]
    assert predictions.to_frame()["id"].tolist() == [2**60 + 1, None]


def test_only_to_frame_needs_pandas():
    script = (
        "import sys; sys.modules['pandas'] = None; import nearbayes; nearbayes.Client;"
        "found = nearbayes.load('sms').predict(['hi']); print(found.labels); found.to_frame()"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "['ham']\n"
    assert "pip install pandas" in result.stderr


def test_half_an_emoji_is_scored_and_keeps_its_place():
    halves = SMS.predict([f"\ude00 {SPAM} \ud83d"], explain=True)
    assert list(halves) == list(SMS.predict([f"\ufffd {SPAM} \ufffd"], explain=True))


def test_a_further_column_appears_only_in_the_rows_that_have_a_value():
    predictions = SMS.predict(["hi", "ho"])
    predictions.extras |= {"category": [None, None], "note": [None, "seen"]}
    first, second = predictions.records()
    assert (first["category"], "note" in first, second["note"]) == (None, False, "seen")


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
