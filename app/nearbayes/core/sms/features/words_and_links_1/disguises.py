"""Undoing the tricks that hide words from a filter but not from a reader."""

import re
import string

from disarm import Script, detect_scripts, strip_obfuscation

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_BEYOND_LATIN = re.compile(r"[^\W\d\x00-\u024f]")
# Single characters with the same separator between them: s p a c e d, d.o.t.t.e.d
SPACED_RUN = re.compile(r"(?<![^\W_])\S([ .*_-])\S(?![^\W_])(?:\1\S(?![^\W_]))*")
# A letter or digit as "a" and all else as a space, to spot such a run without a regex.
_OUTLINE = bytes(
    ord("a" if chr(code) in string.ascii_letters + string.digits else " ") for code in range(256)
)


def unmask(text: str) -> str:
    """Drop invisible characters and accents; fold styled and look-alike letters by shape."""
    if not text.isprintable():
        text = _CONTROLS.sub("", text)
    if text.isascii():
        return text
    text = text.replace("€", " eur ")  # by shape it would be an e
    if _BEYOND_LATIN.search(text):
        words = text.split(" ")
        scripts = [() if word.isascii() else detect_scripts(word) for word in words]
        foreign = [bool(each) and Script.LATIN not in each for each in scripts]
        # Among many mixed words, a word made only of look-alikes is one more disguise.
        if sum(foreign) > sum(len(each) > 1 for each in scripts):
            pairs = zip(words, foreign, strict=True)
            return " ".join(word if keep else strip_obfuscation(word) for word, keep in pairs)
    # Folding collapses white space, but a wide gap is what parts two s p a c e d  w o r d s.
    return "  ".join(map(strip_obfuscation, text.split("  ")))


def is_spaced_out(text: str) -> bool:
    return b" a a a a " in f" {text} ".encode().translate(_OUTLINE)


def close_up(run: re.Match[str]) -> str:
    return run[0][::2]
