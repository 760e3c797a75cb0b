import json
import tracemalloc

import pytest
from sklearn import metrics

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
