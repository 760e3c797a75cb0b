"""What a model knows of the web: public suffixes, well-known sites, and those open to anyone."""

from collections.abc import Mapping
from enum import IntEnum
from hashlib import blake2b
from struct import Struct
from typing import Any

from nearbayes.core.sms.text.hosts import (
    as_seen,
    is_ip_address,
    is_local,
    parents_of,
    standard_host,
)

_PROBES = Struct("<7I")
# Anyone can get a link from these. Mostly firms do, so a model needn't count them as open sites.
_SERVICES = frozenset(
    """app.link buy.stripe.com checkout.stripe.com company.site form.jotform.com invoice.stripe.com
    ipfs.io jotform.com onelink.me page.link paypal.me rzp.io square.link""".split()
)


class Reputation(IntEnum):
    """What is known of a link's site, from the best to the worst."""

    NO_LINK = 0
    WELL_KNOWN = 1
    OPEN = 2
    """The site is famous, but anyone can publish there."""
    SHORTENER = 3
    UNKNOWN = 4


def bloom_hashes(site: str) -> tuple[int, ...]:
    """Each, modulo the size of the Bloom filter, is a bit that stands for the site."""
    return _PROBES.unpack(blake2b(site.encode(), digest_size=_PROBES.size).digest())


def lines_of(arrays: Mapping[str, Any], name: str) -> frozenset[str]:
    return frozenset(arrays[name].tobytes().decode().split("\n"))


class Sites:
    """Answers questions about hosts, which must be in their standard spelling."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._suffix_rules = lines_of(arrays, "public_suffixes")  # These are stored as seen.
        self._hosting = lines_of(arrays, "hosting_suffixes")
        self._open = lines_of(arrays, "open_sites")
        self._shorteners = lines_of(arrays, "shorteners")
        self._learnt = lines_of(arrays, "learnt_sites")
        self._well_known = memoryview(arrays["well_known_sites"])
        self.common_endings = lines_of(arrays, "common_endings")
        self.endings = frozenset(rule.rpartition(".")[2] for rule in self._suffix_rules)

    def is_ending(self, label: str) -> bool:
        """Whether a label of folded text is a top-level domain, however it is spelt."""
        label = label.lower()
        is_encoded = "%" in label or label.startswith("xn--")
        return (as_seen(standard_host(label)) if is_encoded else label) in self.endings

    def site_of(self, host: str) -> str:
        """The name that its owner registered, by the Public Suffix List's algorithm."""
        if is_ip_address(host):
            return host
        site = host
        for name in parents_of(host):
            if f"!{name}" in self._suffix_rules:
                return name
            if "." not in name or self._is_public_suffix(name):
                break
            site = name
        return site

    def reputation(self, host: str, site: str) -> Reputation:
        if is_local(host):
            return Reputation.WELL_KNOWN
        host = host.removeprefix("www.")
        if host in self._shorteners:
            return Reputation.SHORTENER
        for name in parents_of(host):
            if name != host and name in self._hosting:
                return Reputation.UNKNOWN  # It is a stranger's site under a famous name.
            if name in self._open:
                return Reputation.OPEN
        is_known = self.is_well_known(site) or host in self._learnt
        return Reputation.WELL_KNOWN if is_known else Reputation.UNKNOWN

    def is_well_known(self, site: str) -> bool:
        for each in bloom_hashes(site):
            byte, bit = divmod(each % (8 * len(self._well_known)), 8)
            if not self._well_known[byte] >> bit & 1:
                return site in self._learnt
        return True

    def is_shared(self, host: str) -> bool:
        """Whether anyone can get a name under this host, or a page on it."""
        bare = host.removeprefix("www.")
        is_suffix = host in self._hosting or self._is_public_suffix(host)
        return is_suffix or bare in self._open or bare in self._shorteners or bare in _SERVICES

    def _is_public_suffix(self, name: str) -> bool:
        parent = name.partition(".")[2]
        return as_seen(name) in self._suffix_rules or f"*.{parent}" in self._suffix_rules
