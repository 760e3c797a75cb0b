"""The one reader of texts, for scoring, explanations, corrections and training."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import unquote_plus

import msgspec
import numpy as np

from nearbayes.core.folder import ARRAYS, BUNDLED
from nearbayes.core.sms.text import spacing
from nearbayes.core.sms.text.broken_dots import DotMender
from nearbayes.core.sms.text.draft import Draft, Edit, origins_of
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.glance import BROKEN_DOT, SPACED_OUT, glance_at
from nearbayes.core.sms.text.links import Link, LinkFinder
from nearbayes.core.sms.text.phones import phone_numbers
from nearbayes.core.sms.text.sites import Sites, lines_of
from nearbayes.core.sms.text.spotting import Spotter

_TEXTS_AT_ONCE = 1000


class Reading(msgspec.Struct, gc=False):
    """What one text holds."""

    original: str
    words: str
    """The text folded and closed up, with a marker in the place of each link."""
    links: Sequence[Link] = ()
    was_spaced_out: bool = False
    edits: Sequence[list[Edit]] = ()
    """What turned the folded text into `words`."""

    @property
    def origins(self) -> list[int]:
        """For each character of `words`, its place in the original."""
        return origins_of(self.original, self.edits)

    @property
    def phones(self) -> list[str]:
        """Its phone numbers, with those inside its links. Only corrections pay for finding them."""
        parts = [self.words, *(f"{link.user}|{unquote_plus(link.path)}" for link in self.links)]
        return list(phone_numbers("|".join(parts)))


class Reader:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        """The arrays are a model's, which hold what it knows of sites and of everyday words."""
        self.sites = Sites(arrays)
        self._everyday_words = lines_of(arrays, "everyday_words")
        self._dots = DotMender(self.sites.endings, self._everyday_words)
        spotter = Spotter(self.sites, self._everyday_words, lines_of(arrays, "chat_words"))
        self._links = LinkFinder(self.sites, spotter)

    @classmethod
    def bundled(cls) -> "Reader":
        """The bundled model's reader, for where no other model has one."""
        with np.load(BUNDLED / "sms" / ARRAYS) as arrays:
            return cls(arrays)

    def read(self, texts: Iterable[str]) -> list[Reading]:
        return list(self.read_lazily(texts))

    def read_lazily(self, texts: Iterable[str]) -> Iterator[Reading]:
        """It holds only a few readings at a time, however many texts there are."""
        remaining = iter(texts)
        while some := list(islice(remaining, _TEXTS_AT_ONCE)):
            yield from self._read_together(some)

    def _read_together(self, originals: list[str]) -> list[Reading]:
        folded = list(map(fold, originals))
        readings = list(map(Reading, originals, folded))
        for number, signs in glance_at(folded, self.sites.endings).items():
            readings[number] = self._read_closely(Draft(originals[number], folded[number]), signs)
        return readings

    def _read_closely(self, draft: Draft, signs: set[str]) -> Reading:
        is_spaced_out = SPACED_OUT in signs
        if is_spaced_out:
            spacing.close_up(draft)
        if is_spaced_out or BROKEN_DOT in signs:
            self._dots.mend(draft)
        links = self._links.take(draft, is_spaced_out)
        if is_spaced_out:
            spacing.part_words(draft, self._everyday_words)
        return Reading(draft.original, draft.text, links, is_spaced_out, draft.history)
