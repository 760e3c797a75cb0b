"""The rows that hold a message, and which other messages each covers."""

import re

from nearbayes.core.sms.corrections import Row
from nearbayes.core.sms.corrections.contacts import contacts_of, hosts_of
from nearbayes.core.sms.corrections.reading import Message, Reading
from nearbayes.core.sms.features import Scorer

_A_WORD = re.compile(r"[^\W\d_]{2}")
_TWELVE_LETTERS = re.compile(r"(?:[\W\d_]*+[^\W\d_]){12}")
_SIGNS_OF_SPACING = re.compile("[\x02-\x04]")  # the tokens that closing up leaves
_MOST_GROWTH = 30  # characters that longer codes may add to a ham row, or words could hide in them
_ROWS_AT_ONCE = 2000


class TextRows:
    """Indexed as one model reads texts. Of two rows alike, the later holds."""

    def __init__(self, rows: list[Row], scorer: Scorer) -> None:
        self._sites = Reading(scorer).sites
        self.templates: dict[int, Row | None] = {}
        """Every row's key, with the spam row that covers it whatever its contacts."""
        self._by_contacts: dict[tuple[int, str], tuple[Row, str]] = {}
        """By key and contacts, each with its wording."""
        self._displaced: dict[tuple[str, str], Row] = {}
        """By wording and contacts, rows that a later one of their template left only that."""
        self._key_by_wording: dict[str, int] = {}
        self._spam_hosts: set[tuple[int, str]] = set()
        self._disputed: set[int] = set()
        """Keys whose rows may disagree."""
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some, reading = rows[start : start + _ROWS_AT_ONCE], Reading(scorer)
            reading.read([row.value for row in some])
            for number, (row, key) in enumerate(zip(some, reading.keys, strict=True)):
                self._add(row, key, reading.message(number, row.value))

    def _add(self, row: Row, key: int, message: Message) -> None:
        contacts, wording = self._contacts(message), _wording(message)
        spam_row = self.templates.get(key, row)
        if not spam_row or spam_row.label != row.label:
            self._disputed.add(key)
        if earlier := self._by_contacts.get((key, contacts)):
            self._displaced[earlier[1], contacts] = earlier[0]
            self._displaced.pop((wording, contacts), None)
        self._by_contacts[key, contacts] = row, wording
        self._key_by_wording[wording] = key
        # "Look: <link>" says too little to condemn every other link.
        if row.is_spam and _TWELVE_LETTERS.match(message.revised):
            self.templates[key] = row
            self._spam_hosts.update((key, host) for host in hosts_of(message))
        elif earlier or key not in self.templates:
            self.templates[key] = None

    def key_of_spaced_out(self, message: Message) -> int | None:
        """S p a c i n g hides which letters belong to a code, so such a copy is found as it is."""
        return self._key_by_wording.get(_wording(message))

    def with_same_contacts(self, key: int, message: Message) -> Row | None:
        if key not in self.templates:
            return None
        if (spam_row := self.templates[key]) and not message.links and key not in self._disputed:
            return spam_row  # which it would be with any contacts, and they are slow to find
        contacts, wording = self._contacts(message), _wording(message)
        if own := self._displaced.get((wording, contacts)):
            return own
        row, its_wording = self._by_contacts.get((key, contacts), (None, ""))
        fits = row and (row.is_spam or len(wording) <= len(its_wording) + _MOST_GROWTH)
        return row if fits else None

    def was_spam_with(self, key: int, hosts: list[str]) -> bool:
        return any((key, host) in self._spam_hosts for host in hosts)

    def _contacts(self, message: Message) -> str:
        contacts = contacts_of(message, self._sites)
        # A bare number or emoji is no template, and stands only for itself.
        return contacts if _A_WORD.search(message.revised) else contacts + _wording(message)


def _wording(message: Message) -> str:
    wording = message.revised.lower().replace(" ", "")
    return wording if wording.isprintable() else _SIGNS_OF_SPACING.sub("", wording)
