"""The features of a text, for training and serving alike."""

import re
from itertools import pairwise

from nearbayes.core.disguises import undisguise

NAME = "words-and-links-1"
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SHAPES = str.maketrans("123456789", "0" * 9)


def text_features(text: str) -> set[str]:
    tokens = _TOKEN.findall(undisguise(text).lower().translate(_SHAPES))
    return {*tokens, *map(" ".join, pairwise(tokens))}
