"""Stored models depend on every rule of their features. A change takes a new features name."""

import hashlib
import json
import re
import unicodedata
from importlib import import_module
from pathlib import Path

import pytest

import nearbayes
from nearbayes.core.folder import read_folder
from nearbayes.core.sms.features import MODULES
from support import needs_nltk_data
from varied_texts import varied_texts

RELEASED = Path(__file__).with_name("released")
TEXTS = varied_texts()


def digest(values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def frozen(name):
    return import_module(f"nearbayes.core.sms.features.{name}")


def test_every_features_name_has_a_released_folder():
    cards = [json.loads(path.read_text()) for path in RELEASED.glob("*/sms/card.json")]
    assert {card["features"] for card in cards} == set(MODULES)


def test_words_and_links_1_yields_the_same_terms():
    terms_of = frozen("words_and_links_1").text_features
    assert digest([sorted(terms_of(text)) for text in TEXTS]) == "bdb0d3b93021bae4"


def test_textbook_1_yields_the_same_terms():
    needs_nltk_data()
    assert (
        digest(list(map(frozen("textbook_1").textbook_features, TEXTS[::2]))) == "13b3f902e8ee246d"
    )


def test_any_script_1_yields_the_same_terms():
    # Unicode never changes how a character that it has already assigned decomposes.
    old = [c for c in map(chr, range(0x20000)) if unicodedata.ucd_3_2_0.category(c)[0] != "C"]
    every_character = [
        "".join(f"a{c}{c} " for c in old[at : at + 500]) for at in range(0, len(old), 500)
    ]
    reader = frozen("any_script_1.terms").TextReader(
        read_folder(RELEASED / "format-1-any-script/sms")[1]
    )
    runs = [run for text in TEXTS + every_character for run in reader.runs([text])]
    assert (
        digest([[run.keys.tolist(), run.standings.tolist()] for run in runs]) == "cdc1605e235da3b6"
    )


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("format-1-any-script", "0d56d5ff8e44f881"),
        ("format-1-tuned", "34ba4cd7520f48ea"),
        ("format-1-textbook", "80b287e331b78f03"),
    ],
)
def test_a_released_model_answers_and_explains_the_same(folder, expected):
    if "textbook" in folder:
        needs_nltk_data()
    model = nearbayes.load("sms", RELEASED / folder)
    records = model.predict(TEXTS).records() + model.predict(TEXTS[::25], explain=True).records()
    for record in records:
        record["probabilities"] = round(record["probabilities"]["spam"], 6)
    assert digest(records) == expected


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("any_script_1.folding", "b8e9e737711be3d1"),
        ("any_script_1.links", "2baa493cadc38fb3"),
        ("any_script_1.spacing", "ca5b33d699b907de"),
        ("words_and_links_1", "456a85b6ea7375f2"),
        ("words_and_links_1.disguises", "6c45206ca8e0688e"),
        ("words_and_links_1.links", "654cf643876a5b7c"),
    ],
)
def test_no_table_gains_an_entry(module, expected):
    """No sample of texts could show every addition, so the tables themselves are pinned too."""
    tables = [
        value.pattern if isinstance(value, re.Pattern) else sorted(value)
        for name, value in sorted(vars(frozen(module)).items())
        if name.isupper()
        and name != "NAME"
        and isinstance(value, re.Pattern | frozenset | tuple | list | bytes | str)
    ]
    assert digest(tables) == expected
