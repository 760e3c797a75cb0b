"""Reading a sender's address. The model looks only at its form."""

import re
from typing import NamedTuple

from nearbayes.core.answers import SenderForm
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.phones import SHORTEST_NUMBER, dialled, digits_of

# A gateway may name a channel, as in `whatsapp:+447700900123`, and a spreadsheet may add a quote.
_NUMBER = re.compile(r"(?:(?:tel|sms|rcs|whatsapp):|')?[ (]*([0-9+*#][0-9 ()./*#-]*)")


class Sender(NamedTuple):
    form: SenderForm
    address: str
    """A number as it is dialled, or anything else in lower case."""


def read_sender(sender: str | None) -> Sender | None:
    """A blank sender is one that wasn't given."""
    if not sender or not (folded := fold(sender).strip().lower()):
        return None
    if (number := _NUMBER.fullmatch(folded)) and (digits := digits_of(number[1])):
        is_long = len(digits) >= SHORTEST_NUMBER
        return Sender("phone" if is_long else "short_code", dialled(number[1]))
    # It is not folded, or a look-alike would pass for a trusted name.
    return Sender("email" if "@" in folded else "name", sender.strip().lower())
