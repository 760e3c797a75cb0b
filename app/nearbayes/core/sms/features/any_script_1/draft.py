"""A text on its way to terms, which can remember where each of its characters came from."""

from nearbayes.core.sms.features.any_script_1.folding import fold

Edit = tuple[int, int, str]
"""A start, an end, and what takes the place of the text between them."""


class Draft:
    __slots__ = ("original", "origins", "text")

    def __init__(self, original: str, folded: str, traced: bool = False) -> None:
        self.original, self.text = original, folded
        self.origins: list[int] = []
        """For each character of `text`, its place in the original. Only explanations need it."""
        if traced:
            self.origins = [at for at, each in enumerate(original) for _ in fold(each)]

    def edit(self, edits: list[Edit]) -> None:
        """`edits` are in order, and don't overlap."""
        parts: list[str] = []
        origins: list[int] = []
        done = 0
        for start, end, new in edits:
            parts += (self.text[done:start], new)
            if self.origins:
                origins += self.origins[done:start]
                origins += [
                    self.origins[start + at * (end - start) // len(new)] for at in range(len(new))
                ]
            done = end
        self.text = "".join(parts) + self.text[done:]
        self.origins = origins + self.origins[done:]
