"""Reading a sender's address. The model looks only at its form."""

import re
from typing import NamedTuple

from nearbayes.core.answers import SenderForm
from nearbayes.core.cells import BLANKS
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
# pandas writes a column with gaps as 447700900123.0, and Excel writes 4.47701E+11.
_WRITTEN_AS_A_FLOAT = re.compile(r"[0-9]{1,17}\.0|[1-9](?:[.,][0-9]{1,16})?e\+[01][0-9]")
_AFTER_A_DISPLAY_NAME = re.compile(r"[^<]*<([^<>]+)>\s*")  # It is like "Ann <ann@mail.example>".


class Sender(NamedTuple):
    form: SenderForm
    address: str
    """A number as it is dialled, or anything else in lower case."""


def read_sender(sender: str | None) -> Sender | None:
    """A blank such as NULL is no sender. Read as a name, it would speak for its message."""
    if sender and (bracketed := _AFTER_A_DISPLAY_NAME.fullmatch(sender)):
        sender = bracketed[1]
    if not sender or (folded := fold(sender).strip().lower()) in BLANKS:
        return None
    if _WRITTEN_AS_A_FLOAT.fullmatch(folded):
        folded = str(round(float(folded.replace(",", "."))))
    if (found := _NUMBER.fullmatch(folded)) and (digits := digits_of(found["number"])):
        is_long = len(digits) >= SHORTEST_NUMBER
        return Sender("phone" if is_long else "short_code", dialled(found["number"]))
    # It is not folded, or a look-alike would pass for a trusted name.
    return Sender("email" if "@" in folded else "name", sender.strip().lower())
