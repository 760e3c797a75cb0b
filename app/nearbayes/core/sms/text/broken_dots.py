"""Mending the dots that senders break to hide a link: `box dot top`, `box[.]top`, `box . top`."""

import re
from collections.abc import Container

from nearbayes.core.sms.text.draft import Draft, Edit

HOST_LETTERS = "a-zA-Z0-9\u00c0-\u052f"
"""Scripts without spaces are left out, because their words touch their links."""
_WRITTEN_DOTS = [rf"\{bracket} ?(?:\.|dot|DOT) ?[\])}}>] ?" for bracket in "[({<"]
_WRITTEN_DOTS += ["&(?:#0*46|#[xX]0*2[eE]|period); ?", "%2[eE] ?"]
_SPACED_DOTS = [r"\. ", r"\.(?<= \.)", "dot (?<= dot )", "DOT (?<= DOT )"]
# Each choice opens with one plain character, which lets the search skip ahead.
_BROKEN_DOT = re.compile(
    rf"(?:{'|'.join(_WRITTEN_DOTS + _SPACED_DOTS)})"
    rf"(?=(?P<after>[{HOST_LETTERS}-]++)(?P<path>/[{HOST_LETTERS}_])?)"
)
_NAME_BACKWARDS = re.compile(rf"( ?)([{HOST_LETTERS}-]++)(//)?")
_LONGEST_NAME = 66
_NOT_LETTERS = re.compile(r"[0-9-]")


class DotMender:
    def __init__(self, endings: Container[str], everyday_words: Container[str]) -> None:
        self._endings, self._everyday_words = endings, everyday_words

    def mend(self, draft: Draft) -> None:
        dots = _BROKEN_DOT.finditer(draft.text)
        if edits := [edit for dot in dots if (edit := self._mended(dot))]:
            draft.edit(edits)

    def _mended(self, dot: re.Match[str]) -> Edit | None:
        """A plain dot in place of a broken one, if it is in a link."""
        start, after = dot.start(), dot["after"]
        before = _NAME_BACKWARDS.match(dot.string[max(start - _LONGEST_NAME, 0) : start][::-1])
        if not before:
            return None
        space, backwards, follows_scheme = before.groups()
        name, is_ending = backwards[::-1].lower(), after.lower() in self._endings
        if (
            dot[0][0] not in ".dD"  # It is in brackets, or is an entity.
            or follows_scheme
            or name == "www"
            or (is_ending and dot["path"])
            or (is_ending and after.islower() and self._is_a_name(name, after))
        ):
            return start - len(space), dot.end(), "."
        return None

    def _is_a_name(self, name: str, ending: str) -> bool:
        """Whether `name` is too odd to be the last word of a sentence that `ending` follows."""
        letters, ends_in_a_word = _NOT_LETTERS.sub("", name), ending in self._everyday_words
        if name in self._everyday_words or name in self._endings or len(letters) < 4:
            return False
        if name[0].isdigit() and ends_in_a_word:
            return False
        return letters != name or ending == "com" or not ends_in_a_word
