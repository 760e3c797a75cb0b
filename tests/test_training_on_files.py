import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import nearbayes
from nearbayes.core.quality import quality
from nearbayes_training.cancer.estimators import NeighbourClassifier
from nearbayes_training.cancer.recipes import fit_tuned
from nearbayes_training.cancer.samples import Samples, wisconsin
from nearbayes_training.cancer.search import sensitive_threshold
from support import BENIGN, MALIGNANT
from tables import SAMPLES, command, saved

TABLE = wisconsin()


def lab_rows(benign, malignant, patient=str):
    chosen = [
        *np.flatnonzero(~TABLE.malignant)[:benign],
        *np.flatnonzero(TABLE.malignant)[:malignant],
    ]
    return [SAMPLES[0]] + [
        [patient(at), *TABLE.scores[at], int(TABLE.malignant[at])] for at in chosen
    ]


def train(tmp_path, rows, *options):
    data = saved(tmp_path / "lab.csv", rows)
    arguments = ("--recipe", "textbook", "--data", data, "--out", tmp_path, *options)
    return command("train", "cancer", *arguments)


def test_own_samples_replace_wisconsins_and_stay_private(tmp_path):
    more = saved(tmp_path / "more.csv", lab_rows(0, 15))
    result = train(tmp_path, lab_rows(20, 0), "--data", more)
    lines = [line.split() for line in result.stdout.splitlines()]
    assert lines[2:4] == [["new", "bundled"], ["rows", "35", "35"]]
    model = nearbayes.load("cancer", tmp_path)
    assert [source.rows for source in model.card.data] == [35]
    assert model.predict([BENIGN, MALIGNANT]).labels == ["benign", "malignant"]
    assert model.predict([BENIGN], explain=True)[0].explanation.neighbours is None


def test_an_id_keeps_a_patient_in_one_fold(tmp_path):
    # Labels are noise, so only a patient's own repeats could predict them.
    scores = np.random.default_rng(0).integers(1, 11, (60, 9))
    rows = [SAMPLES[0], *([n, *scores[n], n % 2] for n in range(60) for _ in range(5))]

    def accuracy(*options):
        assert train(tmp_path, rows, *options).exit_code == 0
        return nearbayes.load("cancer", tmp_path).card.quality["held_out"]["accuracy"]

    assert accuracy() < 0.7
    assert accuracy("--column", "id=") > 0.95


@pytest.mark.parametrize(
    "patient", [lambda _: "", lambda _: "anon", lambda at: at if at < 3 else "NA"]
)
def test_a_blank_or_constant_id_joins_no_rows(tmp_path, patient):
    result = train(tmp_path, lab_rows(10, 10, patient))
    assert result.exit_code == 0, result.stderr


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lab_rows(30, 0), "at least 10"),
        (lab_rows(9, 9), "at least 10"),
        (SAMPLES[:1], "no sound row"),
        ([*lab_rows(20, 20), ["x"] * 11], "row 42: clump_thickness"),
    ],
)
def test_a_failed_run_leaves_the_old_model(models, rows, cause):
    before = (models / "cancer/card.json").read_bytes()
    result = train(models, rows)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert (models / "cancer/card.json").read_bytes() == before


def test_bad_rows_are_skipped_when_asked(tmp_path):
    assert train(tmp_path, [*lab_rows(10, 10), ["x"] * 11], "--skip-bad-rows").exit_code == 0
    assert nearbayes.load("cancer", tmp_path).card.data[0].rows == 20


def test_few_cancers_and_no_bare_nuclei_still_give_a_useful_threshold():
    rows = np.array(lab_rows(200, 10)[1:], float)
    rows[:, 6] = np.nan
    model = fit_tuned(Samples(rows[:, 1:10], rows[:, 10] == 1))
    flagged = model.predict_proba(TABLE.scores)[:, 1] >= model.threshold
    assert flagged[TABLE.malignant].mean() > 0.95
    assert flagged[~TABLE.malignant].mean() < 0.3


def test_a_rare_class_in_a_large_table_is_calibrated_at_its_true_rate():
    scores, unseen = np.split(np.random.default_rng(0).integers(1, 11, (13_000, 9)) * 1.0, [12_000])
    malignant = np.isin(np.arange(len(scores)), np.arange(1, 12_000, 1200))
    chances = NeighbourClassifier(k=3).fit(scores, malignant).predict_proba(unseen)[:, 1]
    assert chances.mean() == pytest.approx(malignant.mean(), rel=0.5)


