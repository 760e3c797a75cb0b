"""The pieces of the caller's own text that an explanation shows."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import Any

Span = tuple[int, int]
_EACH_WAY = 5
_THAI, _KANA, _HAN = "\u0e01-\u0e5b", "\u3041-\u30ff", "\u3005\u3400-\u9fff"
_NO_SPACES = f"{_THAI}{_KANA}{_HAN}"
_STOPS = "、。，！？；："
_PIECE = re.compile(
    rf"(?:\S ){{3,}}\S(?!\S)"  # A s p a c e d word is one piece.
    rf"|(?:(?P<clause>[{_NO_SPACES}]+)|[^\s{_STOPS}{_NO_SPACES}]+)[{_STOPS}]*"
)
_MOST_PARTED = 1000  # Parting takes some microseconds a character, so a longer text keeps clauses.


def spans_of(text: str) -> list[Span]:
    """Where each word is, in any script."""
    spans: list[Span] = []
    for piece in _PIECE.finditer(text):
        if piece["clause"] and piece.start() < _MOST_PARTED:
            cuts = [piece.start() + length for length in _word_ends(piece["clause"])]
            spans += zip([piece.start(), *cuts[:-1]], [*cuts[:-1], piece.end()], strict=True)
        else:
            spans.append(piece.span())
    return spans


def telling_pieces(text: str, spans: list[Span], weights: Iterable[float]) -> list[dict[str, Any]]:
    """The few pieces that push hardest each way, the strongest first."""
    ranked = sorted(zip(weights, spans, strict=True), key=lambda each: -abs(each[0]))
    toward_spam = [each for each in ranked if each[0] >= 0.001][:_EACH_WAY]
    toward_ham = [each for each in ranked if each[0] <= -0.001][:_EACH_WAY]
    return [
        {"text": text[start:end], "start": start, "end": end, "weight": round(weight, 3)}
        for weight, (start, end) in sorted(toward_spam + toward_ham, key=lambda e: -abs(e[0]))
    ]


def _word_ends(clause: str) -> Iterator[int]:
    language = "simplified_chinese"
    if re.search(f"[{_THAI}]", clause):
        language = "thai"
    elif re.search(f"[{_KANA}]", clause):
        language = "japanese"
    return accumulate(map(len, _parser(language).parse(clause[:_MOST_PARTED])))


@cache
def _parser(language: str) -> Any:
    import budoux  # Only explanations in these scripts need its tables.

    return getattr(budoux, f"load_default_{language}_parser")()
