"""Which row decides each message, and what then becomes of its scores and explanation."""

from itertools import compress, count
from typing import Any

from nearbayes.core.sms.corrections import Corrections, Row
from nearbayes.core.sms.corrections.contacts import hosts_of
from nearbayes.core.sms.corrections.host_rows import HostRows
from nearbayes.core.sms.corrections.reading import Message, Reading
from nearbayes.core.sms.corrections.text_rows import TextRows
from nearbayes.core.sms.explanation import spans_of, telling_pieces
from nearbayes.core.sms.features import Scorer, Scores
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.features.any_script_1.sites import Standing

_CERTAIN = 100.0  # a row's log odds are infinite, which JSON can't say
_THRESHOLD_THAT_GIVES = {"spam": 0.0, "ham": 2.0}
Verdict = tuple[str, Row]
"""The kind of row, and the row."""


class CorrectedScorer:
    def __init__(self, scorer: Scorer, corrections: Corrections) -> None:
        self._scorer = scorer
        self._texts = TextRows(corrections.texts, scorer)
        self._hosts = HostRows(corrections.hosts, Reading(scorer).sites)

    def score(self, texts: list[str], threshold: float) -> tuple[Scores, list[str | None]]:
        """The scores, and the kind of row that decided each."""
        reading = Reading(self._scorer)
        scores = reading.read_and_score(texts, threshold)
        kinds: list[str | None] = [None] * len(texts)
        overturned: dict[str, list[int]] = {}
        for number, (kind, row) in self._verdicts(texts, reading).items():
            if row.label not in _THRESHOLD_THAT_GIVES:
                scores.categories[number] = row.label
            elif row.is_spam != (scores.probability[number] >= threshold):
                overturned.setdefault(row.label, []).append(number)
            scores.probability[number], scores.unfamiliar[number] = float(row.is_spam), False
            kinds[number] = kind
        # Where a row names no category, the model gives its likeliest on the row's side.
        for label, numbers in overturned.items():
            again = self._scorer.score([texts[n] for n in numbers], _THRESHOLD_THAT_GIVES[label])
            for number, category in zip(numbers, again.categories, strict=True):
                scores.categories[number] = category
        return scores, kinds

    def explain(self, text: str) -> dict[str, Any]:
        """A corrected answer has one piece: the link or the whole text that its row covers."""
        reading = Reading(self._scorer)
        reading.read([text])
        if not (verdicts := self._verdicts([text], reading)):
            return self._scorer.explain(text)
        (kind, row), span = verdicts[0], (0, len(text))
        if kind == "host":
            host = fold(row.value).lower()
            span = next(
                ((a, b) for a, b in spans_of(text) if host in fold(text[a:b]).lower()), span
            )
        return {"pieces": telling_pieces(text, [span], [_CERTAIN if row.is_spam else -_CERTAIN])}

    def _verdicts(self, texts: list[str], reading: Reading) -> dict[int, Verdict]:
        """By the text's number. Only the few that a row may cover are looked at one by one."""
        suspects = set(compress(count(), map(self._texts.templates.__contains__, reading.keys)))
        spaced = {it.original: self._texts.key_of_spaced_out(it) for it in reading.spaced_out}
        linking = {text for text, it in reading.linking.items() if self._hosts.may_cover(it)}
        if others := linking.union(spaced):
            suspects.update(compress(count(), map(others.__contains__, texts)))
        verdicts: dict[int, Verdict] = {}
        for number in suspects:
            message = reading.message(number, texts[number])
            key = spaced.get(message.original) or reading.keys[number]
            if row := self._texts.with_same_contacts(key, message):
                verdicts[number] = "text", row
            elif verdict := self._by_host_or_spam_template(key, message):
                verdicts[number] = verdict
        return verdicts

    def _by_host_or_spam_template(self, key: int, message: Message) -> Verdict | None:
        spam_row = self._texts.templates.get(key)
        if spam_row and self._texts.was_spam_with(key, hosts_of(message)):
            return "text", spam_row
        if host_row := self._hosts.covering(message):
            return "host", host_row
        # A scam that copies a famous sender's notice must not condemn the true one.
        is_famous = {link.standing for link in message.links} == {Standing.WELL_KNOWN}
        return ("text", spam_row) if spam_row and not is_famous else None
