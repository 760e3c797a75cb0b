"""Texts from sources that training leaves out, each set split once into two halves.

One half fits the table of shifts. Only the other is ever reported.
"""

import csv
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.near_copies import copy_groups
from nearbayes_training.downloads import data_folder
from nearbayes_training.sms import corpora

OTHER_LANGUAGES = Path(__file__).with_name("other_languages.tsv")  # Model-written and -labelled.
_SENTENCE_LENGTHS = range(35, 120)
Sets = dict[str, Sequence[str]]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _by_label(path: Path, text: str, label: str, names: dict[str, str]) -> Sets:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[text] for row in rows if row[label] == each] for each, name in names.items()}


def _philippine(path: Path) -> Sets:
    [texts] = _by_label(path, "text", "category", {"spam": "philippine_spam"}).values()
    return {"philippine_spam": [text for text in texts if text != "<BLANK>"]}  # That is no text.


def _indonesian(path: Path) -> Sets:
    names = {"0": "indonesian_ham", "1": "indonesian_scams", "2": "indonesian_adverts"}
    return _by_label(path, "Teks", "label", names)


def _indian(path: Path) -> Sets:
    return _by_label(path, "Msg", "Label", {"ham": "indian_ham", "spam": "indian_spam"})


def _thai(folder: Path) -> Sets:
    def texts(*files: str) -> list[str]:
        lines = [line for file in files for line in _lines(folder / f"{file}.txt")]
        return [line.partition("|")[2] for line in lines if "|" in line]

    return {
        "thai_ham": texts("ok", "otp"),
        "thai_scams": texts("scam"),
        "thai_adverts": texts("spam"),
    }


# These have no pinned download, so they are checked only where a user has them.
OPTIONAL: dict[str, Callable[[Path], Sets]] = {
    "sms/ph-text-messages.csv": _philippine,
    "sms/one-time-codes.txt": lambda path: {"one_time_codes": _lines(path)},
    "sms/thai": _thai,
    "sms/indonesian.csv": _indonesian,
    "sms/india.csv": _indian,
}


def whole_sets() -> Sets:
    smishx = corpora.smishx_without_collection()
    others = [line.split("\t") for line in _lines(OTHER_LANGUAGES)]
    sets: dict[str, Any] = {
        "smishx_scams": smishx.texts[smishx.labels == "scam"],
        "smishx_adverts": smishx.texts[smishx.labels == "promotion"],
        "smishx_legitimate": smishx.texts[~smishx.spam],
        "nus_chat": corpora.nus_chat(spare=True).texts,
        "other_languages_ham": [text for _, label, text in others if label != "scam"],
        "other_languages_scams": [text for _, label, text in others if label == "scam"],
    }
    for name, read in OPTIONAL.items():
        if (path := data_folder() / name).exists():
            sets |= read(path)
    return sets


def is_reported(texts: Sequence[str]) -> NDArray[np.bool_]:
    """Near-copies stay on one side, which a checksum of the first of them chooses."""
    _, firsts, groups = np.unique(copy_groups(texts), return_index=True, return_inverse=True)
    return np.array([zlib.crc32(texts[first].encode()) % 2 == 1 for first in firsts])[groups]


@cache
def half_sets(half: Literal["fitted", "reported"]) -> Sets:
    return {
        name: np.array(texts, object)[is_reported(texts) == (half == "reported")].tolist()
        for name, texts in whole_sets().items()
    }


def padded(scams: Sequence[str], sentences: int, chat: Sequence[str]) -> list[str]:
    """Each scam with so many sentences of chat after it."""
    usable = [text for text in chat if len(text) in _SENTENCE_LENGTHS]
    draws = np.random.default_rng(0).integers(len(usable), size=(len(scams), sentences))
    pairs = zip(scams, draws, strict=True)
    return ["\n".join([text, *(usable[each] for each in drawn)]) for text, drawn in pairs]
