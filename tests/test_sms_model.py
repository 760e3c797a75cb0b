import json
from collections import Counter
from itertools import product

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nearbayes
from nearbayes.core.near_copies import copy_groups
from nearbayes_training.export import export
from nearbayes_training.sms import corpora, transfer
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.disguises import DISGUISES
from nearbayes_training.sms.kinds import labels_of
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.recipes import train_sms
from support import ROOT, SPAM, corpus, needs_corpora, needs_nltk_data, run, serving

MODEL = nearbayes.load("sms")
PIPELINE = joblib.load(ROOT / "models/sms/pipeline.joblib")
SCAM = "USPS: your parcel is on hold. Confirm your address at https://usps-redeliver4.top/a"
CASES = list(map(json.loads, (ROOT / "tests/messages.jsonl").read_text("utf-8").splitlines()))
LANGUAGES = "ar bn de en es fa fr hi id it ja ko nl pl pt ru th tl tr vi zh".split()
PARTS = "a b the . . .com .top/ www dot // https: @ 0 é \u200b п 好 ไ ก \n \x00 \x01 ﬃ 🎉".split(
    " "
)
TEXTS = st.text(max_size=80) | st.lists(st.sampled_from([*PARTS, " ", " ", " "])).map("".join)


def test_training_gives_the_committed_model_and_meets_its_targets(tmp_path):
    for name in transfer.OPTIONAL:
        corpus(name)
    needs_corpora()
    result = run("train", "sms", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    card = json.loads((tmp_path / "sms/card.json").read_text())
    assert card["version"] == MODEL.card.version
    measured = card["quality"]
    flagged = {name: each["flagged"] / each["texts"] for name, each in measured["transfer"].items()}
    assert flagged["smishx_scams"] >= 0.9
    assert flagged["smishx_legitimate"] <= 0.09
    assert flagged["philippine_spam"] >= 0.93
    assert flagged["one_time_codes"] <= 1 / 56
    assert flagged["nus_chat"] <= 0.005
    assert flagged["thai_spam"] >= 0.75
    assert flagged["thai_ham"] <= 0.05
    indonesian = [measured["transfer"][f"indonesian_{each}"] for each in ("scams", "adverts")]
    assert sum(s["flagged"] for s in indonesian) >= 0.75 * sum(s["texts"] for s in indonesian)
    assert flagged["indonesian_ham"] <= 0.02
    assert flagged["other_languages_ham"] <= 0.01
    assert flagged["other_languages_scams"] >= 0.95
    assert measured["written_friends"]["flagged"] <= 0.06 * measured["written_friends"]["texts"]
    assert measured["padding"]["one sentence"] >= 0.9
    assert measured["padding"]["three"] >= 0.8
    assert measured["collection_last_30_percent"]["confusion"][0][1] <= 4
    assert measured["collection_published_split"]["mcc"] >= 0.94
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
    assert MODEL.card.parameters["languages"] == LANGUAGES
    for language in LANGUAGES:
        labels = written.labels[written.languages == language]
        assert len(labels) >= 400
        assert set(labels_of(labels)) == {"personal", "service", "promotion", "scam"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_case_that_was_once_wrong(case):
    assert MODEL.predict([case["text"]]).labels == [case["label"]]


def test_no_case_or_near_copy_of_one_is_a_training_text():
    texts = corpora.written().texts
    groups = copy_groups([*(case["text"] for case in CASES), *texts])
    assert texts[np.isin(groups[len(CASES) :], groups[: len(CASES)])].tolist() == []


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
        "سأصل الساعة 5، اتصل بي على 0501234567",
        "明天下午3点见!我的电话是13800138000",
        "พรุ่งนี้เจอกันนะ 555",
        "내일 7시에 만나요!!",
        "Bhai kal office late aaunga, meeting 11 baje rakh lena please",
        "Privet, ya uzhe doma, pozvoni kogda budesh svobodna",
    ],
)
def test_chat_in_a_known_language_is_familiar_ham(text):
    [prediction] = MODEL.predict([text])
    assert (prediction.label, prediction.warnings) == ("ham", [])


@pytest.mark.parametrize(
    "text",
    [
        "Θα είμαι εκεί στις 8, πάρε με στο 6912345678!",
        "Nähdäänkö huomenna kahvilassa kello 14? Soita minulle",
        "Holnap találkozunk a pályaudvaron, ne felejtsd el a jegyeket!",
        "קוד האימות שלך: 731904\n\n@tildepay.com #731904",
        "🎉🎉🎂",
        "",
    ],
)
def test_other_languages_are_unfamiliar_ham(text):
    [prediction] = MODEL.predict([text])
    assert (prediction.label, prediction.warnings) == ("ham", ["unfamiliar_text"])


