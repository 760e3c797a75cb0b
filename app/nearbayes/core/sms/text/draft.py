"""A folded text that is being edited, and can say where each of its characters came from."""

from collections.abc import Sequence

import msgspec

from nearbayes.core.sms.text.folding import fold

Edit = tuple[int, int, str]
"""A start, an end, and what takes the place of the text between them."""
_SHORT = 500  # In a longer text, a search for each link could cost more than tracing once.


class Draft(msgspec.Struct, gc=False):
    original: str
    text: str
    history: list[list[Edit]] = msgspec.field(default_factory=list)
    _origins: list[int] | None = None

    def edit(self, edits: list[Edit]) -> None:
        """The edits must be in order, and must not overlap."""
        parts: list[str] = []
        done = 0
        for start, end, new in edits:
            parts += (self.text[done:start], new)
            done = end
        self.text = "".join(parts) + self.text[done:]
        self.history.append(edits)
        self._origins = None

    def as_typed(self, start: int, end: int) -> str:
        """The part of the original that became this part of the text."""
        text, part = self.text, self.text[start:end]
        if text is self.original:
            return part
        if len(text) < _SHORT and text.count(part) == self.original.count(part):
            return part
        self._origins = self._origins or origins_of(self.original, self.history)
        return self.original[self._origins[start] : self._origins[end - 1] + 1]


def origins_of(original: str, history: Sequence[list[Edit]]) -> list[int]:
    """For each character that folding and these edits leave, its place in the original."""
    origins = [place for place, each in enumerate(original) for _ in fold(each)]
    for edits in history:
        for start, end, new in reversed(edits):
            spread = [start + step * (end - start) // len(new) for step in range(len(new))]
            origins[start:end] = [origins[place] for place in spread]
    return origins
