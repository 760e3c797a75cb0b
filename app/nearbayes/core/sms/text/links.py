"""A text's links, and where a browser would take each. A link is never fetched."""

import re
from functools import lru_cache

import msgspec

from nearbayes.core.sms.text.draft import Draft, Edit
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.hosts import standard_host
from nearbayes.core.sms.text.sites import Reputation, Sites
from nearbayes.core.sms.text.spotting import Spotter, candidates_in

MARKER = "\x01"
"""Stands where a link was. Folding leaves none in a text."""
HOSTS_REMEMBERED = 2048
_LONGEST_HOST = 253  # No longer one can be looked up.
_SHORT_LINK = re.compile(r"[a-z]{1,6}\.[a-z]{2}/[A-Za-z0-9_/]{4,12}[^A-Za-z0-9_]*")
_REDIRECT = re.compile(r"(?i)https?(?::|%3a)")


class Link(msgspec.Struct, gc=False):
    scheme: str
    user: str
    """What stands before the host, with its @."""
    host: str
    """It has the standard's spelling, unless a browser would refuse it."""
    path: str
    site: str
    """The name that the host's owner registered."""
    reputation: Reputation
    is_repaired: bool
    """Whether it had to be repaired to be read. A phone may then see another link, or none."""


class LinkFinder:
    def __init__(self, sites: Sites, spotter: Spotter) -> None:
        self._sites, self._spotter = sites, spotter
        # The same hosts come again and again.
        self._look_up = lru_cache(HOSTS_REMEMBERED)(self._host_site_and_reputation)

    def take(self, draft: Draft, was_spaced_out: bool) -> list[Link]:
        """The draft's links, in order. Each leaves MARKER in its place."""
        links: list[Link] = []
        edits: list[Edit] = []
        for match in candidates_in(draft.text):
            if host := self._spotter.host_in(match):
                links.append(self._link(host, match, draft, was_spaced_out))
                dotted = match["host"] or match["bare_host"]
                stuck_words = dotted[len(host) :].replace(".", " ")
                edits.append((match.start(), match.end(), f" {MARKER} {stuck_words}"))
        if edits:
            draft.edit(edits)
        return links

    def _link(self, host: str, match: re.Match[str], draft: Draft, was_spaced_out: bool) -> Link:
        scheme, user, _, mailbox, _, port, path = match.groups("")

        # What was typed may differ from what was read, by folding or by a repair.
        start = match.end("scheme") + len("://") if scheme else match.start()
        address = f"{user}{mailbox}{host}{port}{path[:1]}"
        typed = draft.as_typed(start, start + len(address))
        is_repaired = typed != address and fold(typed) != address
        is_disguised = is_repaired and was_spaced_out
        if not typed.isascii():
            # Folding gives a look-alike the true host's name, so the browser gets what was typed.
            whole = draft.as_typed(start, match.end()) if path else typed
            visited = "" if is_repaired else standard_host(whole)
            host, is_disguised = visited or host, not visited

        # The link's own form can then change what is known of its site.
        host, site, reputation = self._look_up(host[-_LONGEST_HOST:])
        # A lone name is a link that lost its dot, unless it is written as local ones are.
        is_broken = "." not in host and not (port or (path and scheme == "http"))
        if is_disguised or is_broken:
            reputation = Reputation.UNKNOWN
        elif reputation == Reputation.UNKNOWN and _SHORT_LINK.fullmatch(host + path):
            reputation = Reputation.SHORTENER  # No list has every shortener.
        elif reputation == Reputation.WELL_KNOWN and _REDIRECT.search(path):
            reputation = Reputation.OPEN
        is_repaired |= is_disguised
        return Link(scheme.lower(), user + mailbox, host, path, site, reputation, is_repaired)

    def _host_site_and_reputation(self, written: str) -> tuple[str, str, Reputation]:
        if not (host := standard_host(written)):
            return written.lower(), written.lower(), Reputation.UNKNOWN
        site = self._sites.site_of(host)
        return host, site, self._sites.reputation(host, site)
