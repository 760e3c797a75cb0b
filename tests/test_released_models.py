"""Folders trained by earlier releases give the answers that they gave then. Never regenerate them.

They were trained on some of the invented texts and of the Wisconsin rows.
"""

import json
from pathlib import Path

import pytest

import nearbayes
from support import needs_nltk_data


@pytest.mark.parametrize("name", ["cancer", "sms"])
@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name
)
def test_a_released_folder_gives_the_same_answers(folder, name):
    if name == "sms" and "textbook" in folder.name:
        needs_nltk_data()
    with (folder / "answers.jsonl").open(encoding="utf-8") as lines:
        answers = [answer for answer in map(json.loads, lines) if answer.pop("model") == name]
    predictions = nearbayes.load(name, folder).predict([each.pop("input") for each in answers])
    assert answers
    for prediction, answer in zip(predictions, answers, strict=True):
        answer["probabilities"] = pytest.approx(answer["probabilities"], abs=1e-9)
        assert prediction.model_dump(exclude_unset=True) == answer
