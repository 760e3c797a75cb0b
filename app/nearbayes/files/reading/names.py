"""The names that people give to columns and to labels."""

import re
import unicodedata
from collections.abc import Sequence

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes.core.description import Description
from nearbayes.files.reading.options import ReadOptions

# In these patterns, any word that is followed by a space may be abbreviated.
_SCORES = (
    "(clump )?(thickness )?",
    "(uniformity )?(of )?(cell )?size (uniformity )?",
    "(uniformity )?(of )?(cell )?shape (uniformity )?",
    "(marginal )?adhesion ",
    "(single )?epithelial (cell )?(size )?",
    "bare (nuclei |nucleoli )?|nucl(ei)?",
    "bland|(bland |(?=ch?r))(chromatin |cromatin )",
    "normal (nuclei |nucleoli )|nucleol[ie]",
    "mitoses |mitosis",
)


def _abbreviations(word: re.Match[str]) -> str:
    """The start of a word, then any of its later consonants: "ep", "epith", "thk", "sz"."""
    forms = (
        word[1][:cut] + "".join(f"{c}?" for c in word[1][cut:] if c not in "aeiou")
        for cut in range(1, len(word[1]) + 1)
    )
    return f"(?:{'|'.join(forms)})"


def _score_names(pattern: str) -> tuple[str, str]:
    names = "(" + re.sub(r"(\w+) ", _abbreviations, pattern) + ")(score)?(1(to)?10)?"
    return f"(?=[a-z]{{4}}){names}", f"(?=[a-z]{{2}}){names}"


# For each field, its plain names, then names that count only when no column has a plain one.
_COLUMNS = {
    **dict(zip(SCORE_NAMES, map(_score_names, _SCORES), strict=True)),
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
_SPOKEN = re.compile("[?!？！]")


def label_meanings(model: Description) -> dict[str, str]:
    """What each usual spelling of a label means."""
    return {
        word: meaning for meaning, words in model.meanings.items() for word in (meaning, *words)
    }


def plain(cell: str) -> str:
    """A value without its case, padding and full-width forms."""
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def plain_label(cell: str) -> str:
    return re.sub(r"\.0*$", "", plain(cell))


def plain_name(cell: str) -> str:
    """A column's name without its punctuation, or a remark in brackets such as "(1-10)"."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", plain(cell))


def named_columns(row: Sequence[str], reading: ReadOptions) -> dict[str, list[int]]:
    """The fields that `row` names if it is the header, each with the columns that could be it."""
    names = [plain_name(cell) for cell in row]
    if "prediction" in names:  # a scored file's category is the model's opinion, not a label
        names = ["" if name == "category" else name for name in names]
    found = {}
    for field in (*reading.model.fields, "label", "id", *reading.also):
        if field in reading.columns and not reading.columns[field].isdecimal():
            wanted = plain(reading.columns[field])
            tiers = [[at for at, cell in enumerate(row) if wanted and plain(cell) == wanted]]
        else:
            tiers = [
                [at for at, name in enumerate(names) if pattern.fullmatch(name)]
                for pattern in map(re.compile, _COLUMNS.get(field, (field,)))
            ]
        if field == "text" and field not in reading.columns:  # "Text?" is a message
            tiers = [[at for at in tier if not _SPOKEN.search(row[at])] for tier in tiers]
        if any(tiers):
            found[field] = next(filter(None, tiers))
    return found
