"""Tracing features' weights back to the pieces of the caller's own text."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from nearbayes.core.text_features import OF_THE_WHOLE_TEXT

FeatureFunction = Callable[[str], Collection[str]]
_PIECE = re.compile(r"(?:\S ){3,}\S(?!\S)|\S+")  # a s p a c e d word is one piece
_EACH_WAY = 5


def telling_pieces(
    text: str, pushes: dict[str, float], features_of: FeatureFunction
) -> list[dict[str, Any]]:
    """Share each push among the pieces, or pairs of pieces, that yield its feature."""
    spans = [piece.span() for piece in _PIECE.finditer(text)]
    alone = [set(features_of(text[start:end])) for start, end in spans]
    holders = defaultdict(list)
    for index, features in enumerate(alone):
        for feature in features:
            holders[feature].append(index)
        if index:
            pair = features_of(text[spans[index - 1][0] : spans[index][1]])
            for feature in set(pair) - features - alone[index - 1]:
                holders[feature] += (index - 1, index)

    weights = [0.0] * len(spans)
    for feature in sorted(pushes.keys() & holders.keys()):
        if not feature.startswith(OF_THE_WHOLE_TEXT):
            for index in holders[feature]:
                weights[index] += pushes[feature] / len(holders[feature])

    ranked = sorted(zip(weights, spans, strict=True), key=lambda each: -abs(each[0]))
    toward_spam = [each for each in ranked if each[0] >= 0.001][:_EACH_WAY]
    toward_ham = [each for each in ranked if each[0] <= -0.001][:_EACH_WAY]
    return [
        {"text": text[start:end], "start": start, "end": end, "weight": round(weight, 3)}
        for weight, (start, end) in sorted(toward_spam + toward_ham, key=lambda e: -abs(e[0]))
    ]
