"""Which row, if any, decides each message of a batch."""

import re
from collections.abc import Iterator
from itertools import compress, count
from typing import Literal, NamedTuple

from nearbayes.core.sms.corrections import Corrections
from nearbayes.core.sms.corrections.contacts import contacts_of, hosts_of, other_hosts
from nearbayes.core.sms.corrections.reading import Message, Reading
from nearbayes.core.sms.features import Scorer, Scores
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.inputs import SMS

_A_WORD = re.compile(r"[^\W\d_]{2}")
_TELLING_WORDS = re.compile(r"(?:[\W\d_]*+[^\W\d_]){12}")
_MOST_GROWTH = 30  # characters that longer codes may add to a ham row, or words could hide in them
_ROWS_AT_ONCE = 2000


class Verdict(NamedTuple):
    kind: Literal["text", "host"]
    label: str
    host: str = ""

    @property
    def is_spam(self) -> bool:
        return self.label in SMS.positive_meanings


_TEXT_VERDICTS = {label: Verdict("text", label) for label in SMS.meanings}


class Matcher:
    """A table's rows, indexed as one model reads texts. Of two rows alike, the later holds."""

    def __init__(self, corrections: Corrections, scorer: Scorer) -> None:
        self._scorer, self._sites = scorer, Reading(scorer).sites
        self._hosts = {host: label for label, host in corrections.hosts}
        self._folded_hosts = {fold(host).lower() for host in self._hosts}
        self._templates: dict[int, Verdict | None] = {}
        """Every row's key, with the spam row that covers it whatever its contacts."""
        self._texts: dict[tuple[int, str], tuple[Verdict, int]] = {}
        """By key and contacts, each with the size of its text."""
        self._spam_hosts: set[tuple[int, str]] = set()
        for start in range(0, len(corrections.texts), _ROWS_AT_ONCE):
            rows, reading = corrections.texts[start : start + _ROWS_AT_ONCE], Reading(scorer)
            reading.read([row.value for row in rows])
            for number, (row, key) in enumerate(zip(rows, reading.keys, strict=True)):
                self._add(key, reading.message(number, row.value), _TEXT_VERDICTS[row.label])

    def _add(self, key: int, message: Message, verdict: Verdict) -> None:
        identity = (key, self._contacts(message))
        _, longest = self._texts.get(identity, (None, 0))
        self._texts[identity] = verdict, max(longest, _size(message))
        earlier = self._templates.setdefault(key, None)
        # "Look: <link>" says too little to condemn every other link.
        if verdict.is_spam and _TELLING_WORDS.match(message.revised):
            self._templates[key] = verdict
            self._spam_hosts.update((key, host) for host in hosts_of(message))
        elif earlier and longest:  # this row takes an earlier one back
            self._templates[key] = None

    def score(self, texts: list[str], threshold: float) -> tuple[Scores, dict[int, Verdict]]:
        """The model's own scores, and the rows' verdicts by their text's number."""
        reading = Reading(self._scorer)
        scores = reading.read_and_score(texts, threshold)
        suspects = set(compress(count(), map(self._templates.__contains__, reading.keys)))
        if self._hosts and (
            linking := {
                text
                for text, links in reading.links.items()
                for link in links
                if not self._folded_hosts.isdisjoint(_with_parents(link.host))
            }
        ):
            suspects.update(compress(count(), map(linking.__contains__, texts)))
        return scores, {
            number: verdict
            for number in suspects
            if (
                verdict := self._decide(
                    reading.keys[number], reading.message(number, texts[number])
                )
            )
        }

    def _decide(self, key: int, message: Message) -> Verdict | None:
        if key in self._templates and (row := self._texts.get((key, self._contacts(message)))):
            verdict, size = row
            if verdict.is_spam or _size(message) <= size + _MOST_GROWTH:
                return verdict
        as_spam = self._templates.get(key)
        if not (message.links and self._hosts):
            return as_spam
        hosts = hosts_of(message)
        by_host = self._decide_by_host(message, hosts)
        # A scam that copies a true notice must not condemn it, unless it used that very host.
        if as_spam and any((key, host) in self._spam_hosts for host in hosts):
            return as_spam
        return by_host or as_spam

    def _decide_by_host(self, message: Message, hosts: list[str]) -> Verdict | None:
        verdicts = list(map(self._host_row, hosts))
        disguised = [self._host_row(link.host) for link in message.links if link.host not in hosts]
        for verdict in verdicts + disguised:
            if verdict and verdict.is_spam:
                return verdict
        verdicts += map(self._host_row, other_hosts(message, self._sites))
        return verdicts[0] if all(each and not each.is_spam for each in verdicts) else None

    def _host_row(self, host: str) -> Verdict | None:
        for name in _with_parents(host):
            if label := self._hosts.get(name):
                return Verdict("host", label, name)
        return None

    def _contacts(self, message: Message) -> str:
        contacts = contacts_of(message, self._sites)
        if _A_WORD.search(message.revised):
            return contacts
        return contacts + "".join(message.revised.lower().split())  # no words, so no template


def _size(message: Message) -> int:
    return len(message.revised) - message.revised.count(" ")


def _with_parents(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]
