import json
import unicodedata
from collections import Counter

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nearbayes
from nearbayes.core.near_copies import copy_groups
from nearbayes.core.sms.text.folding import fold
from nearbayes_training.export import export
from nearbayes_training.sms import check_sets, corpora
from nearbayes_training.sms.checks import fitted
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
LEAST_CAUGHT = {
    "smishx_scams": 0.9,
    "philippine_spam": 0.93,
    "thai_spam": 0.75,
    "indonesian_spam": 0.75,
    "other_languages_scams": 0.95,
}
MOST_FLAGGED = {
    "smishx_legitimate": 0.06,
    "one_time_codes": 1 / 56,
    "nus_chat": 0.005,
    "thai_ham": 0.05,
    "indonesian_ham": 0.02,
    "indian_ham": 0.01,
    "other_languages_ham": 0.01,
    "written_friends": 0.08,
    "written_small_firms": 0.04,
}
# The model misses these targets, as docs/sms-model.md says. None may get worse than this.
KNOWN_MISSES = {
    "smishx_legitimate": 0.24,
    "thai_ham": 0.12,
    "written_friends": 0.09,
    "written_small_firms": 0.075,
}
PARTS = "a b the . . .com .top/ www dot // https: @ 0 é \u200b п 好 ไ ก \n \x00 \x01 ﬃ 🎉".split(
    " "
)
TEXTS = st.text(max_size=80) | st.lists(st.sampled_from([*PARTS, " ", " ", " "])).map("".join)


HOST_PARTS = "xn-- xn--p1ai xn--e28h XN-- 快递 é 😀 . . .com - %ff %e4 @ : [ ] 0x 999 a _".split()


@given(
    st.sampled_from(["https://", "www.", ""]),
    st.lists(st.sampled_from(HOST_PARTS), min_size=1).map("".join),
    st.sampled_from(["", "/r"]),
)
@settings(max_examples=500)
def test_a_link_that_a_browser_would_refuse_is_scored(start, host, path):
    assert 0 <= MODEL.predict([start + host + path], explain=True).probability[0] <= 1


def share(tally):
    return tally["flagged"] / tally["texts"]


def log_odds(prediction):
    return np.log(prediction.probabilities["spam"] / prediction.probabilities["ham"])


