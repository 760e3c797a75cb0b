"""Finding a text's links, as a browser or a reader would. A link is never fetched."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from nearbayes.core.sms.features.any_script_1.draft import Draft, Edit
from nearbayes.core.sms.features.any_script_1.sites import Sites, Standing

MARKER = "\x01"  # stands where a link was; folding leaves none in a text
_MOST_TRUSTED = 10  # links in one text
_LETTER = "a-zA-Z0-9\u00c0-\u052f"  # not the scripts without spaces, whose words touch their links
_IN_A_HOST = re.compile(rf"\.[{_LETTER}]|://")
# What could be a host's last dot, whole or broken; and the ending, if it must be a known one.
_LAST_DOT = re.compile(
    rf"\.(?:(?<=www\.)|(?P<ending>[{_LETTER}]{{2,}}+)(?![/\\:])| (?P<spaced>[a-z]{{2,}}+)(?!/)"
    rf"| ?[\])}}>]| ?[{_LETTER}]++[/\\:])"
)
# Found by their first character where that is rare, as `str.find` is far quicker with one.
_OTHER_SIGNS = re.compile(r"dot|DOT|&#|&period;|%2|://")
_OPENINGS = ("dot", "DOT", "&", "%", ":")
_WRITTEN_DOTS = [rf"\{bracket} ?(?:\.|dot|DOT) ?[\])}}>] ?" for bracket in "[({<"]
_WRITTEN_DOTS += ["&(?:#0*46|#[xX]0*2[eE]|period); ?", "%2[eE] ?"]
_SPACED_DOTS = [r"\. ", r"\.(?<= \.)", "dot (?<= dot )", "DOT (?<= DOT )"]
# Each choice opens with one plain character, which lets the search skip ahead.
_BROKEN_DOT = re.compile(
    rf"(?:{'|'.join(_WRITTEN_DOTS + _SPACED_DOTS)})(?=(?P<next>[{_LETTER}-]++)(?P<path>/\w)?)"
)
_NAME_BACKWARDS = re.compile(rf"( ?)([{_LETTER}-]++)(//)?")
_LONGEST_NAME = 66
# Every repeat is bounded or can't restart inside itself, so any text takes linear time.
_LINK = re.compile(
    rf"(?:(?P<scheme>(?i:h[tx]{{2}}ps?)):[/\\]{{2}}(?:[^ /\\?#]*@)?"
    rf"(?P<any_host>(?:[\w-]{{1,63}}+\.){{0,20}}[{_LETTER}-]++)"
    rf"|(?<![{_LETTER}-])(?P<user_of_bare>[{_LETTER}_.+-]{{0,64}}+@)?"
    rf"(?P<host>(?:[{_LETTER}-]{{1,63}}+\.){{1,20}}[{_LETTER}-]++))"
    r"(?::\d{1,5})?(?P<path>(?:[/\\]|\?\w)[!-~]*+)?"
)
_SHORT_LINK = re.compile(r"[a-z]{1,6}\.[a-z]{2}/[\w/]{4,12}\W*")  # no list has every shortener
_REDIRECT = re.compile(r"(?i)https?(?::|%3a)")  # a path that names another link
_ODD_NAME = re.compile(r".{11}|[a-z]{3}.*[\d-]")
_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}")


class Link(NamedTuple):
    scheme: str
    host: str
    """Folded, in lower case."""
    site: str
    path: str
    standing: Standing


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """Only words with a dot inside are searched, which is several times quicker."""
    end = 0
    while dot := _IN_A_HOST.search(text, end):
        start, end = text.rfind(" ", 0, dot.start()) + 1, text.find(" ", dot.end())
        if end < 0:
            end = len(text)
        yield from _LINK.finditer(text, start, end)


class LinkReader:
    def __init__(self, sites: Sites, words: Container[str], chat_words: Container[str]) -> None:
        """`words` are everyday ones, which tell "running late.app says" from a link."""
        self._sites, self._words, self._chat_words = sites, words, chat_words

    def likely_places(self, text: str) -> list[int]:
        """A quick look at folded text: a place in or near each thing that may be a link."""
        endings = self._sites.endings
        places = [
            dot.start()
            for dot in _LAST_DOT.finditer(text)
            if not dot.lastindex or dot[dot.lastindex].lower() in endings
        ]
        for opening in _OPENINGS:
            place = -1
            while (place := text.find(opening, place + 1)) >= 0:
                if _OTHER_SIGNS.match(text, place):
                    places.append(place)
        return places

    def take(self, draft: Draft) -> list[Link]:
        """The draft's links, in order. Each leaves MARKER in its place."""
        folded = draft.text
        if mends := [each for dot in _BROKEN_DOT.finditer(folded) if (each := self._mend(dot))]:
            draft.edit(mends)
        links: list[Link] = []
        edits: list[Edit] = []
        for match in _candidates(draft.text):
            host, rest = self._host(match)
            if host:
                path = match["path"] or ""
                # A look-alike, in the host or for the slash after it, appears only once folded.
                genuine = len(links) < _MOST_TRUSTED and (
                    folded.count(seen := host + path[:1]) == draft.original.count(seen)
                )
                links.append(self._link(match["scheme"] or "", host.lower(), path, genuine))
                edits.append((*match.span(), f" {MARKER} {rest}"))
        if edits:
            draft.edit(edits)
        return links

    def _link(self, scheme: str, host: str, path: str, genuine: bool) -> Link:
        site, standing = self._sites.site_of(host), Standing.UNKNOWN
        if genuine:
            standing = self._sites.standing(host.removeprefix("www."), site)
            if standing == Standing.UNKNOWN and _SHORT_LINK.fullmatch(host + path):
                standing = Standing.SHORTENER
            elif standing == Standing.WELL_KNOWN and _REDIRECT.search(path):
                standing = Standing.OPEN
        return Link(scheme.lower(), host, site, path, standing)

    def _mend(self, dot: re.Match[str]) -> Edit | None:
        """A plain dot in place of a broken one, if it is in a link."""
        start, following = dot.start(), dot["next"]
        before = _NAME_BACKWARDS.match(dot.string[max(start - _LONGEST_NAME, 0) : start][::-1])
        if not before:
            return None
        space, backwards, after_scheme = before.groups()
        name, is_ending = backwards[::-1].lower(), following.lower() in self._sites.endings
        if (
            dot[0][0] not in ".dD"  # in brackets, or as an entity
            or after_scheme
            or name == "www"
            or (is_ending and dot["path"])
            or (is_ending and following.islower() and self._is_a_name(name, following))
        ):
            return start - len(space), dot.end(), "."
        return None

    def _is_a_name(self, name: str, ending: str) -> bool:
        """Whether `name` is too odd to be the last word of a sentence that `ending` follows."""
        if name in self._words or name in self._sites.endings or len(name) < 4:
            return False
        if sum(map(str.isalpha, name)) < 4 or (name[0].isdigit() and ending in self._words):
            return False
        return not name.isalpha() or ending == "com" or ending not in self._words

    def _host(self, match: re.Match[str]) -> tuple[str, str]:
        """The host, or nothing if this is no link; and any words that were stuck to its end."""
        host, has_path = match["any_host"] or match["host"], len(match["path"] or "") > 1
        if _ADDRESS.fullmatch(host):
            return (host if match["scheme"] or has_path else ""), ""
        if match["user_of_bare"] and not has_path:
            return "", ""  # an email address, or the `@site #code` line of a sign-in code
        labels = host.split(".")
        end = len(labels)
        while end > 1 and labels[end - 1].lower() not in self._sites.endings:
            end -= 1
        sure = match["scheme"] or labels[0].lower() == "www"
        if sure and (end < 2 or has_path):
            return host, ""
        if end < 2 or not (sure or has_path or self._is_bare_link(labels[:end])):
            return "", ""
        return ".".join(labels[:end]), " ".join(labels[end:])

    def _is_bare_link(self, labels: list[str]) -> bool:
        """With no scheme or path, a link has to be told from a missing space."""
        name, ending = labels[-2].lower(), labels[-1].lower()
        site = self._sites.site_of(".".join(labels).lower())
        if ending == "com" or site.count(".") > 1:  # as in co.uk
            return True
        is_a_word = ending in self._words
        if labels[-1].istitle() and (is_a_word or name.isalpha()):
            return False  # a new sentence
        if name in self._words or len(name) < 3:
            return not is_a_word and ending in self._sites.common_endings
        if ending not in self._chat_words:
            return not name.isdigit() or len(name) > 4
        return bool(_ODD_NAME.match(name)) or self._sites.is_well_known(site)
