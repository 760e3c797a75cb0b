"""The names that people give to columns and to labels."""

import re
import unicodedata
from collections.abc import Sequence

from nearbayes.core.cancer.inputs import SCORE_NAMES
from nearbayes.core.description import Description
from nearbayes.files.reading.options import ReadOptions

OPTIONAL = ("bare_nuclei", "id")

_UNIFORM = "(?:u|uni|unif|uniform|uniformity)?(?:of)?"
_SCORES = (
    "ct|clump|(cl|clump)?thick(ness)?",
    f"uo?csize|{_UNIFORM}(cell)?size{_UNIFORM}",
    f"uo?csh|uo?cshape|{_UNIFORM}(cell)?shape{_UNIFORM}",
    "ma|(m|marg|margin|marginal)?adh(es|esion)?",
    "secs|(s|single)?(e|epi|epit|epith|epithelial)(c|cell)?size|(single)?epith(elial)?(cell)?",
    "bn|bare.*|b?nucl(ei)?",
    "bc|bland|(b|bl|bland)?ch?rom(atin)?",
    "nn|(n|norm|normal)?nucleol[ie]|norm(al)?nuc(l|lei)?",
    "mit|mitos[ei]s",
)
# For each field, its plain names, then names that count only when no column has a plain one.
_COLUMNS = {
    **{
        name: (f"({pattern})(score)?(1(to)?10)?",)
        for name, pattern in zip(SCORE_NAMES, _SCORES, strict=True)
    },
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
    for field in (*reading.model.fields, "label", "id"):
        if field in reading.columns and not reading.columns[field].isdecimal():
            wanted = plain(reading.columns[field])
            tiers = [[at for at, cell in enumerate(row) if wanted and plain(cell) == wanted]]
        else:
            tiers = [
                [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]
                for pattern in _COLUMNS[field]
            ]
        if any(tiers):
            found[field] = next(filter(None, tiers))
    return found
