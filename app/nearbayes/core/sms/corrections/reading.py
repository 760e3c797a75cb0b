"""Reading a batch once, for the model and the corrections: twice would halve the throughput."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from nearbayes.core.folder import BUNDLED, read_folder
from nearbayes.core.sms.corrections.templates import template_keys
from nearbayes.core.sms.features import Scorer, Scores
from nearbayes.core.sms.features.any_script_1.draft import Draft
from nearbayes.core.sms.features.any_script_1.links import Link
from nearbayes.core.sms.features.any_script_1.scoring import LanguageTables
from nearbayes.core.sms.features.any_script_1.sites import Sites
from nearbayes.core.sms.features.any_script_1.terms import Terms, TextReader


class Message(NamedTuple):
    original: str
    revised: str
    """Folded, closed up, and with a marker in the place of each link."""
    links: Sequence[Link]


class Reading(TextReader):
    """Stands in for a scorer's reader during one batch, and keeps what that would throw away.

    It leans on the reader's private parts, which are frozen.
    """

    def __init__(self, scorer: Scorer) -> None:
        reader = scorer._reader if isinstance(scorer, LanguageTables) else _bundled_reader()
        self._scorer, self._words, self._links = scorer, reader._words, reader._links
        self._revised: list[str] = []
        self.keys: list[int] = []
        """Of each text's template."""
        self.linking: dict[str, Message] = {}
        """By text, those that have a link or something like one."""
        self.spaced_out: list[Message] = []

    @property
    def sites(self) -> Sites:
        return self._links._sites

    def read(self, texts: list[str]) -> None:
        for _ in self.runs(texts):
            pass

    def read_and_score(self, texts: list[str], threshold: float) -> Scores:
        scorer = self._scorer
        if isinstance(scorer, LanguageTables):
            # A copy, as other threads use the original. `copy` would take as long as a text does.
            scorer = object.__new__(LanguageTables)
            scorer.__dict__ = vars(self._scorer) | {"_reader": self}
        else:
            self.read(texts)
        return scorer.score(texts, threshold)

    def message(self, number: int, text: str) -> Message:
        return self.linking.get(text) or Message(text, self._revised[number], ())

    def _terms(self, texts: list[str], folded: list[str]) -> Terms:
        terms = super()._terms(texts, folded)
        self._revised += folded  # which that revised in place
        self.keys += template_keys(terms.tokens)
        return terms

    def _revise(self, draft: Draft, spaced_out: bool) -> list[Link]:
        links = super()._revise(draft, spaced_out)
        self.linking[draft.original] = message = Message(draft.original, draft.text, links)
        if spaced_out:
            self.spaced_out.append(message)
        return links


@cache
def _bundled_reader() -> TextReader:
    """For models of the older features, whose folders hold no table of sites."""
    return TextReader(read_folder(BUNDLED / "sms")[1])
