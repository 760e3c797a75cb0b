import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

import nearbayes
from nearbayes.core.cancer import neighbours
from nearbayes_training.cancer.estimators import CytologyClassifier, NeighbourClassifier
from nearbayes_training.cancer.recipes import fit_textbook, fit_tuned, train_cancer
from nearbayes_training.cancer.samples import Samples, wisconsin
from nearbayes_training.cancer.search import WITHOUT_BARE_NUCLEI
from nearbayes_training.export import TrainedModel, export
from support import BENIGN, MALIGNANT, corpus, run, sample, serving

MODEL = nearbayes.load("cancer")
RANDOM_SAMPLES = np.random.default_rng(0).integers(1, 11, (500, 9)).astype(float)
RANDOM_SAMPLES[::3, 5] = np.nan


def test_the_bundled_table_is_the_published_one():
    published = np.genfromtxt(corpus("wisconsin/breast-cancer-wisconsin.data"), delimiter=",")
    np.testing.assert_array_equal(wisconsin().scores, published[:, 1:10])
    np.testing.assert_array_equal(wisconsin().malignant, published[:, 10] == 4)


def test_training_gives_the_committed_model_and_meets_its_targets(tmp_path):
    result = run("train", "cancer", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    assert "Cross-validating" in result.stderr
    card = json.loads((tmp_path / "cancer/card.json").read_text())
    assert card["version"] == MODEL.card.version
    nested = card["quality"]["held_out"]
    assert nested["recall"] >= 0.985
    assert nested["specificity"] >= 0.955
    assert nested["auc"] >= 0.99
    assert nested["log_loss"] <= 0.095
    assert nested["without_bare_nuclei"]["recall"] >= 0.975
    assert 0 < nested["least_probability"] < nested["greatest_probability"] < 1


@pytest.mark.parametrize("fit", [fit_tuned, fit_textbook])
@pytest.mark.parametrize("with_ids", [True, False])
def test_the_order_of_training_rows_changes_nothing(fit, with_ids):
    rows = wisconsin()[:200]
    rows = rows if with_ids else Samples(rows.scores, rows.malignant)
    first, second = (fit(each) for each in (rows, rows[np.random.default_rng(1).permutation(200)]))
    assert first.threshold == second.threshold
    assert (first.predict_proba(RANDOM_SAMPLES) == second.predict_proba(RANDOM_SAMPLES)).all()


def test_textbook_reproduces_the_published_confusion_matrix():
    train, test = map(
        wisconsin().__getitem__, train_test_split(np.arange(699), test_size=0.3, random_state=42)
    )
    predicted = fit_textbook(train).predict(test.scores) == "malignant"
    assert confusion_matrix(test.malignant, predicted).tolist() == [[141, 2], [3, 64]]


def test_textbook_trains_and_serves(tmp_path):
    assert run("train", "cancer", "--recipe", "textbook", "--out", tmp_path).returncode == 0
    with serving("--models", tmp_path) as server:
        answer = server.http.post("/predict/cancer", json=MALIGNANT).json()
        assert answer["probabilities"] == {"benign": 0, "malignant": 1}
        assert "sms model" in server.log
        assert "bundled" in server.log


@pytest.mark.parametrize("weighting", ["mean", "rank", "vote"])
@pytest.mark.parametrize(("scaling", "p"), [("log", 1), ("standard", 2)])
def test_every_kind_of_candidate_is_served_as_it_was_fitted(tmp_path, weighting, scaling, p):
    rows = wisconsin()
    pipeline = CytologyClassifier(
        NeighbourClassifier(5, p, scaling, weighting, (0, 2, 5)),
        NeighbourClassifier(5, p, scaling, weighting, WITHOUT_BARE_NUCLEI),
    ).fit(rows.scores, rows.malignant, rows.patients)
    card = MODEL.card.model_dump(
        exclude={"format", "version", "trained_at", "libraries", "checksums"}
    )
    export(TrainedModel(pipeline, pipeline.arrays(), card, rows.scores), tmp_path / "cancer")
    served = nearbayes.load("cancer", tmp_path).predict(RANDOM_SAMPLES).probability
    np.testing.assert_allclose(served, pipeline.predict_proba(RANDOM_SAMPLES)[:, 1], atol=1e-6)


@pytest.mark.parametrize("sorts_16_bits", [True, False])
@pytest.mark.parametrize(("count", "p", "step"), [(60, 1, 400), (1500, 2, 7), (2500, 1, 397)])
def test_the_index_finds_what_brute_force_finds(monkeypatch, sorts_16_bits, count, p, step):
    monkeypatch.setattr(neighbours, "_SORTS_16_BITS", sorts_16_bits)
    random = np.random.default_rng(count)
    rows, samples = (random.integers(1, 11, (n, 9), np.uint8) for n in (count, 70))
    malignant = np.arange(count) % 3 == 0
    levels = np.sort(random.integers(0, 10, (9, 11))) * step
    levels[[1, 5]] = 0
    scaled_rows, scaled = (levels[np.arange(9), each] for each in (rows, samples))
    distances = (np.abs(scaled[:, None] - scaled_rows) ** p).sum(axis=2) ** (1 / p)
    expected = [np.sort(distances[:, members])[:, :7] for members in (~malignant, malignant)]
    found = neighbours.NeighbourIndex(rows, malignant, levels, 7, p).nearest(samples)
    np.testing.assert_allclose(found, np.stack(expected, axis=1))


@given(st.lists(st.integers(1, 10), min_size=9, max_size=9), st.booleans())
def test_no_sample_is_certain(scores, lacking):
    scores = sample(*scores) | ({"bare_nuclei": None} if lacking else {})
    [prediction] = MODEL.predict([scores])
    assert 0 < prediction.probabilities["malignant"] < 1
    assert ("missing_bare_nuclei" in prediction.warnings) == lacking


def test_only_odd_samples_are_unfamiliar():
    odd = sample(1, 10, 1, 10, 1, 10, 1, 10, 10)
    assert MODEL.predict([BENIGN, MALIGNANT, odd]).warnings == [(), (), ("unfamiliar_sample",)]


def test_the_public_model_shows_its_neighbours():
    explanation = MODEL.predict([MALIGNANT], explain=True)[0].explanation
    assert sum(explanation.votes.values()) == len(explanation.neighbours)
    assert explanation.votes["malignant"] >= MODEL.card.parameters["k"]
    nearest = explanation.neighbours[0]
    assert (nearest.distance, nearest.scores) == (0, MALIGNANT)


@pytest.mark.parametrize("claims_public", [False, True])
def test_a_users_own_patients_are_never_shown(tmp_path, claims_public):
    card = export(train_cancer("textbook", own=wisconsin()[:100]), tmp_path / "cancer")
    assert not card.training_rows_public
    card.training_rows_public = claims_public
    (tmp_path / "cancer/card.json").write_text(card.model_dump_json())
    [record] = nearbayes.load("cancer", tmp_path).predict([MALIGNANT], explain=True).records()
    assert list(record["explanation"]) == ["votes"]
