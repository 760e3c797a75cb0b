"""Finding a text's links, and where a browser would take each. A link is never fetched."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

import msgspec

from nearbayes.core.sms.text.broken_dots import HOST_LETTERS
from nearbayes.core.sms.text.draft import Draft, Edit
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.hosts import is_ip_address, is_local, standard_host
from nearbayes.core.sms.text.sites import Reputation, Sites

MARKER = "\x01"
"""Stands where a link was. Folding leaves none in a text."""
HOSTS_REMEMBERED = 2048
_LONGEST_HOST = 253  # No longer one can be looked up.

# Every repeat is bounded or can't restart inside itself, so any text takes linear time.
_LABEL = rf"[{HOST_LETTERS}-]{{1,63}}+"
_OTHER_SCRIPT = r"[^\x00-\u052f\u2000-\u206f\u3000-\u303f]"  # Emoji too, but not punctuation.
_ANY_LABEL = rf"(?:[{HOST_LETTERS}_%-]++|{_OTHER_SCRIPT})++"
_OTHER_LABEL = rf"(?:%[0-9a-fA-F]{{2}}|{_OTHER_SCRIPT})++"
_LINK = re.compile(
    rf"""
    (?:
        (?P<scheme> (?i:h[tx]{{2}}ps?) ) :[/\\]{{2}} (?P<user> [^ /\\?\#]*@ )?
        (?P<host> \[[0-9a-fA-F:.]++\] | {_ANY_LABEL} (?:\.{_ANY_LABEL})*+ )
      |
        (?<![{HOST_LETTERS}-]) (?P<mailbox> [{HOST_LETTERS}_.+-]{{0,64}}+@ )?
        # With no scheme, only a path shows that other scripts belong to the host.
        (?P<bare_host>
            {_LABEL} (?:\.{_LABEL}){{1,20}}+ (?: (?:\.{_LABEL}|\.{_OTHER_LABEL}){{1,20}}+ (?=/) )?
          | (?<!{_OTHER_SCRIPT}) {_OTHER_SCRIPT}++ \. {_OTHER_SCRIPT}++ (?=/)
        )
    )
    (?P<port> \.?:[0-9]{{1,5}} )?
    (?P<path> (?: \.?[/\\] | \?[A-Za-z0-9_] ) [!-~]*+ )?
    """,
    re.VERBOSE,
)
_INNER_DOT_OR_SCHEME = re.compile(r"[.:](?:(?<=\.)(?:[^ .0-9]|[0-9]++[/:?])|//)")
_LATER_LABEL = re.compile(rf"\.([{HOST_LETTERS}%-]++|[^.]++)")
_SHORT_LINK = re.compile(r"[a-z]{1,6}\.[a-z]{2}/[A-Za-z0-9_/]{4,12}[^A-Za-z0-9_]*")
_REDIRECT = re.compile(r"(?i)https?(?::|%3a)")
_ODD_NAME = re.compile(r".{11}|[a-z]{3}.*[0-9-]")
_DIGIT_OR_HYPHEN = re.compile(r"[0-9-]")
_FILE_ENDINGS = frozenset("java map md mk mov ps py rs sh tf zip".split())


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
    def __init__(self, sites: Sites, everyday_words: Container[str], chat_words: Container[str]):
        """The words tell a missing space, as in "running late.app says", from a link."""
        self._sites, self._everyday_words, self._chat_words = sites, everyday_words, chat_words
        # The same hosts come again and again.
        self._look_up = lru_cache(HOSTS_REMEMBERED)(self._host_site_and_reputation)

    def take(self, draft: Draft, was_spaced_out: bool) -> list[Link]:
        """The draft's links, in order. Each leaves MARKER in its place."""
        links: list[Link] = []
        edits: list[Edit] = []
        for match in _candidates(draft.text):
            dotted = match["host"] or match["bare_host"]
            if host := self._host_in(dotted, match):
                links.append(self._link(host, match, draft, was_spaced_out))
                stuck_words = dotted[len(host) :].replace(".", " ")
                edits.append((match.start(), match.end(), f" {MARKER} {stuck_words}"))
        if edits:
            draft.edit(edits)
        return links

    def _host_in(self, dotted: str, match: re.Match[str]) -> str:
        """The host without any words that are stuck to its end, or nothing if this is no link."""
        has_path = len(match["path"] or "") > 1
        if match["mailbox"] and not has_path:
            return ""  # It is an email address, or the `@site #code` line of a sign-in code.
        is_sure = match["scheme"] or dotted[:4].lower() == "www."
        if has_path and is_sure:
            return dotted
        host = self._up_to_known_ending(dotted)
        if has_path:
            return dotted if not host and is_ip_address(dotted) else host
        if is_sure:
            return dotted if host in ("", dotted) or is_local(dotted.lower()) else host
        return host if host and self._is_bare_link(host) else ""

    def _up_to_known_ending(self, dotted: str) -> str:
        if dotted.rpartition(".")[2] in self._sites.endings:
            return dotted
        for label in reversed(list(_LATER_LABEL.finditer(dotted))):
            if self._sites.is_ending(label[1]):
                return dotted[: label.end()]
        return ""

    def _is_bare_link(self, host: str) -> bool:
        """With no scheme or path, a link has to be told from a missing space or a file's name."""
        name, ending = host.lower().split(".")[-2:]
        if ending == "com":
            return True
        site = self._sites.site_of(host.lower())
        if site.count(".") > 1:  # Its ending is one such as co.uk.
            return True
        if ending in _FILE_ENDINGS and host.count(".") == 1:
            return self._sites.is_well_known(site)
        is_a_word = ending in self._everyday_words
        starts_a_sentence = host.rpartition(".")[2].istitle()
        if starts_a_sentence and (is_a_word or not _DIGIT_OR_HYPHEN.search(name)):
            return False
        if name in self._everyday_words or len(name) < 3:
            return not is_a_word and ending in self._sites.common_endings
        if ending not in self._chat_words:
            return not name.isdigit() or len(name) > 4
        return bool(_ODD_NAME.match(name)) or self._sites.is_well_known(site)

    def _link(self, host: str, match: re.Match[str], draft: Draft, was_spaced_out: bool) -> Link:
        scheme, user, _, mailbox, _, port, path = match.groups("")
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


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """Only the words with a dot or a scheme inside are searched, which is several times quicker."""
    end = 0
    while sign := _INNER_DOT_OR_SCHEME.search(text, end):
        start, end = text.rfind(" ", 0, sign.start()) + 1, text.find(" ", sign.end())
        if end < 0:
            end = len(text)
        yield from _LINK.finditer(text, start, end)
