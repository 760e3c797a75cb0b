"""Reading a sender's address. The model looks only at its form."""

import re
from typing import NamedTuple

from nearbayes.core.answers import SenderForm
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.phones import SHORTEST_NUMBER, dialled, digits_of

_NUMBER = re.compile(
    r"""
    (?: (?:tel|sms|rcs|whatsapp): | (?P<sip>sips?:) | ' )?  # a channel, or a spreadsheet's quote
    [ (]* (?P<number> [0-9+*\#][0-9 ()./*\#-]* )
    (?(sip) [;@].* | (?:type=plmn)? )                       # what SIP and MMS put after a number
    """,
    re.VERBOSE,
)
_AFTER_A_DISPLAY_NAME = re.compile(r"[^<]*<([^<>]+)>\s*")  # It is like "Ann <ann@mail.example>".


class Sender(NamedTuple):
    form: SenderForm
    address: str
    """A number as it is dialled, or anything else in lower case."""


def read_sender(sender: str | None) -> Sender | None:
    """A blank sender is one that wasn't given."""
    if sender and (bracketed := _AFTER_A_DISPLAY_NAME.fullmatch(sender)):
        sender = bracketed[1]
    if not sender or not (folded := fold(sender).strip().lower()):
        return None
    if (found := _NUMBER.fullmatch(folded)) and (digits := digits_of(found["number"])):
        is_long = len(digits) >= SHORTEST_NUMBER
        return Sender("phone" if is_long else "short_code", dialled(found["number"]))
    # It is not folded, or a look-alike would pass for a trusted name.
    return Sender("email" if "@" in folded else "name", sender.strip().lower())
