"""The rows that hold a host, a link, a phone number or a sender."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from nearbayes.core.sms.corrections.contacts import (
    address_of,
    is_as_typed,
    is_in_doubt,
    other_hosts,
)
from nearbayes.core.sms.corrections.rows import Corrections, Row
from nearbayes.core.sms.text.hosts import as_seen, parents_of
from nearbayes.core.sms.text.links import Link
from nearbayes.core.sms.text.phones import LONGEST_NUMBER, SHORTEST_NUMBER, dialled, is_same_number
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.senders import read_sender
from nearbayes.core.sms.text.sites import Sites

_GROUP_OF_DIGITS = re.compile(r"\+?[0-9]+")
_BETWEEN_NUMBERS = re.compile(r"\. |/| \(")
_PARAMETER_OR_STUCK_WORDS = re.compile(r"[?&#,;!)]|\.[A-Z]")
_MOST_CUTS = 20
_IPV4_ADDRESS = re.compile(r"(?<![0-9.])[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?![0-9])")


class _Numbers:
    """Rows by phone number, which may be written with or without its country code."""

    def __init__(self, rows: list[Row]) -> None:
        self.by_last_digits: dict[str, list[Row]] = {}
        for row in reversed(rows):  # The later of two rows holds.
            self.by_last_digits.setdefault(row.value[-SHORTEST_NUMBER:], []).append(row)

    def find(self, number: str) -> Row | None:
        alike = self.by_last_digits.get(number[-SHORTEST_NUMBER:], ())
        return next((row for row in alike if is_same_number(row.value, number)), None)


class ContactRows:
    """One blocked contact condemns a message. To rescue one, all its contacts must be trusted."""

    def __init__(self, corrections: Corrections, sites: Sites) -> None:
        self._sites = sites
        self._hosts = {row.value: row for row in corrections.of_kind("host")}
        self._links = {row.value: row for row in corrections.of_kind("link")}
        self._phones = _Numbers(corrections.of_kind("phone"))
        self._senders = {row.value: row for row in corrections.of_kind("sender")}
        self._sending_numbers = _Numbers(corrections.of_kind("sender"))

    def of_sender(self, given: str | None) -> Row | None:
        if not (self._senders and (sender := read_sender(given))):
            return None
        if sender.form == "phone":
            return self._sending_numbers.find(sender.address)
        return self._senders.get(sender.address)

    def blocked_link_or_phone(self, reading: Reading) -> Row | None:
        rows: list[Row | None] = []
        if self._links:
            for link in reading.links:
                # A blocked link is the same with parameters added, or with no space after it.
                cuts = islice(_PARAMETER_OR_STUCK_WORDS.finditer(link.path), _MOST_CUTS)
                paths = [link.path, *(link.path[: cut.start()] for cut in cuts)]
                rows += [self._links.get(address_of(link.host, path)) for path in paths]
        if self._phones.by_last_digits:
            for written in reading.phones:
                for part in dict.fromkeys([written, *_BETWEEN_NUMBERS.split(written)]):
                    rows += map(self._phones.find, _numbers_within(part.strip()))
        return _first_blocked(rows)

    def blocked_host(self, reading: Reading) -> Row | None:
        if not self._hosts:
            return None
        hosts = other_hosts(reading, self._sites) + _IPV4_ADDRESS.findall(reading.words)
        for link in reading.links:
            if not self._trusted_link(link, reading):
                hosts += (link.host, as_seen(link.host))  # Look-alike letters don't hide it.
        return _first_blocked(map(self._nearest, hosts))

    def trusted(self, reading: Reading) -> Row | None:
        rows = [
            self._trusted_link(link, reading) or self._nearest(link.host) for link in reading.links
        ]
        if not all(rows) or not (rows or self._phones.by_last_digits):
            return None
        # A trusted link vouches for whatever its own path holds.
        links = [link for link in reading.links if not self._trusted_link(link, reading)]
        rest = Reading(reading.original, reading.words, links)
        rows += [self._phones.find(dialled(written)) for written in rest.phones]
        if not rows or is_in_doubt(rest, self._sites):
            return None
        others = [self._nearest(host) for host in other_hosts(rest, self._sites)]
        return rows[0] if all(row and not row.blocks for row in rows + others) else None

    def _trusted_link(self, link: Link, reading: Reading) -> Row | None:
        row = self._links.get(address_of(link.host, link.path)) if self._links else None
        is_trusted = row and not row.blocks and not link.user
        return row if is_trusted and is_as_typed(link, reading) else None

    def _nearest(self, host: str) -> Row | None:
        """The host's own row, or else its nearest parent's."""
        names = parents_of(host)
        for count, name in enumerate(names, start=1):
            if row := self._hosts.get(name):
                # Trusting a company doesn't trust the strangers' pages that it hosts.
                is_a_strangers = not row.blocks and any(map(self._sites.is_shared, names[:count]))
                return None if is_a_strangers else row
        return None


def _first_blocked(rows: Iterable[Row | None]) -> Row | None:
    for row in rows:
        if row and row.blocks:
            return row
    return None


def _numbers_within(written: str) -> Iterator[str]:
    """Each run of its groups of digits, since "call 020 7946 0957 24 hours" reads as one number."""
    yield dialled(written)
    groups = _GROUP_OF_DIGITS.findall(written.replace("(0)", ""))
    for first in range(1 if written.startswith("+") else len(groups)):
        number = ""
        for group in groups[first : first + LONGEST_NUMBER]:
            number += group
            if len(number) >= SHORTEST_NUMBER:
                yield dialled(number)
