"""How much of a text a model knows, and what follows when it knows little."""

from collections.abc import Sequence

import numpy as np

from nearbayes.core.neighbours import Floats

# Against a known word's 1. An unknown word spoils two pairs too, so it costs three times this.
UNKNOWN_FEATURE_COST = 0.15
_DOUBT = 0.4  # under one half, so a doubted text is ham at any threshold that training chooses


def word_worth(terms: Sequence[str]) -> Floats:
    """1 for a word of five letters or more. Short words count less: every language has "se"."""
    letters = np.array([len(term) * term.isalpha() for term in terms])
    worth: Floats = (letters.clip(max=5) / 5) ** 2
    return worth


def substance(terms: Sequence[str]) -> Floats:
    """What each term gives the model to go on: a word its worth, and a link a whole 1."""
    return np.where([term.startswith("SCHEME ") for term in terms], 1, word_worth(terms))


def doubted(spam_probability: Floats, known_substance: Floats) -> Floats:
    """Digits and symbols alone don't make spam: they are all that is known of a foreign text."""
    return np.where(known_substance < 0.99, spam_probability * _DOUBT, spam_probability)
