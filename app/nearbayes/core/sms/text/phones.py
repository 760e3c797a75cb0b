"""Telling phone numbers from the codes, amounts and dates that a text holds."""

import re
from collections.abc import Iterator

SHORTEST_NUMBER, LONGEST_NUMBER = 7, 17
"""In digits, with any prefix. Shorter numbers are short codes."""
_USUAL_SHORT_CODE = 5
_NUMBER = re.compile(r"\+?[0-9](?:[ ()./*_·•-]{0,3}[0-9]){2,}")
_NOT_A_DIGIT = re.compile(r"[^0-9]")
_DAY, _YEAR = "[0-3]?[0-9]", "20[0-9]{2}"
_DATE_OR_PRICE = re.compile(
    rf"(?:{_DAY}([./-]){_DAY}\1(?:20)?\d\d|{_YEAR}([./-]){_DAY}\2{_DAY})(?:\D+\d\d?(?:\.\d\d)?)?"
    r"|[1-9]\d{0,6}\.\d\d"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
# These patterns look at the characters just before a number.
_LOOK_BACK = 40
_CURRENCY = re.compile(r"(?:[$£€¥₹₦₱]|\b(?:rs|rp|inr|usd|eur|gbp))[. ]*$", re.ASCII)
_VERB = (
    r"\b(?:(?:call|dial|ring|contact|text|send|reply)(?:ing)?|phone|tel|txt|sms|stop"
    r"|ligue|llam[ae]|envi[ae]|appelez|envoyez)\b"
)
_DIAL = re.compile(
    rf"{_VERB}(?: us| me| now| free|.* (?:to|on|at|para|al|au|le))?[ :.#(-]*$", re.ASCII
)
# These say less, so they count only before a number as long as the usual short code.
_MAYBE_DIAL = re.compile(
    rf"(?:\b(?:to|or|para|al|au|an|naar|ke|na)|{_VERB} (?!code|pin|otp)[a-z]+) $", re.ASCII
)


def phone_numbers(folded: str) -> Iterator[str]:
    """Each as it is written. In doubt a number is one, so that no correction covers a forgery."""
    text = " ".join(folded.lower().split())
    for number in _NUMBER.finditer(text):
        written = number[0]
        before = text[max(number.start() - _LOOK_BACK, 0) : number.start()]
        if len(digits_of(written)) < SHORTEST_NUMBER:
            if text.startswith("#", number.end()) or _is_short_code(written, before):
                yield written
        elif not _is_something_else(written, before):
            yield written


def digits_of(written: str) -> str:
    return _NOT_A_DIGIT.sub("", written)


def dialled(written: str) -> str:
    """The digits that tell one number from another, after a + if a country code leads them."""
    digits = digits_of(written.replace("(0)", ""))
    if len(digits) < SHORTEST_NUMBER:
        return digits
    has_country_code = written.startswith(("+", "00"))
    return f"{'+' if has_country_code else ''}{digits.lstrip('0')}"


def is_same_number(first: str, second: str) -> bool:
    """Whether two dialled numbers are equal, but for a country code that one leaves out."""
    short, long = sorted((first, second), key=lambda each: (each.startswith("+"), len(each)))
    if len(short) < SHORTEST_NUMBER:
        return short == long
    if short.startswith("+"):  # People often keep the 0 after a country code.
        return long in (short, *(f"{short[:end]}0{short[end:]}" for end in (2, 3, 4)))
    if long == f"+7{short.removeprefix('8')}":  # Russia dials 8 where most countries dial 0.
        return True
    return long.endswith(short) and len(long.lstrip("+")) - len(short) <= 3


def _is_short_code(written: str, before: str) -> bool:
    if written.isdigit() and len(written) >= _USUAL_SHORT_CODE and _MAYBE_DIAL.search(before):
        return not _CURRENCY.search(before)
    return "/" not in written and bool(_DIAL.search(before))


def _is_something_else(written: str, before: str) -> bool:
    """Whether seven digits or more are plainly a date, an amount or a long reference."""
    if _DIAL.search(before):
        return False
    if _DATE_OR_PRICE.fullmatch(written) or (written.isdigit() and len(written) > LONGEST_NUMBER):
        return True
    return bool(_THOUSANDS.fullmatch(written) and _CURRENCY.search(before))
