"""Mistakes that a user can mend. Their messages never repeat a text or a score."""

from collections.abc import Sequence

from typing_extensions import TypedDict


class Problem(TypedDict):
    """One thing wrong with an input: where, in words, and as a code."""

    loc: Sequence[str | int]
    msg: str
    type: str


class NearbayesError(Exception):
    """The base of every error that nearbayes raises on purpose."""


class ModelError(NearbayesError):
    """A model folder is missing, damaged or from a newer release."""


class InputError(NearbayesError, ValueError):
    """An input breaks the rules; `problems` says where and how."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in self.problems)

    @classmethod
    def at(cls, loc: Sequence[str | int], message: str, code: str) -> "InputError":
        return cls([Problem(loc=loc, msg=message, type=code)])

    def within(self, *outer: str) -> "InputError":
        """The same problems, placed inside the part of a request that held the input."""
        return InputError([{**each, "loc": (*outer, *each["loc"])} for each in self.problems])
