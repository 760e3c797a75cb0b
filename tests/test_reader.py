"""What the reader finds in a text: links as a browser would take them, and phone numbers."""

import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearbayes.core.sms.text.reader import Reader
from nearbayes.core.sms.text.senders import read_sender
from nearbayes.core.sms.text.sites import Reputation

READER = Reader.bundled()


def links(text):
    return READER.read([text])[0].links


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("Pay at https://www.amazon.com@box-redo7.top/a now", "box-redo7.top"),
        ("https://www.amazon.com∕orders@box-redo7.top/a", "box-redo7.top"),
        ("https://amazon.com／a@box-redo7.top", "box-redo7.top"),
        ("https://box-redo7.top\\@www.amazon.com/a", "box-redo7.top"),
        ("HTTP://BOX-REDO7.TOP", "box-redo7.top"),
        ("hxxps://box-redo7[.]top/a", "box-redo7.top"),
        ("see box-redo7 dot top today", "box-redo7.top"),
        ("see box-redo7(dot)top", "box-redo7.top"),
        ("see box-redo7 . top/a", "box-redo7.top"),
        ("see www . box-redo7 . top", "www.box-redo7.top"),
        ("https://box-redo7&#46;top/a", "box-redo7.top"),
        ("https://box-redo7. Top", "box-redo7.top"),
        ("http://пример&#46;in/a", "xn--pmep-b5d4b.in"),
        ("https://box-redo7%2Etop/a", "box-redo7.top"),
        ("https://box-redo7.top./a", "box-redo7.top"),
        ("box-redo7。top/a", "box-redo7.top"),
        ("b o x - r e d o 7 . t o p / a", "box-redo7.top"),
        ("请访问box-redo7.top领取", "box-redo7.top"),
        ("详见https://www.10086.cn。中国移动", "www.10086.cn"),
        ("满99.9元减10元.点击t.cn/a8Kd", "t.cn"),
        ("https://amazon.com😀", "amazon.com"),
        ("hotdates.theater", "hotdates.theater"),
        ("win at 88888.top", "88888.top"),
        ("confirm at paypal.icu today", "paypal.icu"),
        ("rebook at parcel.top", "parcel.top"),
        ("see irs.gov", "irs.gov"),
        ("Pay at Parcel-Fee.Top", "parcel-fee.top"),
        ("pay at www.快递.中国", "www.xn--66tv58h.xn--fiqs8s"),
        ("pay at amazon.com.😀.ws", "amazon.com.xn--e28h.ws"),
        ("详见www.10086.cn。中国移动。谢谢", "www.10086.cn"),
        ("sign in at mailbox.web.app", "mailbox.web.app"),
        ("claim at irs.gov.refund.live", "irs.gov.refund.live"),
        ("rebook at kwikpost.info today", "kwikpost.info"),
        ("Go to amazon.com.Thanks", "amazon.com"),
        ("Go to amazon.com. Live now", "amazon.com"),
        ("http://203.0.113.9/login", "203.0.113.9"),
        ("203.0.113.9:8080/login", "203.0.113.9"),
        ("http://0xCB007109/login", "203.0.113.9"),
        ("http://[2001:DB8:0::1]/login", "[2001:db8::1]"),
        ("https://amazon.com.%70%61%79.%74%6f%70/r", "amazon.com.pay.top"),
        ("https://amazon.com.%70%61%79.%74%6f%70", "amazon.com.pay.top"),
        ("https://amazon.com.快递.中国/r", "amazon.com.xn--66tv58h.xn--fiqs8s"),
        ("see amazon.com.😀.ws/r", "amazon.com.xn--e28h.ws"),
        ("확인 배송.한국/r", "xn--2h3bo3h.xn--3e0b707e"),
        ("parcel-fee.xn--p1ai/r", "parcel-fee.xn--p1ai"),
        ("parcel-fee.рф/r", "parcel-fee.xn--p1ai"),
    ],
)
def test_the_real_host_is_found(text, host):
    assert [link.host for link in links(text)] == [host]


LABELS = st.sampled_from(
    "amazon com PAY a-b 7x _x %70%61y 快递 中国 😀 배송 bücher раураl ｐａｙ straße xn--e28h ไทย "
    "pa\u00ady pay\u200b e\u0301x".split()
)
HOSTS = st.one_of(
    st.builds(
        lambda labels, ending, dot: dot.join([*labels, ending]),
        st.lists(LABELS, min_size=1, max_size=30),
        st.sampled_from("com top ws 中国 한국 рф xn--p1ai %74%6f%70 COM".split()),
        st.sampled_from(".。．"),
    ),
    st.ip_addresses(v=4).map(str),
    st.ip_addresses(v=4).map(int).map(hex),
    st.ip_addresses(v=6).map("[{}]".format),
)