def test_separable_rows_give_no_certainty():
    random = np.random.default_rng(0)
    scores = random.integers(1, 11, (2000, 9)).astype(float)
    scores[:, 0] = random.choice([1, 2, 9, 10], 2000)
    model = NeighbourClassifier(k=25).fit(scores, scores[:, 0] > 5)
    assert model.calibration_.predict_proba([[0], [1]]).min() > 0
    assert model.calibration_.predict_proba([[0], [1]]).max() < 1


def test_messages_alone_need_no_download(tmp_path):
    animals = "ant bee cat dog eel fox gnu hen jay koi owl pig ram yak elk".split()
    rows = [["text", "label"]] + [
        [f"{phrase} {first} {second}", label]
        for phrase, label in (("feed the", "ham"), ("cheap offer buy", "spam"))
        for first in animals
        for second in animals[:4]
    ]
    data, env = saved(tmp_path / "a.csv", rows), {"NEARBAYES_DATA_DIR": str(tmp_path / "corpora")}
    result = command("train", "sms", "--data", data, "--alone", "--out", tmp_path, env=env)
    assert result.exit_code == 0, result.stderr
    assert not (tmp_path / "corpora").exists()
    found = json.loads(command("evaluate", "sms", data, "--models", tmp_path, "--json").stdout)
    assert found["model_version"] == nearbayes.load("sms", tmp_path).card.version
    assert found["accuracy"] == 1


@pytest.mark.parametrize("arguments", [["sms", "--repeats", 1], ["cancer", "--alone"]])
def test_the_other_models_option_is_refused(tmp_path, arguments):
    result = command("train", *arguments, "--out", tmp_path)
    assert result.exit_code == 2
    assert f"{arguments[1]} is for" in result.stderr


def test_an_unwritable_out_is_refused_before_the_data_is_read(tmp_path):
    blocked = saved(tmp_path / "file", "")
    result = command("train", "cancer", "--data", blocked, "--out", blocked / "models")
    assert f"Nothing can be written in {blocked}" in result.stderr


def test_the_card_has_a_date_and_a_fingerprint_of_the_rows_in_any_order(tmp_path):
    def card_for(rows):
        assert train(tmp_path, [header, *rows]).exit_code == 0
        return nearbayes.load("cancer", tmp_path).card

    header, *rows = lab_rows(11, 11)
    first, backwards, fewer = map(card_for, (rows, rows[::-1], rows[1:]))
    assert first.data[0].fingerprint == backwards.data[0].fingerprint != fewer.data[0].fingerprint
    assert first.version == backwards.version
    assert timedelta(0) <= datetime.now(UTC) - first.trained_at < timedelta(minutes=5)


def test_a_lower_sensitivity_buys_precision_where_cancer_is_rare():
    random = np.random.default_rng(0)
    malignant = random.random(21_000) < 0.03
    scores = random.normal(3 + 1.7 * malignant[:, None], 1.5, (21_000, 9)).round().clip(1, 10)
    fit, truth = NeighbourClassifier().fit(scores[:6000], malignant[:6000]), malignant[6000:]
    chances = fit.predict_proba(scores[6000:])[:, 1]
    high, low = (quality(truth, chances, sensitive_threshold(fit, share)) for share in (0.95, 0.8))
    assert (high["recall"], low["recall"]) == pytest.approx((0.95, 0.8), abs=0.04)
    assert low["precision"] > high["precision"] + 0.2


def test_the_sensitivity_reaches_every_fold_and_the_card(tmp_path, monkeypatch):
    monkeypatch.setattr("nearbayes_training.cancer.search.SCALERS", ["min-max"])  # to save time
    monkeypatch.setattr("nearbayes_training.cancer.evaluation.FOLDS", 2)
    assert "tuned recipe" in train(tmp_path, lab_rows(40, 40), "--sensitivity", 0.6).stderr
    train(tmp_path, lab_rows(40, 40), "--sensitivity", 0.6, "--recipe", "tuned")
    card = nearbayes.load("cancer", tmp_path).card
    assert card.parameters["sensitivity"] == 0.6
    assert card.threshold > 0.5
    assert 0.4 < card.quality["held_out"]["recall"] < 0.8
