"""Which encoding a file's text is in."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, TextIO

from nearbayes.files.reading.options import TableError

_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WINDOWS = ["cp874", "cp932", "gb18030", "cp949", "big5", *(f"cp{n}" for n in range(1250, 1259))]
_ENCODINGS = ["utf-8", *_WIDE, *_WINDOWS]
_BINARY_FORMATS = {"application/vnd.apache.parquet": "Parquet", "application/x-sqlite3": "SQLite"}
# A lone £ is also the Polish Ł, so a near tie goes to the commonest code page.
_COMMONEST, _NEAR_BEST = "cp1252", 0.7
_LEAST_CONFIDENCE = 0.01  # below this, the text reads as no language


def encoding_of(file: IO[bytes], given: str | None) -> str:
    """An encoding in which the whole file decodes, so that no refusal comes after output."""
    file.seek(0)
    start = file.read(1 << 16)
    if start.startswith(b"\x1f\x8b"):  # chardet takes a small gzip file for UTF-16.
        raise _binary_refusal("gzip")
    # Zero bytes are the mark of UTF-16, or of a binary file, which `_detect` refuses.
    wide = _detect(start) if start.count(0) > 1 else None
    encoding = given or (wide if wide in _WIDE else "utf-8")
    line = _first_bad_line(file, encoding)
    if line and encoding == "utf-8" and not given:
        encoding = _code_page(file, line)
        line = _first_bad_line(file, encoding)
    if line:
        raise TableError(f"line {line} isn't {encoding}. Mend it, or name the right --encoding")
    return encoding


def _code_page(file: IO[bytes], bad_line: int) -> str:
    """chardet gets only the lines that aren't ASCII. Among many others, a few go unnoticed."""
    with _opened(file, "ascii") as text:
        telling = islice((line for line in text if not line.isascii()), 10_000)
        lines = [line.encode("ascii", "surrogateescape") for line in telling]
    if 10 * sum(map(_is_mostly_utf_8, lines)) >= len(lines):
        raise TableError(
            f"line {bad_line} isn't UTF-8, though other text in it seems to be. "
            "Mend that line, or if none of it is UTF-8, name the --encoding"
        )
    return _detect(b"".join(lines))


def _detect(content: bytes) -> str:
    """UTF-8 if nothing fits, so that the strict decode names the first line that isn't."""
    import chardet  # slow to import

    guesses = chardet.detect_all(
        content, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False
    )
    best = guesses[0]
    if best["encoding"] is None:
        raise _binary_refusal(str(best["mime_type"]))
    near = [g["encoding"] for g in guesses if g["confidence"] >= _NEAR_BEST * best["confidence"]]
    if best["confidence"] >= _LEAST_CONFIDENCE:
        return _COMMONEST if _COMMONEST in near else best["encoding"]
    # A few accents say nothing of a language, but whole lines should.
    few = sum(byte > 127 for byte in content) < 10 * len(content.splitlines())
    return _COMMONEST if few and _COMMONEST in near else "utf-8"


def _binary_refusal(kind: str) -> TableError:
    return TableError(
        f"it is neither text nor a workbook, but binary ({_BINARY_FORMATS.get(kind, kind)}). "
        "Unzip it if it is compressed, or else export its table as CSV"
    )


def _is_mostly_utf_8(line: bytes) -> bool:
    text = line.decode(errors="replace")
    return 2 * text.count("\ufffd") <= sum(not character.isascii() for character in text)


def _first_bad_line(file: IO[bytes], encoding: str) -> int | None:
    number = 1
    with _opened(file, encoding) as text:
        try:
            for line in text:
                line.encode()  # which fails on the surrogate that stands for a bad byte
                number += 1
        except UnicodeError:
            return number
    return None


@contextmanager
def _opened(file: IO[bytes], encoding: str) -> Iterator[TextIO]:
    """The file's text from the top. The file stays open afterwards."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "surrogateescape")
    yield text
    text.detach()
