"""The reader may be edited, but every released folder depends on each of its rules.

A digest here may change only with a fix to a fault in reading, which CHANGELOG.md must name.
"""

import hashlib
import json
from pathlib import Path

import pytest

import nearbayes
from nearbayes.core.folder import read_folder
from nearbayes.core.sms.predictor import SmsPredictor
from nearbayes.core.sms.released.words import text_features
from nearbayes.core.sms.scoring.terms import runs_of
from nearbayes.core.sms.text.reader import Reader
from support import needs_nltk_data
from varied_texts import every_character, near_links, varied_texts

RELEASED = Path(__file__).with_name("released")
TEXTS = varied_texts()


def digest(values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def test_every_features_name_has_a_released_folder():
    cards = [json.loads(path.read_text()) for path in RELEASED.glob("*/sms/card.json")]
    assert {card["features"] for card in cards} == set(SmsPredictor.known_features)


def test_the_reader_yields_the_same_terms():
    reader = Reader(read_folder(RELEASED / "format-1-any-script/sms")[1])
    readings = reader.read(TEXTS + near_links() + every_character())
    links = [[[link.host, link.reputation] for link in each.links] for each in readings]
    assert digest(links) == "5781d9e7206520d2"
    assert digest([run.keys.tolist() for run in runs_of(readings)]) == "98ca83835cd90139"


def test_a_folder_from_0_1_0_gets_the_same_terms():
    assert digest([sorted(text_features(text)) for text in TEXTS]) == "c445ab9fc35e1649"


def test_a_textbook_folder_gets_the_same_terms():
    needs_nltk_data()
    from nearbayes.core.sms.textbook import textbook_features

    assert digest(list(map(textbook_features, TEXTS[::2]))) == "13b3f902e8ee246d"


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("format-1-any-script-2", "5925395789569e99"),
        ("format-1-any-script", "c0216fa0be34cfc2"),
        ("format-1-tuned", "3b8b841ff369b8a0"),
        ("format-1-textbook", "44f594eca48b5075"),
    ],
)
def test_a_released_model_answers_the_same(folder, expected):
    if "textbook" in folder:
        needs_nltk_data()
    records = nearbayes.load("sms", RELEASED / folder).predict(TEXTS).records()
    for record in records:
        record["probabilities"] = round(record["probabilities"]["spam"], 6)
    assert digest(records) == expected


@pytest.mark.parametrize("folder", ["format-1-any-script", "format-1-tuned"])
def test_a_fault_in_reading_is_fixed_for_released_folders_too(folder):
    model = nearbayes.load("sms", RELEASED / folder)
    disguised = ["\U0001ccec\U0001ccde\U0001cce3 cash", "see https://amazon.com.%70%61%79.top/r"]
    plain = ["WIN cash", "see https://amazon.com.pay.top/r"]
    assert model.predict(disguised).probability == model.predict(plain).probability
