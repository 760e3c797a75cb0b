"""A quick look over a whole batch of folded texts, for the few that need a close reading."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from itertools import accumulate

from nearbayes.core.sms.text.broken_dots import HOST_LETTERS
from nearbayes.core.sms.text.spacing import places_spaced_out

SPACED_OUT, BROKEN_DOT, LINK = "spaced out", "broken dot", "link"
_BETWEEN = " \0 "
# A pattern that opens with one plain character is several times quicker to search for.
_DOT = re.compile(
    rf"""
    \.(?:
        (?P<broken>
            [ ]?[\])}}>]                        # box[.]top
          | (?<=[ ]\.)                          # box .top
          | (?<=www\.)[ ]                       # www. box
          | [ ](?=[^ ./]++(?:/|\.[^ .]))        # box. top/pay or pay. box.top
        )
      | [ ](?P<spaced_ending> [a-z]{{2,}}+ )    # box. top
      | [^ ./\\:?]++(?:[/\\:]|\?[^ ])           # box.any/pay, box.any:80 or box.any?id
      | (?<=www\.)                              # www.box
      | xn--                                    # box.xn--p1ai
      | (?P<ending> [{HOST_LETTERS}]{{2,}}+ )   # box.top
    )
    """,
    re.VERBOSE,
)
_SCHEME = re.compile(r"://(?P<broken>[^ ./]++\. )?")
_WRITTEN_DOTS = ("dot", "DOT", "&#", "&period", "%2")


def glance_at(texts: list[str], endings: Container[str]) -> dict[int, set[str]]:
    """What each such text may have, by its number. `endings` are the top-level domains."""
    suspects: dict[int, set[str]] = {}
    if signs := list(_signs_in(_BETWEEN.join(texts), endings)):
        ends = list(accumulate([len(text) + len(_BETWEEN) for text in texts]))
        for place, sign in signs:
            suspects.setdefault(bisect_right(ends, place), set()).add(sign)
    return suspects


def _signs_in(run: str, endings: Container[str]) -> Iterator[tuple[int, str]]:
    """Each sign, after its place in the run."""
    for place in places_spaced_out(run):
        yield place, SPACED_OUT
    for dot in _DOT.finditer(run):
        ending = dot["ending"] or dot["spaced_ending"]
        if not ending or ending.lower() in endings:
            is_broken = dot.lastgroup in ("broken", "spaced_ending")
            yield dot.start(), BROKEN_DOT if is_broken else LINK
    for scheme in _SCHEME.finditer(run):
        yield scheme.start(), BROKEN_DOT if scheme["broken"] else LINK
    for written in _WRITTEN_DOTS:
        place = -1
        while (place := run.find(written, place + 1)) >= 0:
            yield place, BROKEN_DOT
