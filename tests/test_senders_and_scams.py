"""What the model makes of a sender, and of `flag="scam"`."""

import numpy as np
import pytest

import nearbayes
from nearbayes_training.sms import corpora
from nearbayes_training.sms.classifier import SpamClassifier
from support import ROOT

MODEL = nearbayes.load("sms")
PHONE, SHORT_CODE, NAME, EMAIL = "+44 7700 900123", "72975", "VM-HDFCBK", "alerts@bank.example"
ALERT = "Your card ending 4417 was used for £367 at Argos. Not you? Call 0800 111 4417"
SCAM = "USPS: your parcel is on hold. Confirm your address at https://usps-redeliver4.top/a"
ADVERT = "20% off all shoes this weekend. Reply STOP to opt out"
WRITTEN = corpora.written()[corpora.written().languages == "en"][::8]


def sent_from(sender, texts):
    return [{"text": text, "sender": sender} for text in texts]


def test_the_sender_tells_a_forged_alert_from_a_true_one():
    senders = [SHORT_CODE, NAME, PHONE, EMAIL]
    answers = MODEL.predict([{"text": ALERT, "sender": sender} for sender in senders])
    assert answers.labels == ["ham", "ham", "spam", "spam"]


@pytest.mark.parametrize("sender", [None, "", "  "])
def test_without_a_sender_the_text_alone_decides(sender):
    batch = [*sent_from(sender, WRITTEN.texts), {"text": ALERT, "sender": EMAIL}]
    assert MODEL.predict(batch).probability[:-1] == MODEL.predict(WRITTEN.texts).probability


@pytest.mark.parametrize("sender", [NAME, SHORT_CODE])
def test_a_sender_that_can_be_forged_passes_no_plain_scam(sender):
    plain = WRITTEN.texts[np.array(MODEL.predict(WRITTEN.texts).probability) >= 0.9]
    assert set(MODEL.predict(sent_from(sender, plain)).labels) == {"spam"}


def test_the_senders_line_completes_an_explanation():
    [prediction] = MODEL.predict(sent_from(PHONE, ["Your card is locked"]), explain=True)
    explanation, chances = prediction.explanation, prediction.probabilities
    assert explanation.sender.form == "phone"
    total = explanation.sender.weight + sum(piece.weight for piece in explanation.pieces)
    assert total == pytest.approx(np.log(chances["spam"] / chances["ham"]), abs=0.02)


def test_a_folder_that_knows_nothing_of_senders_gives_the_texts_answer():
    model = nearbayes.load("sms", ROOT / "tests/released/format-1-any-script")
    assert model.predict(sent_from(EMAIL, [ALERT]), explain=True).records() == (
        model.predict([ALERT], explain=True).records()
    )


def test_a_users_rows_teach_what_a_sender_means_but_a_name_earns_little_trust():
    """In this inbox, and unlike in the default weights, genuine texts come by email."""
    rows = [
        {"text": text, "sender": PHONE if is_spam else (EMAIL, NAME)[number % 2]}
        for number, (text, is_spam) in enumerate(zip(WRITTEN.texts, WRITTEN.spam, strict=True))
    ]
    model = SpamClassifier().fit(rows, WRITTEN.spam)
    asked = [{"text": ALERT, "sender": sender} for sender in (None, EMAIL, PHONE)]
    alone, by_email, by_phone = model.predict_proba(asked)[:, 1]
    assert by_email < alone < by_phone
    plain = WRITTEN.texts[model.predict_proba(WRITTEN.texts)[:, 1] >= 0.9]
    assert len(plain) > 100
    assert model.predict(sent_from(NAME, plain)).all()


def test_a_promotion_passes_when_only_scams_are_flagged():
    texts = [ADVERT, SCAM, "Lunch at noon?"]
    assert MODEL.predict(texts).labels == ["spam", "spam", "ham"]
    answers = MODEL.predict(texts, flag="scam")
    assert answers.threshold == MODEL.card.scam_threshold
    assert [(each.label, each.category) for each in answers] == [
        ("ham", "promotion"),
        ("spam", "scam"),
        ("ham", "personal"),
    ]


def test_a_card_with_no_threshold_for_scams_uses_a_half():
    model = nearbayes.load("sms", ROOT / "tests/released/format-1-any-script")
    assert model.predict([SCAM], flag="scam").threshold == 0.5
