"""Which encoding a file is read in: the one that its user names, or one that is sure."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from nearbayes.files.reading.options import TableError

_BLOCK = 1 << 16
_SAMPLE_LINES = 1000
# Even on one message, Windows-1252 gets over this share of chardet's best score if it is right.
_NEAR_BEST = 0.7
_WORTH_NAMING = 0.05
# What UTF-8 makes of accents, symbols and other scripts, and Western text hardly ever holds.
_UTF_8 = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|[\xe0-\xf0][\x80-\xbf]{2}|([\xc6-\xdf][\x80-\xbf]){2}"
)
# Bytes that don't decode become a lone surrogate, which no decoded text holds.
_MARK, _MARK_ERRORS = "\udc80", "nearbayes.mark"
codecs.register_error(_MARK_ERRORS, lambda error: (_MARK, error.end))


def encoding_of(file: IO[bytes], given: str | None) -> str:
    """An encoding in which the whole file decodes, so that no refusal comes after output."""
    file.seek(0)
    start = file.read(_BLOCK)
    marked = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = given or ("utf-16" if marked else "utf-8")
    if encoding == "utf-8" and start.count(0) > max(len(start) // 100, 1):
        raise TableError("it is neither text nor a workbook. If it is text, name its --encoding")
    line = _first_bad_line(file, encoding)
    if line is None:
        return encoding
    if encoding != "utf-8" or given:
        raise TableError(f"line {line} isn't {encoding}. Mend it, or name another --encoding")
    return _windows_1252(file, line)


def _windows_1252(file: IO[bytes], line: int) -> str:
    """The one older encoding that is read unasked, if nothing speaks for another."""
    import chardet

    lines = (line for block in _blocks(file) for line in block.splitlines(keepends=True))
    sample = b"".join(islice((each for each in lines if not each.isascii()), _SAMPLE_LINES))
    best, *others = chardet.detect_all(sample, ignore_threshold=True, prefer_superset=True)
    western = any(
        sample.decode(guess["encoding"], "replace") == sample.decode("cp1252", "replace")
        for guess in (best, *others)
        if guess["encoding"] and guess["confidence"] >= _NEAR_BEST * best["confidence"]
    )
    mixed = any(map(_UTF_8.search, _blocks(file)))
    if western and not mixed and _first_bad_line(file, "cp1252") is None:
        return "cp1252"
    advice = "name the --encoding"
    # Naming an encoding would garble a file that is mostly UTF-8.
    decoded = sample.decode(errors="replace")
    foreign = 2 * decoded.count("\ufffd") > sum(not each.isascii() for each in decoded)
    if foreign and not western and best["encoding"] and best["confidence"] > _WORTH_NAMING:
        advice = f"name the encoding: it may be --encoding {best['encoding'].lower()}"
    raise TableError(f"line {line} isn't UTF-8. Mend it, or if no line is UTF-8, {advice}")


def _first_bad_line(file: IO[bytes], encoding: str) -> int | None:
    file.seek(0)
    text, line = io.TextIOWrapper(file, encoding, _MARK_ERRORS), 1
    try:
        while block := text.read(_BLOCK):
            sound, mark, _ = block.partition(_MARK)
            line += sound.count("\n")
            if mark:
                return line
    except UnicodeError:  # UTF-16 without its byte-order mark
        return line
    finally:
        text.detach()
    return None


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
