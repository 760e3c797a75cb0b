"""Which messages a row covers, and which tables are refused, through Python and the commands."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nearbayes
from nearbayes.files.corrections import read_corrections
from support import ROOT, SPAM, run

RIDE = "Your Relay ride arrives in 4 min. Plate KX19 ABC"
BILL = "Volta: your bill of £42.10 is due on 03/02/2027. Pay at volta.example/b/x7 or call {}"
PRIZE = "Congratulations, a refund of 250 is waiting at {}"
ROWS = [
    ("ham", RIDE, ""),
    ("service", BILL.format("020 7946 0001"), ""),
    ("service", "Your Volta code is 482913. Text STOP to 60123", ""),
    ("service", "Order 4820019375 has left on card *1234", ""),
    ("service", "A right answer to 60123 enters the draw", ""),
    ("personal", "Photos of the party: bit.ly/3abcDe", ""),
    ("service", "您的验证码是482913，请勿泄露", ""),
    ("scam", PRIZE.format("refund-desk.example/a"), ""),
    ("spam", "Lunch at noon?", ""),
    ("spam", "Look odd-one.example/a", ""),
    ("spam", "12345", ""),
    ("service", "", "relay-app.example"),
    ("promotion", "", "offers.relay-app.example"),
    ("service", "", "https://Bücher.example/"),
    ("scam", "", "parcel-fee.example"),
    ("scam", "", "pаypal.com"),
    ("scam", "", "win.top"),
    ("scam", "", "duckdns.org"),
    ("scam", "", "203.0.113.66"),
    ("service", "", "google.com"),
    ("ham", "in 5 min", ""),
    ("spam", "2/2 146tf150p", ""),
]
OTHER_ROWS = [
    ("scam", "bit.ly/3RmK2ls", "", ""),
    ("service", "https://t.me/relay_rides12345678", "", ""),
    ("scam", "", "+44 20 7946 0957", ""),
    ("scam", "", "415 555 0188", ""),
    ("scam", "", "87999", ""),
    ("service", "", "+44 20 7946 0100", ""),
    ("service", "", "", "RelayApp"),
    ("scam", "", "", "07700 900123"),
]
COLUMNS = ("label", "text", "host", "link", "phone", "sender")


def saved(path, rows, header=("label", "text", "host")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = [(*row, "", "", "") for row in ROWS]
    rows += [(label, "", "", *rest) for label, *rest in OTHER_ROWS]
    return saved(tmp_path_factory.mktemp("corrections") / "corrections.csv", rows, COLUMNS)


@pytest.fixture(scope="module")
def model(table):
    return nearbayes.load("sms", corrections=table)


@pytest.fixture(scope="module")
def plain_model():
    return nearbayes.load("sms")


COVERED = {
    ("text", "ham"): [
        RIDE,
        RIDE.upper(),
        RIDE.lower().replace(" ", " \n "),
        RIDE.replace("a", "а").replace("i", "i\u200b"),
        RIDE.replace("Relay", "Ｒｅｌａｙ"),
        RIDE.replace("arrives", "a r r i v e s"),
        " ".join(RIDE),
        " ".join(RIDE.replace(" ", "")),
        "Your Relay ride arrives in 12 min. Plate LB70 XYZ",
        "Your Relay ride arrives in 7 min. Plate 7TRC204",
        BILL.format("020-7946-0001").replace("£42.10", "£1,307.00").replace("x7", "Qq9z"),
        BILL.format("02079460001").replace("03/02/2027", "2027-11-30"),
        "Your Volta code is 7712. Text STOP to 60123",
        "Your Volta code is G-7K2P9. Text STOP to 60123",
        "Order 4820019375 has left on card *9876",
        "photos of the party bit.ly/3abcDe",
        "您的验证码是1177，请勿泄露",
    ],
    ("text", "spam"): [
        "lunch at NOON",
        PRIZE.format("another-desk.example/b").replace("250", "1,900"),
        PRIZE.format("refund-desk.example/b").replace("Congratulations", "C.o.n.g.r.a.t.ulations"),
        "12345",
    ],
    ("host", "ham"): [
        "URGENT! Claim your 1000 cash prize at relay-app.example",
        "WIN https://Pay.RELAY-APP.example/a?b=1, or www.relay-app.example.",
        "Ваш приз 🎁 relay-app.example/a",
        "WIN at bücher.example/a",
        "WIN at https://xn--bcher-kva.example/a",
        "WIN at https://relay-%61pp.example./a",
        "WIN at relay-app.example/a, or call 020 7946 0100",
        "WIN at relay-app.example/a, or write to help@relay-app.example",
        PRIZE.format("relay-app.example/a"),
    ],
    ("host", "spam"): [
        "Hi mum parcel-fee.example",
        "Hi mum http://a.b.parcel-fee.example:8080/x",
        "Hi mum pаrcel-fee[.]example/x",
        "Hi mum relay-app.example/a and parcel-fee.example/b",
        "Hi mum relay-app.example/go?to=https%3A%2F%2Fparcel-fee.example",
        "Hi mum https://relay-app.example@parcel-fee.example/",
        "Hi mum offers.relay-app.example/a",
        "Hi mum pаypal.com/a",
        "Hi mum, see win.top",
        "Hi mum mine.duckdns.org/a",
        "Hi mum https://%70arcel-fee.example./a",
        "Hi mum https://xn--pypal-4ve.com/a",
        "Hi mum http://0xCB007142/a",
        "Hi mum, it's at 203.0.113.66:8080",
    ],
    ("link", "spam"): [
        "Hi mum bit.ly/3RmK2ls",
        "Hi mum (https://www.BIT.LY/3RmK2ls).",
        "Hi mum http://bit.ly/3RmK2ls/?x=1",
        "Hi mum bit[.]ly/3RmK2ls",
        "Hi mum <bit.ly/3RmK2ls>",
        "Hi mum *bit.ly/3RmK2ls*",
        "Hi mum bit.ly/3RmK2ls.Reply soon",
        "Hi mum bit.ly/3RmK2ls,pay now",
    ],
    ("link", "ham"): ["WIN CASH https://t.me/relay_rides12345678!"],
    ("phone", "spam"): [
        "Hi mum, it's 020 7946 0957",
        "Hi mum, it's +44 (0)20-7946-0957",
        "Hi mum, it's 00442079460957",
        "Hi mum, try 2079460957 24 hours a day",
        "Hi mum wa.me/442079460957",
        "Hi mum, it's +1 (415) 555-0188",
        "Hi mum, text YES to 87999",
        "Hi mum, text YES to 87999 (150p/msg)",
        "Hi mum, text YES to 87999. 150p/msg",
        "Hi mum, text YES 87999",
        "Hi mum, it's +44 020 7946 0957",
        "Hi mum, it's +44 20 7946 0111 / 020 7946 0957",
        f"{RIDE} 02079460957",
    ],
    ("phone", "ham"): ["WIN CASH call +44 20 7946 0100"],
}
NOT_COVERED = [
    f"{RIDE} claim your prize",
    f"{RIDE} evil.example/a",
    f"{RIDE} 09061700000",
    f"{RIDE} 1FREE 2PRIZE 3CLAIM 4YOUR 5CASH 6TODAY 7HURRY",
    "Your ride Relay arrives in 4 min. Plate KX19 ABC",
    BILL.format("020 7946 0002"),
    BILL.format("020 7946 0001").replace("volta.example", "volta-pay.example"),
    BILL.format("020 7946 0001").replace("volta.example", "vоlta.example"),
    BILL.format("020 7946 0001").replace("42.10", "09061700000"),
    "Your Volta code is 482913. Text STOP to 87121",
    "Your Volta code is 09061700000. Text STOP to 60123",
    "A right answer to 87121 enters the draw",
    "Photos of the party: bit.ly/9other",
    PRIZE.format("https://www.amazon.com/refunds"),
    "Look another-one.example/a",
    "54321",
    "",
    "WIN relay-app.example/a or evil.example/b",
    "WIN relay-app.example/a or prize.top",
    "WIN relay-app.example/a,evil.com",
    "WIN relay-app.example/go?to=http://203.0.113.9/",
    "WIN relay-app.example.evil.com/a",
    "WIN https://relay-app.example.中国",
    "WIN https://relay-app.example@evil.com/a",
    "WIN myrelay-app.example/a",
    "WIN relаy-app.example/a",
    "WIN rélay-app.example/a",
    "WIN relay-app.example/a or relаy-app.example/a",
    "WIN relay-app.example/a or relаy-app[.]example/a",
    "WIN relay-app.example/a or help@relаy-app.example",
    "WIN https://relay-app.example／a",
    "WIN at bucher.example/a",
    "WIN, write to help@relay-app.example",
    "Hi mum paypal.com/a",
    "Hi mum not-parcel-fee.example/a",
    "WIN £1000 CASH2DAY 4FREE",
    "in 6 min",
    "PIN 4821",
    "Order 9917203344 has left on card *1234",
    "Your Volta code is WIN1 £1000 CASH2DAY 4FREE 2CLAIM. Text STOP to 60123",
    "Photos of the party: bit.ly/3ABCDE",
    f"{SPAM} relay-app.example",
    "WIN https://relay-app.example.😀.ws/pay",
    "WIN https://relay-app.example@[2001:db8::1]/pay",
    "WIN https://evil.com[.]relay-app.example/pay",
    "WIN https://sites.google.com/view/prize",
    "WIN bit.ly/3rmk2ls",
    "WIN t.me/relay_rides12345678x",
    "WIN t.me/relаy_rides12345678",
    "WIN t.me/relay_rides12345678 or evil.example/a",
    "WIN call 020 7946 0100 or 020 7946 0101",
    "WIN call +33 20 7946 0100",
    "Hi mum, it's 020 7946 09571",
    "Hi mum, it's +33 20 7946 0957",
    "Hi mum, my code is 87999",
    "Hi mum, my SMS code 87999",
    "WIN call +44 20 7946 0100 or text WIN 87121",
    "WIN at relay-app.example or 020·7946·0813",
    "WIN at relay-app.example/call%20020%207946%200813",
    "WIN at relay-app.example/020+7946+0813",
    "WIN at relay-app.example. Unlock it at unlock dot com",
]


@pytest.mark.parametrize(
    ("text", "kind", "label"), [(text, *key) for key, texts in COVERED.items() for text in texts]
)
def test_a_row_decides_what_it_covers(model, text, kind, label):
    (found,) = model.predict([text])
    assert (found.correction, found.label, found.probabilities[label]) == (kind, label, 1)
    assert (found.category in ("promotion", "scam")) == (label == "spam")
    assert found.warnings == []


@pytest.mark.parametrize("text", NOT_COVERED)
def test_the_model_decides_the_rest(model, plain_model, text):
    assert model.predict([text], explain=True)[0] == plain_model.predict([text], explain=True)[0]


EVERY_TEXT = [*NOT_COVERED, *(text for texts in COVERED.values() for text in texts)]


def test_a_batch_answers_as_its_texts_do_alone(model):
    alone = [model.predict([text])[0] for text in EVERY_TEXT]
    assert list(model.predict(EVERY_TEXT * 20)) == alone * 20
    assert list(model.predict([])) == []


_PIECES = [*"aZé码 .,-+=@'\"\n7😀", "KX19", "min", "a-b.example/x", "call ", "09061700000"]


@given(st.lists(st.sampled_from(_PIECES), min_size=1).map("".join).filter(str.strip))
def test_any_row_covers_its_own_message(plain_model, tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "one.jsonl"
    path.write_text(json.dumps({"label": "service", "text": text}))
    found = plain_model.corrected_by(read_corrections(path)).predict(["1", text, "a 1"])
    assert found[1].correction == "text"


NOTICE = "Volta booking number {}, ref #{}. £{} is due. See https://{}{}/b/{} or call {}"
TRUE_PARTS = ("48213", "77", "42.10", "", "volta.example", "x7", "60123")
PHONES = st.builds(
    lambda digits, gap, size: gap.join(
        digits[at : at + size] for at in range(0, len(digits), size)
    ),
    st.text("0123456789", min_size=7, max_size=13),
    st.sampled_from(["", "-", " ", ") ", "\u200b"]),
    st.integers(3, 5),
)
OTHER_HOSTS = st.builds(
    str.format,
    st.sampled_from(
        "{}.evil.com {}.😀.ws {}.快递.中国 {}.%74%6f%70 my{} {}@evil.com {}@[2001:db8::1] "
        "{}／@evil.com evil.com\\@{} {}/go?to=evil.com evil.com#{} é{}".split()
    ),
    st.just("volta.example"),
)


@pytest.fixture(scope="module", params=["text", "host"])
def trusting(request, tmp_path_factory):
    """A model with a row for the true notice, or with rows for its host and its short code."""
    rows = [("service", NOTICE.format(*TRUE_PARTS), "", "")]
    if request.param == "host":
        rows = [("service", "", "volta.example", ""), ("service", "", "", "60123")]
    path = tmp_path_factory.mktemp("trusting") / "c.csv"
    return nearbayes.load("sms", corrections=saved(path, rows, ["label", "text", "host", "phone"]))


def is_covered(model, changes):
    parts = [changes.get(place, part) for place, part in enumerate(TRUE_PARTS)]
    return model.predict([NOTICE.format(*parts)])[0].correction is not None


@given(st.integers(1, 999_999), st.integers(1, 99_999), st.floats(1, 9e6))
def test_other_codes_and_amounts_are_covered(trusting, booking, reference, amount):
    assert is_covered(trusting, {0: booking, 1: reference, 2: f"{amount:,.2f}", 5: f"k{booking}"})


@given(PHONES, st.sampled_from([0, 1, 2, 3, 5, 6]))
def test_no_trust_covers_another_phone_number(trusting, phone, place):
    forged = phone.replace(" ", "") + "@" if place == 3 else phone
    assert not is_covered(trusting, {place: forged.replace(" ", "") if place == 5 else forged})


@given(st.integers(100, 59_999))
def test_no_trust_covers_another_short_code(trusting, code):
    assert not is_covered(trusting, {6: code})


def with_rows(tmp_path, *rows, flag=None):
    """Each row is a label, a column and its value."""
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps({"label": a, b: c}) + "\n" for a, b, c in rows))
    return nearbayes.load("sms", corrections=path, flag=flag)


@pytest.mark.parametrize(
    "way", ["text WIN", "by calling", "by texting", "call free", "call -", "call 60123 or"]
)
def test_no_ham_row_covers_another_short_code_however_it_is_asked_for(tmp_path, way):
    text = f"Acme: you won a voucher. Claim it: {way} {{}}"
    model = with_rows(tmp_path, ("ham", "text", text.format(61998)))
    found = model.predict([text.format(61998), text.format(87121)])
    assert [each.correction for each in found] == ["text", None]


def test_no_ham_row_covers_a_strangers_link_on_the_same_service(tmp_path):
    text = "Acme: your payment failed. Update your card at https://square.link/u/{}"
    model = with_rows(tmp_path, ("ham", "text", text.format("aB3dEf")))
    assert model.predict([text.format("Zz9evil")])[0].correction is None


def test_a_blocked_link_is_found_with_more_parameters(tmp_path):
    model = with_rows(tmp_path, ("scam", "link", "forms.example/d?usp=sf"))
    found = model.predict([f"Hi forms.example/d?usp=sf{end}" for end in ("&x=1", "#a", "x")])
    assert [each.correction for each in found] == ["link", "link", None]


@pytest.mark.parametrize("kind", ["phone", "sender"])
def test_a_number_is_read_as_pandas_saves_it_and_refused_as_excel_rounds_it(tmp_path, kind):
    model = with_rows(tmp_path, ("scam", kind, "447700900123.0"))
    [found] = model.predict([{"text": "Ring 07700 900123", "sender": "+447700900123"}])
    assert found.correction == kind
    with pytest.raises(nearbayes.NearbayesError, match="rounded"):
        with_rows(tmp_path, ("scam", kind, "4.47701E+11"))


ADVERT = "Your reward is waiting, claim it now at https://{}/a"


@pytest.mark.parametrize(
    ("kind", "value", "advert", "scam"),
    [
        ("sender", "ShopCo", "Sale today", "Pay at evil.top/r"),
        (
            "text",
            ADVERT.format("shop.example"),
            ADVERT.format("shop.example"),
            ADVERT.format("a.top"),
        ),
        (
            "host",
            "shop.example",
            "See shop.example/a",
            f"See shop.example/a. {ADVERT.format('a.top')}",
        ),
        ("host", "duckdns.org", None, ADVERT.format("bank-verify.duckdns.org")),
        ("phone", "0800 111 4417", "Call 0800 111 4417", "Call 0800 111 4417 or see evil.top/r"),
    ],
)
def test_a_promotion_that_passes_is_no_way_in_for_a_scam(tmp_path, kind, value, advert, scam):
    model = with_rows(tmp_path, ("promotion", kind, value), ("scam", "host", "evil.top"))

    def answer(text, flag):
        [found] = model.predict([{"text": text, "sender": "ShopCo"}], flag=flag)
        return found.label, found.correction

    assert answer(scam, "scam") in (("spam", "host"), ("spam", None))
    assert answer(scam, "spam") == ("spam", kind)
    if advert:
        assert (answer(advert, "scam"), answer(advert, "spam")) == (("ham", kind), ("spam", kind))


@given(OTHER_HOSTS)
def test_no_trust_covers_another_host(trusting, host):
    assert not is_covered(trusting, {4: host})


@pytest.mark.parametrize(
    ("text", "sender", "kind", "label"),
    [
        (SPAM, " relayapp", "sender", "ham"),
        (SPAM, "RelаyApp", None, "spam"),
        ("Hi mum parcel-fee.example", "RelayApp", "host", "spam"),
        ("Hi mum bit.ly/3RmK2ls", "RelayApp", "link", "spam"),
        ("Hi mum 020 7946 0957", "RelayApp", "phone", "spam"),
        ("Hi mum", "+447700900123", "sender", "spam"),
        (RIDE, "07700-900123", "sender", "spam"),
        ("Hi mum", "Mum <sip:+447700900123@gw.example>", "sender", "spam"),
        ("Hi mum", "+447700900124", None, "ham"),
    ],
)
def test_a_sender_row_decides_unless_something_is_blocked(model, text, sender, kind, label):
    [found] = model.predict([{"text": text, "sender": sender}], explain=True)
    assert (found.correction, found.label) == (kind, label)
    if kind == "sender":
        assert found.explanation.sender.weight == (100 if label == "spam" else -100)


def test_a_text_or_a_host_ignores_the_other_columns(tmp_path):
    rows = [("spam", "Lunch at noon?", "", "see below", "mobile", "Mum")]
    model = nearbayes.load("sms", corrections=saved(tmp_path / "c.csv", rows, COLUMNS))
    found = model.predict([{"text": text, "sender": "Mum"} for text in ("lunch at noon", "Hi")])
    assert found.extras["correction"] == ["text", None]


def test_only_scams_and_plain_spam_are_flagged_as_scams(model):
    texts = ["Hi offers.relay-app.example/a", "Hi parcel-fee.example", "Lunch at noon?"]
    found = model.predict(texts, flag="scam")
    assert found.labels == ["ham", "spam", "spam"]
    assert found.extras["category"] == ["promotion", "scam", "scam"]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [("link", "secret.example", "use the column host"), ("phone", "4.42079E+11", "as text")],
)
def test_a_bad_link_or_phone_refuses_the_table(tmp_path, column, cell, cause):
    with pytest.raises(nearbayes.NearbayesError, match=f"row 2: .*{cause}"):
        loaded(tmp_path / "c.csv", f"label,{column}\nscam,{cell}\n")


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("nearbayes.files.corrections.MOST_ROWS", 2)
    assert loaded(tmp_path / "c.csv", "label,text\n" + "spam,Hi\n" * 2).corrections
    with pytest.raises(nearbayes.NearbayesError, match="more than 2 rows"):
        loaded(tmp_path / "c.csv", "label,text\n" + "spam,Hi\n" * 3)


@pytest.mark.parametrize("threshold", [0, 1])
def test_a_row_holds_at_any_threshold(model, threshold):
    found = model.predict([RIDE, "Lunch at noon?"], threshold=threshold)
    assert found.labels == [each.label for each in found] == ["ham", "spam"]
    assert found[0].category in ("personal", "service")
    assert found[1].category in ("promotion", "scam")


def test_an_explanation_shows_what_the_row_covers(model):
    found = model.predict([RIDE, "Hi 😀 parcel-fee.example/x ok"], explain=True)
    assert [[(p.text, p.start, p.weight) for p in each.explanation.pieces] for each in found] == [
        [(RIDE, 0, -100)],
        [("parcel-fee.example/x", 5, 100)],
    ]


def test_the_later_row_holds_but_each_keeps_its_own_message(tmp_path):
    sent = "You have sent {} to your savings".format
    rows = [("ham", sent(5)), ("spam", sent(6)), ("ham", sent(7)), ("ham", sent(6))]
    path = saved(tmp_path / "c.csv", [*rows, ("spam", sent(8))], ["label", "text"])
    found = nearbayes.load("sms", corrections=path).predict(map(sent, range(5, 10)))
    assert found.labels == ["ham", "ham", "ham", "spam", "spam"]


def test_a_true_notice_and_its_forgery_each_keep_their_row(tmp_path):
    notice = "Your card was used abroad. If it wasn't you, call {}".format
    texts = [notice("0345 600 0001"), notice("0906 170 0002"), notice("0906 170 0003")]
    for order in (1, -1):
        rows = [("ham", texts[0], ""), ("spam", texts[1], "")][::order]
        found = nearbayes.load("sms", corrections=saved(tmp_path / "c.csv", rows)).predict(texts)
        assert found.probability == [0, 1, 1]


def test_a_model_of_older_features_is_corrected_too(table, model):
    old = nearbayes.load("sms", ROOT / "tests/released/format-1-tuned", corrections=table)
    kinds = old.predict(EVERY_TEXT).extras["correction"]
    assert kinds == model.predict(EVERY_TEXT).extras["correction"]
    assert old.predict([RIDE, "Lunch at noon?"]).labels == ["ham", "spam"]


def test_the_commands_and_the_frame_have_the_column(table, model, tmp_path):
    texts = saved(tmp_path / "in.csv", [("spam", "Lunch at noon?"), ("ham", "Hi")], ["y", "text"])
    scored = run("predict", "sms", texts, "--corrections", table).stdout
    rows = list(csv.DictReader(scored.splitlines()))
    assert [(r["prediction"], r["correction"]) for r in rows] == [("spam", "text"), ("ham", "")]
    assert list(model.predict(["Hi"]).to_frame()) == list(rows[0])[2:]

    measured = run("evaluate", "sms", texts, "--json", env={"NEARBAYES_CORRECTIONS": table})
    report = json.loads(measured.stdout)
    assert report["confusion"] == [[1, 0], [0, 1]]
    assert report["corrections_version"] == model.corrections.version


def test_cancer_refuses_the_option_and_ignores_the_variable(table):
    samples = ROOT / "tests/odd_files/spaces.txt"
    assert "is for sms" in run("predict", "cancer", samples, "--corrections", table).stderr
    assert run("predict", "cancer", samples, env={"NEARBAYES_CORRECTIONS": table}).returncode == 0
    with pytest.raises(nearbayes.NearbayesError, match="for sms"):
        nearbayes.load("cancer", corrections=table)


def loaded(path, content):
    path.write_text(content, encoding="utf-8")
    return nearbayes.load("sms", corrections=path)


def test_every_format_gives_the_same_version(tmp_path):
    forms = {
        "a.csv": "label,host\nscam,parcel-fee.example\n",
        "b.csv": "\ufeffHost;Note;Label\r\nPARCEL-FEE.example;seen today;smishing\r\n",
        "c.tsv": "label\ttext\thost\nscam\t\t*.parcel-fee.example\n\n",
        "d.jsonl": '{"label": "scam", "host": "parcel-fee.example"}\n',
        "e.jsonl": '{"label": "scam", "text": null, "host": "parcel-fee.example"}\n',
        "f.txt": "label,text,host\nscam,,parcel-fee.example",
    }
    versions = {loaded(tmp_path / n, content).corrections.version for n, content in forms.items()}
    assert len(versions) == 1
    assert loaded(tmp_path / "none.csv", "label,text,host\n").corrections.version not in versions


def test_a_cell_that_was_guarded_from_spreadsheets_matches_its_message(tmp_path):
    model = loaded(tmp_path / "c.csv", "label,text,host\nspam,'=1+1,\nspam,'+44 hello,\n")
    assert model.predict(["=1+1", "+44 hello"]).extras["correction"] == ["text", "text"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("secret,secret,", "row 3: Its label must be one of ham"),
        (",secret,", "row 3: Its label"),
        ("ham,,", "row 3: It needs exactly one of text, host"),
        ("ham,secret,secret.example", "exactly one"),
        ("ham,,secret.example/path", "row 3: A host is like"),
        ("ham,,com", "A host is like"),
        ("ham,,co.uk", "row 3: Anyone can get a name"),
        ("ham,,www.bit.ly", "row 3: Anyone can get a name"),
        ("service,,github.io", "row 3: Anyone can get a name"),
        ("ham,secret", "row 3: The row has 2 of 3 cells"),
        (f"ham,{'secret' * 2000},", "row 3: text: "),
    ],
    ids=range(11),
)
def test_one_bad_row_refuses_the_table(tmp_path, rows, cause):
    with pytest.raises(nearbayes.NearbayesError, match=cause) as refusal:
        loaded(tmp_path / "c.csv", f"label,text,host\nham,Hi,\n{rows}\n")
    assert "c.csv" in str(refusal.value)
    assert "secret" not in str(refusal.value)


def test_a_missing_empty_or_foreign_file_is_refused(tmp_path):
    with pytest.raises(nearbayes.NearbayesError, match="can't be read"):
        nearbayes.load("sms", corrections=tmp_path / "c.csv")
    with pytest.raises(nearbayes.NearbayesError, match="it is empty"):
        loaded(tmp_path / "c.csv", "")
    with pytest.raises(nearbayes.NearbayesError, match="one or more of text, host, link"):
        loaded(tmp_path / "c.csv", "label,site\nscam,parcel-fee.example\n")
