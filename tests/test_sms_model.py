import json
from collections import Counter
from itertools import product

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nearbayes
from nearbayes.core.text_features import text_features
from nearbayes_training.export import export
from nearbayes_training.sms import corpora
from nearbayes_training.sms.copies import copy_groups, folds_of
from nearbayes_training.sms.disguises import DISGUISES
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.recipes import train_sms
from nearbayes_training.sms.tuned import fit_tuned
from support import ROOT, SPAM, corpus, needs_nltk_data, run, serving

MODEL = nearbayes.load("sms")
PIPELINE = joblib.load(ROOT / "models/sms/pipeline.joblib")
SCAM = "USPS: your parcel is on hold. Confirm your address at https://usps-redeliver4.top/a"


def test_training_gives_the_committed_model_and_meets_its_targets(tmp_path):
    for name in ("ph-text-messages.csv", "one-time-codes.txt"):
        corpus(f"sms/{name}")
    for download in (corpora.COLLECTION, corpora.SMISHX, corpora.NUS):
        corpus(download.name)
    result = run("train", "sms", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    card = json.loads((tmp_path / "sms/card.json").read_text())
    assert card["version"] == MODEL.card.version
    measured = card["quality"]
    flagged = {name: each["flagged"] / each["texts"] for name, each in measured["transfer"].items()}
    assert flagged["smishx_scams"] >= 0.75
    assert flagged["smishx_legitimate"] <= 0.06
    assert flagged["philippine_spam"] >= 0.92
    assert flagged["one_time_codes"] <= 1 / 56
    assert flagged["nus_chat"] <= 0.005
    assert measured["collection_last_30_percent"]["confusion"][0][1] <= 4
    assert measured["collection_published_split"]["mcc"] >= 0.95
    assert measured["held_out"]["calibration_error"] <= 0.02
    assert min(measured["disguises"].values()) >= 0.97


def test_textbook_reproduces_the_published_result_and_serves(tmp_path):
    corpus(corpora.COLLECTION.name)
    needs_nltk_data()
    card = export(train_sms("textbook"), tmp_path / "sms")
    confusion = np.array(card.quality["held_out"]["confusion"])
    assert np.abs(confusion - [[1441, 3], [61, 167]]).max() <= 3
    with serving("--models", tmp_path) as server:
        answer = server.http.post("/predict/sms?explain=true", json={"text": SPAM}).json()
    assert (answer["label"], answer["category"]) == ("spam", None)
    assert answer["explanation"]["pieces"][0]["weight"] > 0

    result = run("serve", "--models", tmp_path, env={"NLTK_DATA": tmp_path, "HOME": tmp_path})
    assert result.returncode == 1
    assert "nltk.downloader" in result.stderr


def test_the_written_corpus_is_large_and_distinct():
    written = corpora.written()
    assert len(set(written.texts)) == len(written) >= 5000
    categories = {label.partition("/")[0] for label in written.labels}
    assert categories == {"personal", "service", "promotion", "scam"}


def test_near_copies_share_a_fold():
    texts = [SPAM, SPAM.lower().replace("1000", "£900"), f"Dear Sam, {SPAM}", "Lunch?", "Dinner?"]
    assert sorted(Counter(copy_groups(texts)).values()) == [1, 1, 3]
    assert len(set(folds_of(Messages.of(texts, ["spam"] * 3 + ["ham"] * 2, "written"))[:3])) == 1


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Running late, save me a seat", "personal"),
        ("Your Contoso sign-in code is 482913. It expires in 10 minutes.", "service"),
        ("50% off all shoes this weekend only! Shop now. Reply STOP to opt out", "promotion"),
        (SCAM, "scam"),
    ],
)
def test_categories(text, category):
    [prediction] = MODEL.predict([text])
    assert (prediction.category, prediction.warnings) == (category, [])


@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguised_spam_is_caught(disguise):
    assert MODEL.predict(map(DISGUISES[disguise], [SPAM, SCAM])).labels == ["spam", "spam"]