def test_training_gives_the_committed_model(tmp_path):
    for name in check_sets.OPTIONAL:
        corpus(name)
    needs_corpora()
    result = run("train", "sms", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    card = json.loads((tmp_path / "sms/card.json").read_text())
    assert card["version"] == MODEL.card.version
    for name in ("transfer", "transfer_of_scams", "padding", "disguises"):
        assert card["quality"][name] == MODEL.card.quality[name]


def test_the_committed_model_meets_its_targets_but_for_the_known_misses():
    measured = MODEL.card.quality
    flagged = {name: share(each) for name, each in measured["transfer"].items()}
    flagged |= {name: share(measured[name]) for name in ("written_friends", "written_small_firms")}
    for name in ("thai", "indonesian"):
        parts = [measured["transfer"][f"{name}_{each}"] for each in ("scams", "adverts")]
        flagged[f"{name}_spam"] = sum(each["flagged"] for each in parts) / sum(
            each["texts"] for each in parts
        )
    missed = {name for name, least in LEAST_CAUGHT.items() if flagged[name] < least}
    missed |= {name for name, most in MOST_FLAGGED.items() if flagged[name] > most}
    assert missed == set(KNOWN_MISSES)
    assert all(flagged[name] <= bound for name, bound in KNOWN_MISSES.items())

    assert measured["padding"]["one sentence"] >= 0.85
    assert measured["padding"]["three"] >= 0.75
    assert measured["collection_last_30_percent"]["confusion"][0][1] <= 4
    assert measured["collection_published_split"]["mcc"] >= 0.94
    assert measured["held_out"]["calibration_error"] <= 0.02
    assert min(measured["disguises"].values()) >= 0.97
    assert sum(path.stat().st_size for path in ROOT.glob("models/*/*")) < 14_000_000


def test_near_copies_stay_in_one_half_of_a_check_set():
    texts = corpora.written().texts[::40].tolist()
    reported = check_sets.is_reported([*texts, *(text.upper() for text in texts)])
    assert 0.4 < reported.mean() < 0.6
    assert np.mean(reported[: len(texts)] == reported[len(texts) :]) > 0.99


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
        assert len(labels) >= 1300
        assert set(labels_of(labels)) == {"personal", "service", "promotion", "scam"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_case_that_was_once_wrong(case):
    assert MODEL.predict([case["text"]]).labels == [case["label"]]


def test_no_case_or_near_copy_of_one_is_a_training_text():
    texts = corpora.written().texts
    groups = copy_groups([*(fold(case["text"]) for case in CASES), *map(fold, texts)])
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


@pytest.mark.parametrize("spelt", [bytes.hex, lambda data: data.hex(" ").upper()])
def test_a_modems_hex_is_unfamiliar(spelt):
    [prediction] = MODEL.predict([spelt("Вы выиграли приз".encode("utf-16-be"))])
    assert prediction.warnings == ["unfamiliar_text"]


def test_an_unknown_site_is_graded_by_its_name():
    hosts = ["www.thesaltmarshcafe.co.uk", "secure-login4u.top", "www.thеsаltmаrshсаfе.co.uk"]
    texts = [f"have a look at this https://{host}/menu" for host in hosts]
    assert MODEL.predict(texts).labels == ["ham", "spam", "spam"]


def test_a_texts_length_is_the_same_however_it_is_encoded():
    text = "Café at noon, déjà vu"
    forms = [text, unicodedata.normalize("NFD", text), text.replace(" ", "\xa0"), f"{text}\u200b"]
    assert len(set(MODEL.predict(forms).probability)) == 1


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


@pytest.mark.parametrize(
    "text",
    [
        "恭喜您获得本公司抽奖活动一等奖请立即联系客服领取奖金",
        "お荷物のお届けにあがりましたが不在の為持ち帰りました",
        "คุณได้รับสิทธิ์กู้เงินด่วนอนุมัติไวไม่ต้องใช้คนค้ำประกัน",
    ],
)
def test_a_script_without_spaces_is_explained_in_words(text):
    pieces = MODEL.predict([text], explain=True)[0].explanation.pieces
    assert len(pieces) >= 4
    assert all(text[piece.start : piece.end] == piece.text for piece in pieces)
    assert max(len(piece.text) for piece in pieces) <= len(text) / 3


@given(
    st.lists(
        st.sampled_from([*SCAM.split(), "£1000", "09061701461", "mum", "lol"]),
        min_size=1,
        max_size=5,
    )
)
def test_an_explanation_adds_up_to_the_answer(words):
    [prediction] = MODEL.predict([" ".join(words)], explain=True)
    total = sum(piece.weight for piece in prediction.explanation.pieces)
    assert total == pytest.approx(log_odds(prediction), abs=0.02)


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_any_text_is_scored_alone_as_in_a_batch_and_as_the_pipeline_scores_it(texts):
    together = MODEL.predict(texts, explain=True)
    assert together.probability == [MODEL.predict([text]).probability[0] for text in texts]
    assert together.probability == pytest.approx(PIPELINE.predict_proba(texts)[:, 1], abs=1e-6)


def test_a_second_fit_forgets_the_first():
    written = corpora.written()[::100]
    about_a_site = [f"{text} https://relay-app.top/a" for text in written.texts[~written.spam][:9]]
    model = SpamClassifier().fit([*written.texts, *about_a_site], [*written.spam, *[False] * 9])
    first = model.predict_proba(about_a_site)
    second = model.fit(written.texts, written.spam).predict_proba(about_a_site)
    fresh = SpamClassifier().fit(written.texts, written.spam).predict_proba(about_a_site)
    assert second.tolist() == fresh.tolist() != first.tolist()


def test_a_model_trained_on_ham_and_spam_alone_has_no_categories(tmp_path):
    written = corpora.written()[::50]
    own = Messages.of(written.texts, np.where(written.spam, "spam", "ham"))
    card = export(train_sms("tuned", own, alone=True), tmp_path / "sms")
    assert (card.data[0].rows, card.training_rows_public) == (len(own), False)
    [prediction] = nearbayes.load("sms", tmp_path).predict([SCAM])
    assert (prediction.label, prediction.category) == ("spam", None)
    with pytest.raises(nearbayes.InputError, match="can't tell scams from promotions"):
        nearbayes.load("sms", tmp_path).predict([SCAM], flag="scam")
    with pytest.raises(nearbayes.NearbayesError, match="different spam messages, and there are 0"):
        train_sms("tuned", own[~own.spam], alone=True)


def test_corpora_with_no_scam_can_be_fitted():
    written = corpora.written()[::100]
    assert fitted(written[labels_of(written.labels) != "scam"]).predict([SCAM]) == ["spam"]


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
    without_turkish = written[written.languages != "tr"]
    changed = fitted(written).predict(english) != fitted(without_turkish).predict(english)
    assert changed.mean() < 0.005
