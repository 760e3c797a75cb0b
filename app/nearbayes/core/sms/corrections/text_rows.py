"""The rows that hold a message, and which other messages each covers."""

from nearbayes.core.sms.corrections.contacts import contacts_of
from nearbayes.core.sms.corrections.rows import Row
from nearbayes.core.sms.corrections.templates import (
    letters_in,
    says_enough,
    template_of,
    wording_of,
)
from nearbayes.core.sms.text.reader import Reader, Reading

_LEAST_LETTERS_TO_CONDEMN = 12  # "Look here: <link>" says too little to condemn every other link.
_MOST_NEW_LETTERS = 10  # If a copy's codes could add more, words could hide in them.


class TextRows:
    """Of two rows that are alike, the later holds."""

    def __init__(self, rows: list[Row], reader: Reader) -> None:
        self._sites = reader.sites
        self._templates: set[str] = set()
        self._by_wording: dict[tuple[str, str], Row] = {}
        self._by_template: dict[tuple[str, str], tuple[Row, int]] = {}
        """Both are keyed with the contacts too. Here each row comes with its count of letters."""
        self._spam: dict[str, Row] = {}
        """The templates that are spam whatever their contacts."""
        self._spam_hosts: set[tuple[str, str]] = set()
        for row, reading in zip(rows, reader.read_lazily(row.value for row in rows), strict=True):
            self._add(row, reading)

    def _add(self, row: Row, reading: Reading) -> None:
        template, wording = template_of(reading), wording_of(reading)
        contacts = contacts_of(reading, self._sites)
        self._templates.add(template)
        self._by_wording[wording, contacts] = row
        if not says_enough(template):
            return
        if (template, contacts) in self._by_template:
            self._spam.pop(template, None)
        self._by_template[template, contacts] = row, letters_in(wording)
        if row.blocks and letters_in(template) >= _LEAST_LETTERS_TO_CONDEMN:
            self._spam[template] = row
            self._spam_hosts.update((template, link.host) for link in reading.links)

    def covering(self, reading: Reading) -> tuple[Row | None, Row | None]:
        """The row that is sure to cover it; and a spam row of which it has only the template."""
        if not self._templates:
            return None, None
        template = template_of(reading)
        # S p a c i n g hides which letters belong to a code, so such a copy is found as it is.
        if template not in self._templates and not reading.was_spaced_out:
            return None, None
        wording, contacts = wording_of(reading), contacts_of(reading, self._sites)
        if row := self._by_wording.get((wording, contacts)):
            return row, None
        row, letters = self._by_template.get((template, contacts), (None, 0))
        if row and (row.blocks or letters_in(wording) <= letters + _MOST_NEW_LETTERS):
            return row, None
        spam_row = self._spam.get(template)
        if any((template, link.host) in self._spam_hosts for link in reading.links):
            return spam_row, None
        return None, spam_row
