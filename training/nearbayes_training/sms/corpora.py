"""The default SMS corpora, each with its credit."""

import csv
import io
import zipfile
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from nearbayes_training.downloads import Download
from nearbayes_training.sms.messages import Messages

WRITTEN = Path(__file__).parent.parent / "written"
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
# By origin: name, credit, licence.
CREDITS = {
    "collection": (
        "SMS Spam Collection, 2011",
        "Almeida and Gómez Hidalgo; UCI Machine Learning Repository, data set 228",
        "CC BY 4.0",
    ),
    "smishx": ("SmishX", "Wang and others, SOUPS 2025", "MIT"),
    "nus": ("NUS SMS Corpus, first half", "Chen and Kan, 2013", "Free to use with citation"),
    "written": ("Invented texts", "Model-written and model-labelled, for nearbayes", "MIT"),
    "own": ("Your own messages", "", "private"),
}


@cache
def collection() -> Messages:
    """All 5,574 lines, in order. Read as quoted CSV, the file would lose two."""
    lines = COLLECTION.read().decode().removesuffix("\n").split("\n")
    labels, texts = zip(*(line.rstrip("\r").split("\t", 1) for line in lines), strict=True)
    return Messages.of(texts, labels, "collection")


@cache
def smishx() -> Messages:
    rows = list(csv.DictReader(io.StringIO(SMISHX.read().decode("utf-8-sig"), newline="")))
    labels = {"legitimate": "service", "spam": "promotion", "smishing": "scam"}
    return Messages.of((r["SMS"] for r in rows), (labels[r["label"]] for r in rows), "smishx")


@cache
def nus_chat() -> Messages:
    """The first half only: the second is kept as a test set."""
    archive = zipfile.ZipFile(io.BytesIO(NUS.read()))
    texts = []
    for _, element in ElementTree.iterparse(archive.open(archive.namelist()[0])):
        if element.tag == "message":
            texts.append(element.findtext("text", ""))
            element.clear()
    half = len(texts) // 2
    return Messages.of(texts[:half], ["personal"] * half, "nus")


@cache
def written() -> Messages:
    rows = [
        (text, path.parent.name)
        for path in sorted(WRITTEN.glob("*/*.txt"))
        for text in path.read_text(encoding="utf-8").split("\n")
        if text
    ]
    texts, labels = zip(*rows, strict=True)
    return Messages.of(texts, labels, "written")
