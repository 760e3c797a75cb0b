import json
import math
import tracemalloc

import pytest
from sklearn import metrics

from nearbayes.core.loading import BUNDLED
from support import ROOT, run
from tables import MESSAGES, SAMPLES, chances, command, predicted, saved

WISCONSIN = ROOT / "training/nearbayes_training/cancer/wisconsin.csv"


def labelled(rows, at, labels):
    relabelled = zip(rows[1:], labels, strict=True)
    return [rows[0], *([*row[:at], label, *row[at + 1 :]] for row, label in relabelled)]


def report(*arguments, status=0):
    result = command("evaluate", *arguments, "--json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)


def truth_counts(*arguments):
    return [sum(row) for row in report(*arguments)["confusion"]]


def test_the_measures_are_scikit_learns():
    rows = predicted("cancer", WISCONSIN)
    truth = [list(row.values())[10] == "malignant" for row in rows]
    called = [row["prediction"] == "malignant" for row in rows]
    found = report("cancer", WISCONSIN)
    assert found["confusion"] == metrics.confusion_matrix(truth, called).tolist()
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "precision": metrics.precision_score(truth, called),
        "recall": metrics.recall_score(truth, called),
        "specificity": metrics.recall_score(truth, called, pos_label=False),
        "kappa": metrics.cohen_kappa_score(truth, called),
        "mcc": metrics.matthews_corrcoef(truth, called),
        "auc": metrics.roc_auc_score(truth, chances(rows)),
        "brier": metrics.brier_score_loss(truth, chances(rows)),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("share", [0.001, 0.02, 0.5])
def test_false_alarms_give_the_lowest_threshold_that_keeps_to_them(share):
    def flagged_share(threshold):
        passed, flagged = report("cancer", WISCONSIN, "--threshold", threshold)["confusion"][0]
        return flagged / (passed + flagged)

    result = command("evaluate", "cancer", WISCONSIN, "--false-alarms", share, "--json")
    found = json.loads(result.stdout)
    threshold = found["threshold"]
    assert flagged_share(threshold) <= share < flagged_share(math.nextafter(threshold, 0))
    assert found["specificity"] == pytest.approx(1 - flagged_share(threshold))
    assert found["too_few_rows"] == ("too small to tell" in result.stderr) == (share == 0.001)


def test_a_ham_correction_holds_at_threshold_0_as_it_does_in_predict(tmp_path, monkeypatch):
    file = saved(tmp_path / "a.csv", [["label", "text"], ["ham", "see you tonight"]])
    monkeypatch.setenv("NEARBAYES_SMS_THRESHOLD", "0")
    monkeypatch.setenv("NEARBAYES_CORRECTIONS", str(file))
    assert [row["prediction"] for row in predicted("sms", file)] == ["ham"]
    assert report("sms", file)["confusion"] == [[1, 0], [0, 0]]
    compared = json.loads(command("compare", "sms", file, "--models", BUNDLED, "--json").stdout)
    assert (compared["new_wrong"], compared["new"]["accuracy"]) == (0, 1)


def test_the_precision_at_a_base_rate_is_that_of_rows_weighted_to_it():
    rows = predicted("cancer", WISCONSIN)
    truth = [list(row.values())[10] == "malignant" for row in rows]
    called = [row["prediction"] == "malignant" for row in rows]
    weights = [(0.01 if each else 0.99) / truth.count(each) for each in truth]
    expected = metrics.precision_score(truth, called, sample_weight=weights)
    found = report("cancer", WISCONSIN, "--base-rate", 0.01)
    assert found["precision_at_base_rate"] == pytest.approx(expected)
    assert f"{expected:.3f}" in command("evaluate", "cancer", WISCONSIN, "--base-rate", 0.01).stdout


@pytest.mark.parametrize(
    ("label", "options", "cause"),
    [
        ("ham", ["--false-alarms", "nan"], "above 0 and below 1"),
        ("ham", ["--base-rate", 1], "above 0 and below 1"),
        ("ham", ["--false-alarms", 0.1, "--threshold", 0.5], "leave out --threshold"),
        ("spam", ["--false-alarms", 0.1], "there is none"),
        ("ham", ["--false-alarms", 0.1, "--corrections", "spam.csv"], "No threshold"),
    ],
)
def test_a_share_that_cannot_be_met_is_refused(tmp_path, monkeypatch, label, options, cause):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "spam.csv", [["label", "text"], ["spam", "see you tonight"]])
    file = saved(tmp_path / "a.csv", [["label", "text"], [label, "see you tonight"]])
    result = command("evaluate", "sms", file, *options)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_it_needs_no_training_library_and_copes_with_one_class(tmp_path):
    path = saved(tmp_path / "a.csv", SAMPLES[:2])
    result = run("evaluate", "cancer", path, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert "numpy" in result.stderr
    assert "sklearn" not in result.stderr
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"truly benign 1 0", "auc n/a", "probability rows predicted observed"} <= set(lines)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("cancer", ["2", "4", "4.0", " 4"]),
        ("cancer", ["0", "1", "1", "1"]),
        ("cancer", ["Benign", "MALIGNANT", "m", "malignant"]),
        ("sms", ["HAM", "Spam", "smishing", "spam"]),
        ("sms", ["Service", "promotion", "SCAM", "spam"]),
        ("sms", ["FALSE", "1", "true", "1"]),
    ],
)
def test_spellings_of_labels(tmp_path, name, labels):
    rows = labelled(SAMPLES, 10, labels) if name == "cancer" else labelled(MESSAGES, 0, labels)
    assert truth_counts(name, saved(tmp_path / "a.csv", rows)) == [1, 3]


