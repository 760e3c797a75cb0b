"""The default SMS corpora, each with its credit."""

import csv
import html
import io
import re
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.near_copies import copy_groups
from nearbayes_training.downloads import Download
from nearbayes_training.sms.copies import without_copies
from nearbayes_training.sms.messages import OWN, Messages

WRITTEN = Path(__file__).parent.parent / "written"
# A kind apart, or its 10,000 texts would drown the few in which friends pass on links and numbers.
_CHAT = "personal/chat"
COLLECTION = Download(
    "sms/SMSSpamCollection",
    "https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip",
    "7d039a24a6083ed9ef0f806ebad56bbb976e3aeb8de05669173bfdc4996c239d",
    member="SMSSpamCollection",
)
SMISHX = Download(
    "sms/smishx.csv",
    "https://raw.githubusercontent.com/yizhu-joy/SmishX/"
    "116a8c827741e0572563f678d25ed04306b1e3ff/data/dataset.csv",
    "8d65e373b17477c34e8f1c619e6f59d249e8fca21276cabdd03a55d11a469285",
)
NUS = Download(
    "sms/nus-sms-en.zip",
    "https://raw.githubusercontent.com/kite1988/nus-sms-corpus/"
    "bf0a365170d324e61e4025edf363d400f1edd1a6/smsCorpus_en_xml_2015.03.09_all.zip",
    "bf73d77fce35c703dab21826cd2c1698205358c2c25b2d43da1f08671b825bdc",
)
CREDITS = {
    "collection": {
        "name": "SMS Spam Collection, 2011",
        "credit": "Almeida and Gómez Hidalgo; UCI Machine Learning Repository, data set 228",
        "licence": "CC BY 4.0",
    },
    "smishx": {"name": "SmishX", "credit": "Wang and others, SOUPS 2025", "licence": "MIT"},
    "nus": {
        "name": "NUS SMS Corpus",
        "credit": "Chen and Kan, 2013",
        "licence": "Free to use with citation",
    },
    "written": {
        "name": "Invented texts",
        "credit": "Model-written and model-labelled, for nearbayes",
        "licence": "MIT",
    },
    OWN: {"name": "Your own messages", "credit": "", "licence": "private"},
}
# The corpora's anonymisation left these in ham alone. Learnt, they would be a free pass for spam.
_STAND_INS = {"#": "10", "DECIMAL": "1.5", "TIME": "1:30", "DATE": "", "EMAIL": "", "URL": ""}
_PLACEHOLDER = re.compile(f"<({'|'.join(_STAND_INS)})>")


@cache
def collection() -> Messages:
    """All 5,574 lines, in order. Read as quoted CSV, the file would lose two."""
    lines = COLLECTION.read().decode().removesuffix("\n").split("\n")
    labels, texts = zip(*(line.rstrip("\r").split("\t", 1) for line in lines), strict=True)
    return Messages.of(texts, labels, "collection", "en")


@cache
def smishx() -> Messages:
    rows = list(csv.DictReader(io.StringIO(SMISHX.read().decode("utf-8-sig"), newline="")))
    labels = {"legitimate": "service", "spam": "promotion", "smishing": "scam"}
    texts = (row["SMS"] for row in rows)
    return Messages.of(texts, (labels[row["label"]] for row in rows), "smishx", "en")


@cache
def _nus_first_half() -> Messages:
    """The second half is kept as a test set."""
    archive = zipfile.ZipFile(io.BytesIO(NUS.read()))
    texts = []
    for _, element in ElementTree.iterparse(archive.open(archive.namelist()[0])):
        if element.tag == "message":
            texts.append(element.findtext("text", ""))
            element.clear()
    half = len(texts) // 2
    return Messages.of(texts[:half], [_CHAT] * half, "nus", "en")


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line]


@cache
def written() -> Messages:
    """From `<language>/<category>/<topic>.txt`. A folder within a category is a kind of its own."""
    rows = [
        (text, "/".join(kind), language)
        for path in sorted(WRITTEN.glob("*/*/**/*.txt"))
        for language, *kind in [path.parent.relative_to(WRITTEN).parts]
        for text in lines_of(path)
    ]
    texts, labels, languages = zip(*rows, strict=True)
    return replace(Messages.of(texts, labels, "written"), languages=np.array(languages, object))


def written_on(topic: str, messages: Messages) -> NDArray[np.bool_]:
    """Which messages are the English texts of a topic, such as `personal/small-sites`."""
    texts = set(lines_of(WRITTEN / "en" / f"{topic}.txt"))
    return np.array([text in texts for text in messages.texts])


def tidied(messages: Messages) -> Messages:
    """Without the HTML entities and placeholders that real texts don't have."""
    texts = [
        _PLACEHOLDER.sub(lambda found: _STAND_INS[found[1]], html.unescape(text))
        for text in messages.texts
    ]
    return replace(messages, texts=np.array(texts, object))


@cache
def smishx_without_collection() -> Messages:
    """The SmishX rows that are not from the Collection."""
    return tidied(without_copies(smishx(), of=collection()))


@cache
def nus_chat(spare: bool = False) -> Messages:
    """A quarter of the distinct texts, as more would drown the rest; or the `spare` ones."""
    chat = tidied(without_copies(_nus_first_half(), of=collection()))
    distinct = chat[np.unique(copy_groups(chat.texts), return_index=True)[1]]
    return distinct[(np.arange(len(distinct)) % 4 > 0) == spare]


@cache
def default_corpus() -> Messages:
    old = tidied(collection())
    # Its spam stays a kind of its own: neither today's adverts nor today's scams.
    old = replace(old, labels=np.where(old.spam, "spam/2011", _CHAT))
    return old + smishx_without_collection() + nus_chat() + written()


def textbook_split() -> tuple[Messages, Messages]:
    """The Collection's first 70% and its last 30%."""
    split = round(0.7 * len(collection()))
    return collection()[:split], collection()[split:]