def test_a_few_foreign_words_and_a_number_are_ham():
    assert MODEL.predict(["Hívj fel, ha ráérsz: 06301234567"]).labels == ["ham"]


def test_a_link_counts_in_any_language():
    lead = "Κοίταξε σε παρακαλώ εδώ πέρα "
    links = ["http://secure-bank-login4.xyz/a8", "https://www.youtube.com/watch?v=a8Kd2xQp1"]
    assert MODEL.predict([lead + link for link in links]).labels == ["spam", "ham"]


def test_an_explanation_points_at_the_callers_own_text():
    text = f"🎉 Ｈｅｙ lol, {DISGUISES['Cyrillic look-alikes']('claim your prize')} at win-4u.top/x"
    pieces = MODEL.predict([text], explain=True)[0].explanation.pieces
    assert all(text[piece.start : piece.end] == piece.text for piece in pieces)
    weights = {piece.text: piece.weight for piece in pieces}
    assert weights["win-4u.top/x"] > 0 > weights["lol,"]


@given(
    st.lists(
        st.sampled_from([*SCAM.split(), "£1000", "09061701461", "mum", "lol"]),
        min_size=1,
        max_size=5,
    )
)
def test_an_explanation_adds_up_to_the_answer(words):
    [prediction] = MODEL.predict([" ".join(words)], explain=True)
    log_odds = np.log(prediction.probabilities["spam"] / prediction.probabilities["ham"])
    total = sum(piece.weight for piece in prediction.explanation.pieces)
    assert total == pytest.approx(log_odds, abs=0.02)


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_any_text_is_scored_alone_as_in_a_batch_and_as_the_pipeline_scores_it(texts):
    together = MODEL.predict(texts, explain=True)
    assert together.probability == [MODEL.predict([text]).probability[0] for text in texts]
    assert together.probability == pytest.approx(PIPELINE.predict_proba(texts)[:, 1], abs=1e-6)


def test_corrections_made_from_a_few_templates_take_effect():
    openings = [f"Congratulations, you have won a free {prize} in our" for prize in ("tv", "car")]
    endings = [f"staff raffle. Claim it now, {when} or it is lost" for when in ("today", "tonight")]
    parts = list(product(openings, ["spring", "summer", "autumn", "winter"], endings))
    own = Messages.of(map(" ".join, parts), ["ham"] * len(parts))
    assert len(set(copy_groups(own.texts))) == 1
    assert (
        not SpamClassifier().fit_messages(corpora.written()[::10] + own)[-len(own) :].round().any()
    )


def test_a_model_trained_on_ham_and_spam_alone_has_no_categories(tmp_path):
    written = corpora.written()[::50]
    own = Messages.of(written.texts, np.where(written.spam, "spam", "ham"))
    card = export(train_sms("tuned", own, alone=True), tmp_path / "sms")
    assert (card.data[0].rows, card.training_rows_public) == (len(own), False)
    [prediction] = nearbayes.load("sms", tmp_path).predict([SCAM])
    assert (prediction.label, prediction.category) == ("spam", None)
    with pytest.raises(nearbayes.NearbayesError, match="different spam messages, and there are 0"):
        train_sms("tuned", own[~own.spam], alone=True)


def test_a_model_trained_on_chinese_matches_a_phrase_inside_a_longer_clause():
    places = ["北京", "上海", "广州", "深圳", "成都", "杭州", "南京", "武汉", "西安", "重庆"]
    texts = [f"{place}代开发票" for place in places] + [f"{place}今天下雨" for place in places]
    model = SpamClassifier(threshold=0.5).fit(texts, ["spam"] * 10 + ["ham"] * 10)
    assert model.predict(["本公司长期代开发票欢迎", "听说今天下雨记得带伞"]).tolist() == [
        "spam",
        "ham",
    ]


def test_adding_a_language_leaves_the_others_answers_nearly_as_they_were():
    written = corpora.written()[::4]
    english = corpora.written()[2::4].texts[corpora.written()[2::4].languages == "en"]
    answers = []
    for messages in (written, written[written.languages != "tr"]):
        model = SpamClassifier()
        model.fit_messages(messages)
        answers.append(model.predict(english))
    assert np.mean(answers[0] != answers[1]) < 0.005
