"""What is known of a message besides its words: its worst link, its length and its sender."""

import re
from collections.abc import Callable, Sequence
from typing import get_args

from nearbayes.core.answers import SenderForm
from nearbayes.core.sms.scoring.site_names import GRADES
from nearbayes.core.sms.text.links import Link
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.senders import read_sender
from nearbayes.core.sms.text.sites import Reputation

LINK_RISKS = Reputation.UNKNOWN + GRADES
"""A link's risk is its reputation, to which an unknown site adds the grade of its name."""
LONG_TEXT = 100
"""Beyond this many bytes, length says nothing more."""
SENDER_FORMS: tuple[SenderForm | None, ...] = (None, *get_args(SenderForm))
_LONG_NUMBER = re.compile(r"[0-9][0-9 -]{3}[0-9]")
Grader = Callable[[str], int]


def link_risk(links: Sequence[Link], grade: Grader | None) -> int:
    """The risk of the worst of these links. A model may have no grader of names."""
    worst: int = Reputation.NO_LINK
    for link in links:
        risk: int = link.reputation
        if grade and risk == Reputation.UNKNOWN:
            # Only a forger disguises a link, or puts a famous name before an @ in it.
            is_forged = link.is_repaired or (link.scheme and link.user)
            risk += GRADES - 1 if is_forged else grade(link.host)
        worst = max(worst, risk)
    return worst


def length_of(reading: Reading) -> int:
    """It is in bytes of the folded text, so that Chinese counts for as much as it says.

    Being short is a sign of chat only if there is nothing to tap or to call.
    """
    words = reading.words
    if reading.links or len(words) >= LONG_TEXT or _LONG_NUMBER.search(words):
        return LONG_TEXT
    return min(len(words.encode()), LONG_TEXT)


def form_number(sender: str | None) -> int:
    """The place of the sender's form in SENDER_FORMS."""
    known = read_sender(sender)
    return SENDER_FORMS.index(known.form) if known else 0