@pytest.mark.parametrize(
    "text",
    [
        "Привет! Встретимся в 18:30 у метро? Мой номер +7 912 3456789",
        "Θα είμαι εκεί στις 8, πάρε με στο 6912345678!",
        "سأصل الساعة 5، اتصل بي على 0501234567",
        "明天下午3点见!我的电话是13800138000",
        "พรุ่งนี้เจอกันนะ 555",
        "내일 7시에 만나요!!",
        "Nähdäänkö huomenna kahvilassa kello 14? Soita minulle",
        "Holnap találkozunk a pályaudvaron, ne felejtsd el a jegyeket!",
        "Hívj fel, ha ráérsz: 06301234567",
        "<REDACTED>",
        "🎉🎉🎂",
    ],
)
def test_other_languages_are_unfamiliar_ham(text):
    [prediction] = MODEL.predict([text])
    assert (prediction.label, prediction.warnings) == ("ham", ["unfamiliar_text"])


def test_a_link_counts_in_any_language():
    lead = "Посмотри, пожалуйста, вот здесь "
    links = ["http://secure-bank-login4.xyz/a8", "https://www.youtube.com/watch?v=a8Kd2xQp1"]
    assert MODEL.predict([lead + link for link in links]).labels == ["spam", "ham"]


@pytest.mark.parametrize("text", ["Hi.what?", "see you.in town", "pay Rs.10.50/-", "jo@mail.com"])
def test_chat_is_not_mistaken_for_a_link(text):
    assert not any(feature.startswith("HOST") for feature in text_features(text))


def test_an_explanation_points_at_the_callers_own_text():
    text = f"🎉 Ｈｅｙ lol, {DISGUISES['Cyrillic look-alikes']('claim your prize')} at win-4u.top/x"
    pieces = MODEL.predict([text], explain=True)[0].explanation.pieces
    assert all(text[piece.start : piece.end] == piece.text for piece in pieces)
    weights = {piece.text: piece.weight for piece in pieces}
    assert weights["win-4u.top/x"] > 0 > weights["lol,"]


@given(st.text(max_size=80) | st.text("ab0. -/@:é\u200bп\n", max_size=80))
def test_any_text_is_scored_as_the_pipeline_scores_it(text):
    [prediction] = MODEL.predict([text], explain=True)
    expected = PIPELINE.predict_proba([text])[0, 1]
    assert prediction.probabilities["spam"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "unit", ["a.", "a ", "1.", "a-", "a@", "\u0301", "ﷺ", "а", "http://", "\n"]
)
def test_the_longest_text_of_any_make_up_is_scored(unit):
    [prediction] = MODEL.predict([(unit * 10_000)[:10_000]], explain=True)
    assert 0 <= prediction.probabilities["spam"] <= 1


def test_corrections_made_from_a_few_templates_take_effect():
    openings = [f"Congratulations, you have won a free {prize} in our" for prize in ("tv", "car")]
    endings = [f"staff raffle. Claim it now, {when} or it is lost" for when in ("today", "tonight")]
    parts = list(product(openings, ["spring", "summer", "autumn", "winter"], endings))
    own = Messages.of(map(" ".join, parts), ["ham"] * len(parts))
    assert len(set(copy_groups(own.texts))) == 1
    assert not fit_tuned(corpora.written()[::10] + own).out_of_fold[-len(own) :].round().any()


def test_a_model_trained_on_ham_and_spam_alone_has_no_categories(tmp_path):
    written = corpora.written()[::50]
    own = Messages.of(written.texts, np.where(written.spam, "spam", "ham"))
    card = export(train_sms("tuned", own, alone=True), tmp_path / "sms")
    assert ([source.rows for source in card.data], card.training_rows_public) == ([len(own)], False)
    [prediction] = nearbayes.load("sms", tmp_path).predict([SCAM])
    assert (prediction.label, prediction.category) == ("spam", None)
    with pytest.raises(nearbayes.NearbayesError, match="different spam messages, and there are 0"):
        train_sms("tuned", own[~own.spam], alone=True)
