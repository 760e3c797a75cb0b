"""Folders trained by earlier releases give the answers that they gave then. Never regenerate them.

They were trained on some of the invented texts and of the Wisconsin rows.
"""

import json
from pathlib import Path

import joblib
import numpy as np
import pytest

import nearbayes
from nearbayes.core.cancer.inputs import SCORE_NAMES
from support import needs_nltk_data

FOLDERS = sorted(Path(__file__).with_name("released").iterdir())


@pytest.fixture(
    params=[model for folder in FOLDERS for model in sorted(folder.glob("*/")) if model.is_dir()],
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def released(request):
    """A model's folder, with its inputs and the answers that it gave to them."""
    folder = request.param
    if folder.name == "sms" and "textbook" in folder.parent.name:
        needs_nltk_data()
    with (folder.parent / "answers.jsonl").open(encoding="utf-8") as lines:
        answers = [each for each in map(json.loads, lines) if each.pop("model") == folder.name]
    assert answers
    return folder, [each.pop("input") for each in answers], answers


def test_a_released_folder_gives_the_same_answers(released):
    folder, inputs, answers = released
    predictions = nearbayes.load(folder.name, folder.parent).predict(inputs)
    for prediction, answer in zip(predictions, answers, strict=True):
        answer["probabilities"] = pytest.approx(answer["probabilities"], abs=1e-9)
        assert prediction.model_dump(exclude_unset=True) == answer


def test_a_released_pipeline_loads_and_gives_the_same_probabilities(released):
    folder, inputs, answers = released
    if folder.name == "cancer":
        inputs = np.array([list(map(each.get, SCORE_NAMES)) for each in inputs], float)
    pipeline = joblib.load(folder / "pipeline.joblib")
    expected = [[each["probabilities"][label] for label in pipeline.classes_] for each in answers]
    np.testing.assert_allclose(pipeline.predict_proba(inputs), expected, rtol=0, atol=1e-6)
    assert set(pipeline.predict(inputs)) == set(pipeline.classes_)
