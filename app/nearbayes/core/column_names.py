"""The names that people give to columns, in files and data frames alike."""

import re
import unicodedata
from collections.abc import Sequence

# In these patterns, any word that is followed by a space may be abbreviated.
_SCORES = {
    "clump_thickness": "(clump )?(thickness )?",
    "cell_size_uniformity": "(uniformity )?(of )?(cell )?size (uniformity )?",
    "cell_shape_uniformity": "(uniformity )?(of )?(cell )?shape (uniformity )?",
    "marginal_adhesion": "(marginal )?adhesion ",
    "single_epithelial_cell_size": "(single )?epithelial (cell )?(size )?",
    "bare_nuclei": "bare (nuclei |nucleoli )?|nucl(ei)?",
    "bland_chromatin": "bland|(bland |(?=ch?r))(chromatin |cromatin )",
    "normal_nucleoli": "normal (nuclei |nucleoli )|nucleol[ie]",
    "mitoses": "mitoses |mitosis",
}


def _abbreviations(word: re.Match[str]) -> str:
    """The start of a word, then any of its later consonants: "ep", "epith", "thk", "sz"."""
    forms = (
        word[1][:cut] + "".join(f"{c}?" for c in word[1][cut:] if c not in "aeiou")
        for cut in range(1, len(word[1]) + 1)
    )
    return f"(?:{'|'.join(forms)})"


def _score_names(pattern: str) -> tuple[str, str]:
    """Names of four letters or more, then those of two or three, such as CT."""
    names = "(" + re.sub(r"(\w+) ", _abbreviations, pattern) + ")(score)?(1(to)?10)?"
    return f"(?=[a-z]{{4}}){names}", f"(?=[a-z]{{2}}){names}"


# For each field, its usual names, then names that count only when no column has a usual one.
# A field that isn't here goes by its own name.
_NAMES = {
    **{score: _score_names(pattern) for score, pattern in _SCORES.items()},
    "text": (
        "(text|sms|message|msg)s?|(text|sms|message|msg)?(text|message|body|content)",
        "txt|sentence",
    ),
    "label": (
        "(true|class|spam)?labels?|class|diagnosis|target|truth|(is)?(spam|malignant)",
        "category|type|classification|outcome|result|y",
    ),
    "id": (
        "(patient|subject)(id|no|number|code)?|mrn",
        "id(number)?|(sample|case)(id|no|code|number|codenumber)?|code(number)?",
    ),
}


def plain(cell: str) -> str:
    """A cell without its case, padding and full-width forms."""
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def plain_name(cell: str) -> str:
    """A column's name without its punctuation, or a remark in brackets such as "(1-10)"."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", plain(cell))


def columns_named(field: str, plain_names: Sequence[str]) -> list[int]:
    """The places of the columns that could be `field`."""
    for pattern in map(re.compile, _NAMES.get(field, (field,))):
        if places := [at for at, name in enumerate(plain_names) if pattern.fullmatch(name)]:
            return places
    return []
