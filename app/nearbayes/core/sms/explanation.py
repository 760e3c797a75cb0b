"""The pieces of the caller's own text that an explanation shows."""

import re
from collections.abc import Iterable
from typing import Any

_PIECE = re.compile(r"(?:\S ){3,}\S(?!\S)|\S+")  # a s p a c e d word is one piece
_EACH_WAY = 5
Span = tuple[int, int]


def spans_of(text: str) -> list[Span]:
    return [piece.span() for piece in _PIECE.finditer(text)]


def telling_pieces(text: str, spans: list[Span], weights: Iterable[float]) -> list[dict[str, Any]]:
    ranked = sorted(zip(weights, spans, strict=True), key=lambda each: -abs(each[0]))
    toward_spam = [each for each in ranked if each[0] >= 0.001][:_EACH_WAY]
    toward_ham = [each for each in ranked if each[0] <= -0.001][:_EACH_WAY]
    return [
        {"text": text[start:end], "start": start, "end": end, "weight": round(weight, 3)}
        for weight, (start, end) in sorted(toward_spam + toward_ham, key=lambda e: -abs(e[0]))
    ]
