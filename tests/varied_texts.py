"""A few thousand texts that reach every rule of the reader. Never change them."""

import random
import string
import sys
from itertools import product

_WORDS = """the a to you your is at on in me us call now free win won prize claim cash bank account
verify parcel fee refund code sign lunch noon mum later lol ok thanks tomorrow urgent offer stop txt
running held paying congratulations unsubscribe I'll don't can't café naïve STRASSE İstanbul
привет код Σήμερα مرحبا שלום नमस्ते สวัสดี 你好 認証コード 안녕 раураl сlаim ｆｒｅｅ 𝐰𝐢𝐧 ᴘʀɪᴢᴇ
£ $ € ! ? ... , | @ # * & % - _ / ( ) : ; 🎉 ❤️ ﷺ ½ ™""".split()
_ENDINGS = """app au bet biz ca casino cc cfd click club cn co com cyou edu fun gov icu info io link
live ly mobi net online org ph pro ru sbs shop site store top tv uk vip win xyz in me us de lol bond
theater example co.uk ac.nz com.au edu.sg gov.in net.br org.za international""".split()
_ODD = ["\u200b", "\x01", "\x7f", "\x85", "\u0301", "\u00a0", "\n", "\t", "  ", "\u202e"]


def _number(rng):
    return "".join(rng.choices(string.digits, k=rng.randint(1, 13)))


def _link(rng):
    letters = rng.choice(["abcdefghijklmnop", "bcdfghy", "shop-4u-", "a1"])
    labels = ["".join(rng.choices(letters, k=rng.randint(1, 22))) for _ in range(rng.randint(1, 4))]
    host = ".".join([*labels, rng.choice(_ENDINGS)])
    if rng.random() < 0.1:
        host = ".".join(str(rng.randint(0, 255)) for _ in range(rng.randint(3, 5)))
    start = rng.choice(["", "", "www.", "http://", "https://", "https://www.", "jo.e+1@"])
    path = "/" + "x" * rng.randint(0, 40)
    return start + host + rng.choice(["", "", ":8080", path, f"{path}).", "?id=7"])


def _spaced(rng):
    return rng.choice(" .*_-").join("".join(rng.choices(_WORDS[:40], k=rng.randint(1, 3))))


def _text(rng):
    makers = [lambda rng: rng.choice(_WORDS), _number, _link, _spaced, lambda rng: rng.choice(_ODD)]
    weights = rng.choice([(20, 2, 1, 0, 0), (10, 2, 1, 1, 1), (1, 0, 0, 3, 0), (1, 4, 0, 0, 0)])
    parts = [make(rng) for make in rng.choices(makers, weights, k=rng.choice([1, 3, 9, 20, 70]))]
    return rng.choice([" ", " ", " ", "  ", ""]).join(parts)


def varied_texts():
    rng = random.Random(1)
    endings = [*_ENDINGS, *map("".join, product(string.ascii_lowercase, repeat=2))]
    bare_links = [f"see you.{ending} soon" for ending in endings]
    return ["", *bare_links, *(_text(rng) for _ in range(3000))]


def near_links():
    """Every mix of the names, dots and endings by which a link is told from two words."""
    names = "a ab 12 1234 12345 1234567890 abc abcd late Home ab1 abc1 1abcd www top".split()
    names += ["abcdefghij", "abcdefghijk", "a-b", "abcd-ef", "amazon", "bbc.co", "setup", "пример"]
    dots = [".", ". ", " .", " . ", " dot ", "[.]", "&#46;", "。"]
    endings = "com Com top Top in In me live Live uk py zip zz pl рф".split()
    parts = product(["", "http://", "jo@"], names, dots, endings, ["", "/", "/a8Kd", "/r?u=http:"])
    return [f"see {''.join(each)} now" for each in parts]


def every_character():
    codes = [*range(0xD800), *range(0xE000, 0x20100), *range(0x2F800, sys.maxunicode, 97)]
    return [
        "".join(f"a{chr(code)}{chr(code)} " for code in codes[at : at + 500])
        for at in range(0, len(codes), 500)
    ]
