"""Disguises that senders use, for measuring how well the model sees through them."""

import re
import string
import unicodedata
from collections.abc import Callable

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _swapping(plain: str, fancy: str) -> Callable[[str], str]:
    table = str.maketrans(plain, fancy)
    return lambda text: text.translate(table)


def _shifting(plain: str, first: int) -> Callable[[str], str]:
    return _swapping(plain, "".join(map(chr, range(first, first + len(plain)))))


def _between_letters(filler: str) -> Callable[[str], str]:
    return lambda text: re.sub(r"(?<=[A-Za-z])(?=[A-Za-z])", filler, text)


def _breaking_links(dot: str) -> Callable[[str], str]:
    host = re.compile(r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*\.[a-z]{2,}\b")
    return lambda text: host.sub(lambda found: found[0].replace(".", dot), text)


_SMALL_CAPITALS = "abcdefghijklmnoprstuvwyz"
DISGUISES: dict[str, Callable[[str], str]] = {
    "zero-width spaces": "\u200b".join,
    "control characters": _between_letters("\x01"),
    "combining marks": _between_letters("\u0336\u0301"),
    "full-width": _shifting("".join(map(chr, range(0x21, 0x7F))), 0xFF01),
    "mathematical bold": _shifting(_LETTERS, 0x1D400),
    "small capitals": _swapping(
        _SMALL_CAPITALS,
        "".join(unicodedata.lookup(f"LATIN LETTER SMALL CAPITAL {c}") for c in _SMALL_CAPITALS),
    ),
    "Cyrillic look-alikes": _swapping("aceijopsxyABCEHKMOPTX", "асеіјорѕхуАВСЕНКМОРТХ"),
    "Greek look-alikes": _swapping("aikopvABEHIKMNOPTXYZ", "αικορνΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
    "spaced": " ".join,
    "spaced, with no gap between words": _between_letters(" "),
    "dotted": _between_letters("."),
    "blank lines": lambda text: "\n" * 50 + text.replace(" ", "\n\n\n") + "\n" * 50,
    **{
        f"links broken with {dot!r}": _breaking_links(dot)
        for dot in (". ", " .", " . ", " dot ", "[.]", "(dot)", "&#46;")
    },
}