@pytest.mark.parametrize("option", [[], ["--column", "label=v1"]])
def test_kaggles_header(tmp_path, option):
    path = saved(tmp_path / "a.csv", [["v1", "v2", "", ""], *MESSAGES[1:]])
    assert truth_counts("sms", path, *option) == [3, 1]


def test_labels_1_and_2_are_not_guessed(tmp_path):
    path = saved(tmp_path / "a.csv", labelled(SAMPLES, 10, "1222"))
    refused = command("evaluate", "cancer", path)
    assert refused.exit_code == 1
    assert "1 (row 2), 2 (row 3)" in refused.stderr
    assert "--label 1=" in refused.stderr
    assert truth_counts("cancer", path, "--label", "1=benign", "--label", "2=malignant") == [1, 3]


def test_a_message_in_the_label_column_is_not_repeated(tmp_path):
    path = saved(tmp_path / "a.csv", [MESSAGES[0], *(row[::-1] for row in MESSAGES[1:])])
    said = command("evaluate", "sms", path).stderr
    assert "(row 2)" in said
    assert "noon" not in said


def test_an_unclear_label_column_is_asked_for(tmp_path):
    path = saved(tmp_path / "a.csv", [["label", "class", "text"], ["ham", "spam", "hi"]])
    assert "--column label=1" in command("evaluate", "sms", path).stderr
    assert truth_counts("sms", path, "--column", "label=class") == [0, 1]
    assert len(predicted("sms", path)) == 1


def test_a_models_own_output_is_not_taken_for_labels(tmp_path):
    predicted("sms", "--text", "hi", "--output", tmp_path / "a.csv")
    assert "no column is named label" in command("evaluate", "sms", tmp_path / "a.csv").stderr


def test_rows_left_out_are_counted(tmp_path):
    rows = [*labelled(SAMPLES, 10, ["2", "4", "", "NA"]), ["1105", "0", *SAMPLES[1][2:]]]
    path = saved(tmp_path / "a.csv", rows)
    found = report("cancer", path, status=1)
    assert (found["rows"], found["unlabelled_rows"], found["bad_rows"]) == (2, 2, 1)
    assert "a.csv, row 6: clump_thickness" in command("evaluate", "cancer", path).stderr


def test_memory_holds_no_texts(tmp_path):
    def peak(rows):
        path = saved(tmp_path / "a.csv", [["label", "text"], *[["ham", "😀" + "a" * 250]] * rows])
        tracemalloc.start()
        try:
            assert report("sms", path)["rows"] == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8000) - peak(4000) < 2_000_000  # the texts that are added take 4 MB
