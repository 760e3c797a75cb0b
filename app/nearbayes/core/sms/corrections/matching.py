"""Which row of a table decides a message."""

from typing import Any

from nearbayes.core.sms.corrections.contact_rows import ContactRows
from nearbayes.core.sms.corrections.rows import Corrections, Row
from nearbayes.core.sms.corrections.text_rows import TextRows
from nearbayes.core.sms.inputs import Message
from nearbayes.core.sms.pieces import Span, spans_of, telling_pieces
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.hosts import as_seen
from nearbayes.core.sms.text.reader import Reader, Reading
from nearbayes.core.sms.text.senders import read_sender
from nearbayes.core.sms.text.sites import Reputation

_CERTAIN = 100.0  # A row's log odds are infinite, which JSON can't say.


class Matcher:
    def __init__(self, corrections: Corrections, reader: Reader) -> None:
        self.reader = reader
        self._texts = TextRows(corrections.of_kind("text"), reader)
        self._contacts = ContactRows(corrections, reader.sites)

    def covering(self, reading: Reading, sender: str | None) -> Row | None:
        """The first row that applies, in the order that docs/corrections.md gives."""
        sender_row = self._contacts.of_sender(sender)
        if sender_row and sender_row.blocks:
            return sender_row
        if blocked := self._contacts.blocked_link_or_phone(reading):
            return blocked
        text_row, spam_template = self._texts.covering(reading)
        if text_row:
            return text_row
        if row := self._contacts.blocked_host(reading) or self._contacts.trusted(reading):
            return row
        # A scam that copies a famous sender's notice must not condemn the true one.
        if spam_template and {link.reputation for link in reading.links} != {Reputation.WELL_KNOWN}:
            return spam_template
        return sender_row

    def explain(self, message: Message) -> dict[str, Any] | None:
        """A corrected answer has one reason: the link, the whole text or the sender."""
        [reading] = self.reader.read([message.text])
        if not (row := self.covering(reading, message.sender)):
            return None
        weight = _CERTAIN if row.blocks else -_CERTAIN
        if row.kind == "sender" and (sender := read_sender(message.sender)):
            return {"pieces": [], "sender": {"form": sender.form, "weight": weight}}
        return {"pieces": telling_pieces(message.text, [_span_of(row, message.text)], [weight])}


def _span_of(row: Row, text: str) -> Span:
    if row.kind in ("host", "link"):
        name = as_seen(row.value.partition("/")[0])
        for start, end in spans_of(text):
            if name in fold(text[start:end]).lower():
                return start, end
    return 0, len(text)
