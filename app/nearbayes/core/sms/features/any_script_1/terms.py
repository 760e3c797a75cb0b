"""From texts to the keys of their terms: one way for training, scoring and explaining."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.features.any_script_1 import spacing
from nearbayes.core.sms.features.any_script_1.draft import Draft
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.features.any_script_1.hashing import (
    BETWEEN,
    Keys,
    Places,
    Tokens,
    join,
    tokens_of,
)
from nearbayes.core.sms.features.any_script_1.links import Link, LinkReader
from nearbayes.core.sms.features.any_script_1.sites import Sites, Standing, lines_of

_CHARACTERS_AT_ONCE = 24_000  # so that the arrays stay in the CPU's cache
_CONSONANTS = re.compile(r"[^aeiouy-]{4}")


def shape_of(link: Link) -> list[str]:
    name, _, suffix = link.site.partition(".")
    www = link.host.startswith("www.")
    terms = [
        f"standing {link.standing.value}",
        f"suffix {'ip' if suffix.isdigit() else suffix}",
        f"scheme {link.scheme} {www}",
        f"path length {min(len(link.path.rstrip('.,)')).bit_length(), 5)}",
    ]
    if link.standing == Standing.UNKNOWN:
        terms.append(f"name length {min(len(name) // 3, 6)}")
        if subdomains := link.host.count(".") - link.site.count(".") - www:
            terms.append(f"subdomains {min(subdomains, 2)}")
        if hyphens := link.host.count("-"):
            terms.append(f"hyphens {min(hyphens, 2)}")
        if any(map(str.isdigit, link.host)):
            terms.append("digits")
        if _CONSONANTS.search(name):
            terms.append("unpronounceable")
    return terms


def _key(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=8).digest()


_shape_key = lru_cache(4096)(_key)


def link_keys(link: Link) -> list[bytes]:
    return [_key(f"site {link.site}"), *map(_shape_key, shape_of(link))]


class Terms(NamedTuple):
    """Of a run of texts."""

    tokens: Tokens
    keys: Keys
    """The tokens', then the pairs', then the links'."""
    owners: Places
    standings: Places
    """For each text, of its worst link."""


def terms_of(texts: list[str], links: dict[int, list[Link]]) -> Terms:
    """`texts` have been through a TextReader, and `links` are by their text's number."""
    tokens = tokens_of(texts)
    keys, owners = [tokens.keys, tokens.pairs], [tokens.owners, tokens.owners]
    standings = np.zeros(len(texts), np.intp)
    if links:
        digests: list[bytes] = []
        holders: list[int] = []
        for number, found in links.items():
            for link in found:
                digests += link_keys(link)
            holders += [number] * (len(digests) - len(holders))
            standings[number] = max(link.standing for link in found)
        keys.append(np.frombuffer(b"".join(digests), "<u8"))
        owners.append(np.array(holders))
    return Terms(tokens, np.concatenate(keys), np.concatenate(owners), standings)


class TextReader:
    def __init__(self, arrays: Arrays) -> None:
        self._words = lines_of(arrays, "everyday_words")
        self._links = LinkReader(Sites(arrays), self._words, lines_of(arrays, "chat_words"))

    def runs(self, texts: list[str]) -> Iterator[Terms]:
        """The texts' terms, a few hundred texts at a time."""
        folded, start, size = list(map(fold, texts)), 0, 0
        for end, text in enumerate(folded, start=1):
            size += len(text) + len(BETWEEN)
            if size >= _CHARACTERS_AT_ONCE or end == len(folded):
                yield self._terms(texts[start:end], folded[start:end])
                start, size = end, 0

    def revise(self, text: str, traced: bool = False) -> tuple[Draft, list[Link]]:
        """One text as `runs` reads it."""
        draft = Draft(text, fold(text), traced)
        spaced_out = bool(spacing.places_spaced_out(draft.text))
        if spaced_out or self._links.likely_places(draft.text):
            return draft, self._revise(draft, spaced_out)
        return draft, []

    def _terms(self, texts: list[str], folded: list[str]) -> Terms:
        # Few texts have spacing or a link, so all are looked over at once, and only those revised.
        run, ends = join(folded)
        spaced_out = {bisect_left(ends, place) for place in spacing.places_spaced_out(run)}
        linking = {bisect_left(ends, place) for place in self._links.likely_places(run)}
        links = {}
        for number in spaced_out | linking:
            draft = Draft(texts[number], folded[number])
            if found := self._revise(draft, number in spaced_out):
                links[number] = found
            folded[number] = draft.text
        return terms_of(folded, links)

    def _revise(self, draft: Draft, spaced_out: bool) -> list[Link]:
        if spaced_out:
            spacing.close_up(draft)
        links = self._links.take(draft)
        if spaced_out:
            spacing.part_words(draft, self._words)
        return links
