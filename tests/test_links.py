"""Links, read as a browser or a reader would read them."""

import pytest

from nearbayes.core.folder import read_folder
from nearbayes.core.sms.features.any_script_1.sites import Standing
from nearbayes.core.sms.features.any_script_1.terms import TextReader
from support import ROOT

READER = TextReader(read_folder(ROOT / "models/sms")[1])


def links(text):
    return READER.revise(text)[1]


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("Pay at https://www.amazon.com@box-redo7.top/a now", "box-redo7.top"),
        ("https://www.amazon.com∕orders@box-redo7.top/a", "box-redo7.top"),
        ("https://box-redo7.top\\@www.amazon.com/a", "box-redo7.top"),
        ("HTTP://BOX-REDO7.TOP", "box-redo7.top"),
        ("hxxps://box-redo7[.]top/a", "box-redo7.top"),
        ("see box-redo7 dot top today", "box-redo7.top"),
        ("see box-redo7(dot)top", "box-redo7.top"),
        ("see box-redo7 . top/a", "box-redo7.top"),
        ("see www . box-redo7 . top", "www.box-redo7.top"),
        ("https://box-redo7&#46;top/a", "box-redo7.top"),
        ("https://box-redo7%2Etop/a", "box-redo7.top"),
        ("box-redo7。top/a", "box-redo7.top"),
        ("b o x - r e d o 7 . t o p / a", "box-redo7.top"),
        ("请访问box-redo7.top领取", "box-redo7.top"),
        ("hotdates.theater", "hotdates.theater"),
        ("Go to amazon.com.Thanks", "amazon.com"),
        ("Go to amazon.com. Live now", "amazon.com"),
        ("http://203.0.113.9/login", "203.0.113.9"),
        ("203.0.113.9:8080/login", "203.0.113.9"),
    ],
)
def test_the_real_host_is_found(text, host):
    assert [link.host for link in links(text)] == [host]


@pytest.mark.parametrize(
    "text",
    [
        "Running late.App says 10 min",
        "Hi.what?",
        "see you.in town",
        "got home. live football is on",
        "a polka dot top",
        "pay Rs.10.50/-",
        "version 1.2.3.4",
        "jo@mail.com",
        "@tildepay.com #731904",
        "Оплата 500 руб.Остаток 70",
    ],
)
def test_chat_is_not_mistaken_for_a_link(text):
    assert links(text) == []


@pytest.mark.parametrize(
    ("link", "site", "standing"),
    [
        ("https://us02web.zoom.us/j/1", "zoom.us", Standing.WELL_KNOWN),
        ("www.bbc.co.uk/news", "bbc.co.uk", Standing.WELL_KNOWN),
        ("https://www.gov.uk/browse", "www.gov.uk", Standing.WELL_KNOWN),
        ("https://bit.ly/3Vw8kLd", "bit.ly", Standing.SHORTENER),
        ("https://sites.google.com/view/a", "google.com", Standing.OPEN),
        ("https://www.google.com/url?q=https://box-redo7.top", "google.com", Standing.OPEN),
        ("https://wa.me/1555", "wa.me", Standing.OPEN),
        ("https://bank-login.web.app", "web.app", Standing.UNKNOWN),
        ("https://paypal.com.box-redo7.top/a", "box-redo7.top", Standing.UNKNOWN),
        ("https://a.b.kawasaki.jp/a", "a.b.kawasaki.jp", Standing.UNKNOWN),
        ("https://раураl.com/a", "paypal.com", Standing.UNKNOWN),
        ("https://amazo\u0301n.com/a", "amazon.com", Standing.UNKNOWN),
        ("https://amazon.com／a@box-redo7.top", "amazon.com", Standing.UNKNOWN),
        ("https://的amazon.com/a", "的amazon.com", Standing.UNKNOWN),
        ("amazon.com/a or аmazon.com/a", "amazon.com", Standing.UNKNOWN),
    ],
)
def test_only_a_well_known_site_itself_is_trusted(link, site, standing):
    found = links(f"Have a look at {link}")[-1]
    assert (found.site, found.standing) == (site, standing)
