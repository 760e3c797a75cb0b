"""What a model knows of the web: public suffixes, well-known sites, and those open to anyone."""

from enum import IntEnum
from hashlib import blake2b
from struct import Struct

from nearbayes.core.folder import Arrays

_PROBES = Struct("<7I")


class Standing(IntEnum):
    """Of a link's site, from the best to the worst. A text has its worst link's."""

    NO_LINK = 0
    WELL_KNOWN = 1
    OPEN = 2
    """Famous, but anyone can publish there."""
    SHORTENER = 3
    UNKNOWN = 4


def bloom_hashes(site: str) -> tuple[int, ...]:
    """Each, modulo the size of the Bloom filter, is a bit that stands for the site."""
    return _PROBES.unpack(blake2b(site.encode(), digest_size=_PROBES.size).digest())


def lines_of(arrays: Arrays, name: str) -> frozenset[str]:
    return frozenset(arrays[name].tobytes().decode().split("\n"))


class Sites:
    """Hosts are folded and in lower case."""

    def __init__(self, arrays: Arrays) -> None:
        self._rules = lines_of(arrays, "public_suffixes")
        self._hosting = lines_of(arrays, "hosting_suffixes")
        self._open = lines_of(arrays, "open_sites")
        self._shorteners = lines_of(arrays, "shorteners")
        self.common_endings = lines_of(arrays, "common_endings")
        self._learnt = lines_of(arrays, "learnt_sites")
        self._well_known = arrays["well_known_sites"].tobytes()
        self.endings = frozenset(rule.rpartition(".")[2] for rule in self._rules)

    def site_of(self, host: str) -> str:
        """The name that its owner registered, by the Public Suffix List's algorithm."""
        site = suffix = host
        while parent := suffix.partition(".")[2]:
            if f"!{suffix}" in self._rules:
                return suffix
            if suffix in self._rules or f"*.{parent}" in self._rules:
                break
            site, suffix = suffix, parent
        return site

    def standing(self, host: str, site: str) -> Standing:
        if host in self._shorteners:
            return Standing.SHORTENER
        parent = host
        while parent:
            if parent in self._open:
                return Standing.OPEN
            parent = parent.partition(".")[2]
            if parent in self._hosting:
                return Standing.UNKNOWN  # a stranger's site under a famous name
        return Standing.WELL_KNOWN if self.is_well_known(site) else Standing.UNKNOWN

    def is_well_known(self, site: str) -> bool:
        for each in bloom_hashes(site):
            byte, bit = divmod(each % (8 * len(self._well_known)), 8)
            if not self._well_known[byte] >> bit & 1:
                return site in self._learnt
        return True
