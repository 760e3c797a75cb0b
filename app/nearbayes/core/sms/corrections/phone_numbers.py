"""Telling phone numbers from the codes, amounts and dates that vary within a template."""

import re
from collections.abc import Iterator

_NUMBER = re.compile(r"\d(?:[ ()./*_-]{0,3}\d){2,}")
_NOT_A_DIGIT = re.compile(r"\D")
_USUAL_SHORT_CODE, _SHORTEST_NUMBER, _LONGEST_CODE = 5, 7, 8  # in digits
_DAY, _YEAR = r"[0-3]?\d", r"20\d\d"
_DATE_OR_AMOUNT = re.compile(
    rf"(?:{_DAY}([./-]){_DAY}\1(?:20)?\d\d|{_YEAR}([./-]){_DAY}\2{_DAY})(?:\D+\d\d?(?:\.\d\d)?)?"
    r"|[1-9]\d{0,6}\.\d\d"
)
# What may stand just before a number.
_LOOK_BACK = 40
_CURRENCY = re.compile(r"(?:[$£€¥₹₦₱]|\b(?:rs|rp|inr|usd|eur|gbp))[. ]*$")
_DIAL = re.compile(
    r"\b(?:call|dial|ring|phone|tel|contact|text|txt|sms|send|reply|stop|ligue|llam[ae]|envi[ae]"
    r"|appelez|envoyez)\b(?:.* (?:to|on|at|para|al|au|le))?[ :.+]*$"
)
_TO = re.compile(r"\b(?:to|para|al|au|an|naar|ke|na) $")
_REFERENCE = re.compile(
    r"(?:\b(?:code|codigo|otp|pin|order|ref|reference|booking|ticket|invoice|tracking|parcel"
    r"|package|transaction|id)(?: +(?:number|no|is|es?))*[ :.]*|#)[a-z-]{0,4}$"
)


def phone_numbers(text: str) -> Iterator[str]:
    """Of a folded text in lower case. In doubt, a number is one: a row must not cover too much."""
    for number in _NUMBER.finditer(text):
        digits = _NOT_A_DIGIT.sub("", number[0])
        before = text[max(number.start() - _LOOK_BACK, 0) : number.start()]
        if len(digits) < _SHORTEST_NUMBER:
            if text.startswith("#", number.end()) or _is_short_code(number[0], before):
                yield digits
        elif _REFERENCE.search(before) or text.startswith(" is your ", number.end()):
            if len(digits) > _LONGEST_CODE:
                yield f"{len(digits)} digits"  # a sender's references are all of one length
        elif not _DATE_OR_AMOUNT.fullmatch(number[0]):
            is_amount = len(digits) <= _LONGEST_CODE and _CURRENCY.search(before)
            if not is_amount:
                yield digits


def _is_short_code(number: str, before: str) -> bool:
    if number.isdigit() and len(number) >= _USUAL_SHORT_CODE and _TO.search(before):
        return True
    return "/" not in number and bool(_DIAL.search(before))
