"""Spotting what may be a link in folded text, and telling it from a missing space or a file."""

import re
from collections.abc import Container, Iterator

from nearbayes.core.sms.text.broken_dots import HOST_LETTERS
from nearbayes.core.sms.text.hosts import is_ip_address, is_local
from nearbayes.core.sms.text.sites import Sites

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
        # With no scheme, other scripts belong to a host after `www.` or a name, or before a path.
        (?P<bare_host>
            (?: {_LABEL} (?:\.{_LABEL}){{1,20}}+ | www ) (?:\.{_LABEL}|\.{_OTHER_LABEL}){{2,20}}+
          | {_LABEL} (?:\.{_LABEL}){{1,20}}+ (?: \.{_OTHER_LABEL} (?=/) )?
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
_ODD_NAME = re.compile(r".{11}|[a-z]{3}.*[0-9-]")  # It is long, or has a digit or a hyphen.
_DIGIT_OR_HYPHEN = re.compile(r"[0-9-]")
_FILE_ENDINGS = frozenset("java map md mk mov ps py rs sh tf zip".split())
_HARDLY_WORDS = frozenset("biz gov icu info net org top vip xyz".split())  # After a dot, that is.


def candidates_in(text: str) -> Iterator[re.Match[str]]:
    """Only the words with a dot or a scheme inside are searched, which is several times quicker."""
    end = 0
    while sign := _INNER_DOT_OR_SCHEME.search(text, end):
        start, end = text.rfind(" ", 0, sign.start()) + 1, text.find(" ", sign.end())
        if end < 0:
            end = len(text)
        yield from _LINK.finditer(text, start, end)


class Spotter:
    def __init__(self, sites: Sites, everyday_words: Container[str], chat_words: Container[str]):
        """The words tell a missing space, as in "running late.app says", from a link."""
        self._sites, self._everyday_words, self._chat_words = sites, everyday_words, chat_words

    def host_in(self, candidate: re.Match[str]) -> str:
        """The host without any words that are stuck to its end, or nothing if this is no link."""
        dotted = candidate["host"] or candidate["bare_host"]
        has_path = len(candidate["path"] or "") > 1
        if candidate["mailbox"] and not has_path:
            return ""  # It is an email address, or the `@site #code` line of a sign-in code.
        is_sure = candidate["scheme"] or dotted[:4].lower() == "www."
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
        *subdomains, name, ending = host.lower().split(".")
        if ending == "com":
            return True
        site = self._sites.site_of(host.lower())
        if site.count(".") > 1:  # Its ending is one such as co.uk.
            return True
        if ending in _FILE_ENDINGS and not subdomains:
            return self._sites.is_well_known(site)
        is_a_word = ending in self._everyday_words and ending not in _HARDLY_WORDS
        starts_a_sentence = host.rpartition(".")[2].istitle()
        if starts_a_sentence and (is_a_word or not _DIGIT_OR_HYPHEN.search(name)):
            return False
        if subdomains and ending not in self._chat_words and not name.isdigit():
            return True  # Two spaces in a row are seldom missed.
        if name in self._everyday_words or len(name) < 3:  # It is like "parcel.top".
            return not is_a_word and ending in self._sites.common_endings
        if ending not in self._chat_words:  # It is a link, unless it is like "at 1030.pm".
            return not name.isdigit() or len(name) > 4
        # Its ending, such as "in" or "me", could well be the next word.
        return bool(_ODD_NAME.match(name)) or self._sites.is_well_known(site)