@given(
    st.sampled_from(["", "See ", "请访问", "Ваш приз:\n("]),
    st.sampled_from(["http://", "https://", "HTTPS://"]),
    st.sampled_from(["", "amazon.com@", "a:b@", "amazon.com／a@", "a@b@"]),
    HOSTS,
    st.sampled_from(["/r", ":8080/r", "./r", "\\r", "?a=1", "/a@amazon.com"]),
    st.sampled_from(["", " now", "。谢谢"]),
)
def test_a_links_host_is_the_standards(before, scheme, user, host, path, after):
    link = scheme + user + host + path
    if ada_url.check_url(link):
        expected = ada_url.URL(link).hostname.rstrip(".")[-253:]
        assert links(before + link + after)[0].host == expected


@pytest.mark.parametrize(
    "text",
    [
        "Running late.App says 10 min",
        "Hi.what?",
        "see you.in town",
        "got home. live football is on",
        "a polka dot top",
        "pay Rs.10.50/-",
        "it costs 4500.top up today",
        "Balance low.Top up today",
        "ok.see.you there",
        "meet at 10.30.pm",
        "version 1.2.3.4",
        "jo@mail.com",
        "@tildepay.com #731904",
        "Оплата 500 руб.Остаток 70",
        "Run setup.py and then deploy.sh",
        "It is in CHANGELOG.md and photos2027.zip",
    ],
)
def test_chat_is_not_mistaken_for_a_link(text):
    assert not links(text)


@pytest.mark.parametrize(
    ("link", "site", "reputation"),
    [
        ("https://us02web.zoom.us/j/1", "zoom.us", Reputation.WELL_KNOWN),
        ("www.bbc.co.uk/news", "bbc.co.uk", Reputation.WELL_KNOWN),
        ("https://www.gov.uk/browse", "www.gov.uk", Reputation.WELL_KNOWN),
        ("http://nas.local/photos", "nas.local", Reputation.WELL_KNOWN),
        ("http://db.prod.internal", "prod.internal", Reputation.WELL_KNOWN),
        ("http://192.168.1.20", "192.168.1.20", Reputation.WELL_KNOWN),
        ("http://printer3:631", "printer3", Reputation.WELL_KNOWN),
        ("https://bit.ly/3Vw8kLd", "bit.ly", Reputation.SHORTENER),
        ("https://sites.google.com/view/a", "google.com", Reputation.OPEN),
        ("https://www.google.com/url?q=https://box-redo7.top", "google.com", Reputation.OPEN),
        ("https://wa.me/1555", "wa.me", Reputation.OPEN),
        ("https://bank-login.web.app", "web.app", Reputation.UNKNOWN),
        ("https://paypal.com.box-redo7.top/a", "box-redo7.top", Reputation.UNKNOWN),
        ("https://a.b.kawasaki.jp/a", "a.b.kawasaki.jp", Reputation.UNKNOWN),
        ("http://192.168.1.20.box-redo7.top/a", "box-redo7.top", Reputation.UNKNOWN),
        ("https://bity/3Vw8kLd", "bity", Reputation.UNKNOWN),
        ("https://раураl.com/a", "xn--l-7sba6dbr.com", Reputation.UNKNOWN),
        ("https://amazo\u0301n.com/a", "xn--amazn-3ta.com", Reputation.UNKNOWN),
        ("https://amazon.com／a", "amazon.com", Reputation.UNKNOWN),
        ("amazon.com/a or аmazon.com/a", "xn--mazon-3ve.com", Reputation.UNKNOWN),
    ],
)
def test_only_a_well_known_site_itself_is_trusted(link, site, reputation):
    found = links(f"Have a look at {link}")[-1]
    assert (found.site, found.reputation) == (site, reputation)


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("Call +44 (0)20 7946 0957 today", ["+44 (0)20 7946 0957"]),
        ("booking number 5550188, or #5550199", ["5550188", "5550199"]),
        ("Text WIN to 87121 or dial *123#", ["87121", "123"]),
        ("see https://5550188@a.example/call/555-0199", ["5550188", "555-0199"]),
        ("Call ０２０ ７９４６ ０９５７", ["020 7946 0957"]),
        ("Code 482913. £12345.67 or Rp 1.250.000 is due on 2027-11-30 10:15", []),
    ],
)
def test_phone_numbers(text, phones):
    assert READER.read([text])[0].phones == phones


@pytest.mark.parametrize(
    ("form", "senders"),
    [
        ("phone", ["+44 7700 900123", "(415) 555-0188", "whatsapp:+14155550188", "٠٥٠١٢٣٤٥٦٧"]),
        ("phone", ["sip:+14155550188@gw.example", "+14155550188/TYPE=PLMN", "Jo <+14155550188>"]),
        ("short_code", ["87121", "872-65", "*123#"]),
        ("name", ["VM-HDFCBK", "O2", "1-800-FLOWERS", "招商银行"]),
        ("email", ["a@mail.example", "4155550188@mms.example", "Bank <a@mail.example>"]),
        ("phone", ["447700900123.0", "4.47701E+11"]),
        (None, ["", "  ", None, "NULL", "N/A", "-"]),
    ],
)
def test_a_senders_form(form, senders):
    assert {found and found.form for found in map(read_sender, senders)} == {form}
