"""The code behind each name that a card's `features` can hold.

Stored models depend on every rule in these modules, so they are frozen once released, and
tests/test_frozen_features.py pins them. A change takes a new name and a new module.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from nearbayes.core.folder import Arrays

# Imported on demand: each has libraries that the others don't need.
MODULES = {
    "any-script-1": "any_script_1",
    "textbook-1": "textbook_1",
    "words-and-links-1": "words_and_links_1",
}


class Scores(NamedTuple):
    probability: list[float]
    categories: list[str | None]
    unfamiliar: list[bool]


class Scorer(Protocol):
    """A model's arrays, together with the features that they were trained on."""

    def score(self, texts: list[str], threshold: float) -> Scores: ...
    def explain(self, text: str) -> dict[str, Any]: ...


def scorer_for(features: str, arrays: Arrays) -> Scorer:
    build: Callable[[Arrays], Scorer] = import_module(f"{__name__}.{MODULES[features]}").scorer
    return build(arrays)
