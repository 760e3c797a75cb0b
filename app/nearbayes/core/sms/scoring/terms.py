"""From readings to the keys of their terms: tokens, pairs of tokens, and the form of each link."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from nearbayes.core.sms.text.hosts import as_seen, is_ip_address, is_local
from nearbayes.core.sms.text.links import HOSTS_REMEMBERED, Link
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.sites import Reputation
from nearbayes.core.sms.text.tokens import BETWEEN, Keys, Places, Tokens, tokens_of

_CHARACTERS_AT_ONCE = 24_000  # The arrays then stay in the processor's cache.
_KEY_BYTES = 8
_CONSONANTS = re.compile(r"[^aeiouy-]{4}")
_DIGIT = re.compile(r"[0-9]")


class Terms(NamedTuple):
    """The terms of a run of texts."""

    texts: int
    tokens: Tokens
    keys: Keys
    """The tokens' keys come first, then the pairs', and then the links'."""
    owners: Places
    """For each key, the number of its text."""


def runs_of(readings: Sequence[Reading]) -> Iterator[Terms]:
    """The readings' terms, a few hundred texts at a time."""
    start = size = 0
    for end, reading in enumerate(readings, start=1):
        size += len(reading.words) + len(BETWEEN)
        if size >= _CHARACTERS_AT_ONCE or end == len(readings):
            yield terms_of(readings[start:end])
            start, size = end, 0


def terms_of(readings: Sequence[Reading]) -> Terms:
    tokens = tokens_of([reading.words for reading in readings])
    keys, owners = [tokens.keys, tokens.pairs], [tokens.owners, tokens.owners]
    of_links: list[bytes] = []
    holders: list[int] = []
    for number, reading in enumerate(readings):
        for link in reading.links:
            of_links.append(link_keys(link))
            holders += [number] * count_of(of_links[-1])
    if of_links:
        keys.append(np.frombuffer(b"".join(of_links), "<u8"))
        owners.append(np.fromiter(holders, np.intp, len(holders)))
    return Terms(len(readings), tokens, np.concatenate(keys), np.concatenate(owners))


def link_keys(link: Link) -> bytes:
    """The keys of a link's terms, end to end."""
    path_length = min(len(link.path.rstrip(".,)")).bit_length(), 5)
    return _keys_of_form(link.scheme, link.host, link.site, link.reputation, path_length)


def count_of(keys: bytes) -> int:
    return len(keys) // _KEY_BYTES


@lru_cache(HOSTS_REMEMBERED)
def _keys_of_form(
    scheme: str, host: str, site: str, reputation: Reputation, path_length: int
) -> bytes:
    # Every folder has learnt these spellings, so none may change.
    terms = [f"standing {reputation.value}"]
    if reputation == Reputation.WELL_KNOWN and is_local(host):
        return _key(terms[0])  # What is odd on the web, such as a bare address, is usual at home.
    host, site = as_seen(host), as_seen(site)
    name, _, suffix = site.partition(".")
    www = host.startswith("www.")
    terms += [
        f"site {site}",
        f"suffix {'ip' if is_ip_address(host) else suffix}",
        f"scheme {scheme} {www}",
        f"path length {path_length}",
    ]
    if reputation == Reputation.UNKNOWN:
        terms.append(f"name length {min(len(name) // 3, 6)}")
        if subdomains := host.count(".") - site.count(".") - www:
            terms.append(f"subdomains {min(subdomains, 2)}")
        if hyphens := host.count("-"):
            terms.append(f"hyphens {min(hyphens, 2)}")
        if _DIGIT.search(host):
            terms.append("digits")
        if _CONSONANTS.search(name):
            terms.append("unpronounceable")
    return b"".join(map(_key, terms))


@lru_cache(1024)
def _key(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=_KEY_BYTES).digest()
