"""Where a message sends its reader: the part that a forger changes in a copy of a true one."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from nearbayes.core.sms.corrections.reading import Message
from nearbayes.core.sms.features.any_script_1.draft import Draft
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.features.any_script_1.links import MARKER
from nearbayes.core.sms.features.any_script_1.sites import Sites, Standing

_UNKNOWN_HOST = "?"  # no row can name it
_DOTTED_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.[\w-]++)+")
_INNER_DOT = re.compile(r"\.[^\W\d]")
_NUMBER = re.compile(r"\d(?:[ ()./*_-]{0,3}\d){2,}")
_NOT_A_DIGIT = re.compile(r"\D")
_SHORTEST_PHONE_NUMBER = 7
_DAY, _YEAR = r"[0-3]?\d", r"20\d\d"
_DATE_OR_AMOUNT = re.compile(
    rf"(?:{_DAY}([./-]){_DAY}\1(?:20)?\d\d|{_YEAR}([./-]){_DAY}\2{_DAY})(?:\D+\d\d?(?:\.\d\d)?)?"
    r"|[1-9]\d{0,6}\.\d\d"
)
_CURRENCY = re.compile(r"(?:[$£€¥₹₦₱]|\b(?:rs|rp|inr|usd|eur|gbp))[. ]*$")
_DIALLED = re.compile(r"\b(?:call|dial|ring|phone|tel|text|txt|sms|whatsapp|to|on)[ :.+]*$|\*$")
_REFERENCE = re.compile(
    r"(?:\b(?:code|otp|pin|order|ref|reference|booking|ticket|invoice|tracking|parcel|id)"
    r"(?: +(?:number|no|is))*[ :.]*|#)[a-z-]{0,4}$"
)


def hosts_of(message: Message) -> list[str]:
    """Each link's host as it was typed, since folding gives a look-alike the true one's name."""
    hosts = [link.host for link in message.links]
    text = message.original
    if text.isascii():
        return hosts
    folded = fold(text).lower()
    origins = Draft(text, folded, traced=True).origins
    typed = []
    for host in dict.fromkeys(hosts):
        # With the slash after it, which has look-alikes too.
        places = [each.span() for each in re.finditer(f"{re.escape(host)}/?", folded)]
        typed += [text[origins[a] : origins[b - 1] + 1].lower().rstrip("/") for a, b in places]
        if len(places) < hosts.count(host):  # spaced out, or with a broken dot
            typed.append(_UNKNOWN_HOST)
    return typed


def other_hosts(message: Message, sites: Sites) -> Iterator[str]:
    """Whatever else could be a host: in a link's path, in an address, or too like two words."""
    paths = [unquote(link.path) for link in message.links]
    if any("//" in path for path in paths):
        yield _UNKNOWN_HOST
    rest = " ".join([message.revised.replace(f"{MARKER} .", "link."), *paths]).lower()
    if _INNER_DOT.search(rest):
        for name in _DOTTED_NAME.findall(rest):
            if not sites.endings.isdisjoint(name.split(".")[1:]):
                yield name if name in message.original.lower() else _UNKNOWN_HOST


def _phone_numbers(text: str) -> Iterator[str]:
    """In doubt a number is one, so that a row covers too little rather than too much."""
    for number in _NUMBER.finditer(text):
        digits = _NOT_A_DIGIT.sub("", number[0])
        before = text[max(number.start() - 30, 0) : number.start()]
        if len(digits) < _SHORTEST_PHONE_NUMBER:
            if number[0] == digits and _DIALLED.search(before):
                yield digits
        elif _REFERENCE.search(before) or text.startswith(" is your ", number.end()):
            yield f"{len(digits)} digits"
        elif not (_DATE_OR_AMOUNT.fullmatch(number[0]) or _CURRENCY.search(before)):
            yield digits


def contacts_of(message: Message, sites: Sites) -> str:
    """Equal for two messages that name the same hosts, addresses and phone numbers."""
    text = " ".join(message.revised.lower().split())
    found = {*_phone_numbers(text), *other_hosts(message, sites)}
    if "@" in text:
        found.update(word.strip(".,") for word in text.split() if "@" in word)
    if message.links:
        found.update(hosts_of(message))
    for link in message.links:
        # Where anyone can publish, the path says whose page it is.
        standing = sites.standing(link.host.removeprefix("www."), link.site)
        if standing in (Standing.OPEN, Standing.SHORTENER):
            found.add(link.path.rstrip(".,!)"))
    if _UNKNOWN_HOST in found:
        found.add(message.original)
    return "\n".join(sorted(found))
