"""What a model needs to read a text: the web's sites, and everyday words."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Arrays, Source
from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.reader import Reader
from nearbayes_training.sms.corpora import written
from nearbayes_training.sms.messages import Messages

SITES = Path(__file__).with_name("sites.npz")  # scripts/build-sites writes it.
SITE_SOURCES = [
    Source(
        name="Well-known sites",
        rows=769_582,
        credit="The Chrome UX Report's top million, by Google; and the MISP project's warning "
        "lists of banks, shorteners and open sites; from pymispwarninglists 1.7.0",
        licence="CC BY 4.0; CC0 1.0",
    ),
    Source(
        name="Public Suffix List",
        rows=6_772,
        credit="Mozilla and its contributors; from publicsuffixlist 1.1.2.20261224",
        licence="MPL 2.0",
    ),
]
_WORD = re.compile(r"(?<![\w.-])[a-z]+(?![\w-]|\.\w)")  # It is no part of a host.
_ENDING = re.compile(r"\.([a-z]+)/")
_LEAST_TEXTS = 3
_FEW_ROWS = 2000


def as_lines(names: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(sorted(names)).encode(), np.uint8)


def _uses(pattern: re.Pattern[str], texts: Iterable[str]) -> Counter[str]:
    """How many of the texts hold each match."""
    return Counter(word for text in texts for word in set(pattern.findall(fold(text).lower())))


def _common(uses: Counter[str]) -> NDArray[np.uint8]:
    return as_lines(word for word, count in uses.items() if count >= _LEAST_TEXTS)


@cache
def _prior_knowledge() -> Arrays:
    """The words come from the invented texts, so they hold nothing of a user's."""
    texts = written()
    english = texts[texts.languages == "en"]
    in_chat = _uses(_WORD, english.texts[english.labels == "personal"])
    # After a dot, a word such as "top" is likelier to end a link than to start a sentence.
    in_chat -= _uses(_ENDING, english.texts)
    words = {"everyday_words": _common(_uses(_WORD, texts.texts)), "chat_words": _common(in_chat)}
    with np.load(SITES) as sites:
        return dict(sites) | words | {"learnt_sites": as_lines([])}


def knowledge(messages: Messages) -> Arrays:
    """A site that several of the ham texts link to, and hardly any spam, is well known too.

    When a user gives few rows, each was chosen for a reason, so one is enough for its own host.
    It says nothing of the site's other hosts, which may be strangers'.
    """
    prior = _prior_knowledge()
    reader, has_few = Reader(prior), not messages.own.all() and messages.own.sum() <= _FEW_ROWS
    # Of equal texts, only the last counts.
    rows = dict(zip(messages.texts, zip(messages.spam, messages.own, strict=True), strict=True))
    ham, spam, chosen = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    readings = reader.read_lazily(rows)
    for reading, (is_spam, is_own) in zip(readings, rows.values(), strict=True):
        (spam if is_spam else ham).update({link.site for link in reading.links})
        if is_own and has_few and not is_spam:
            chosen.update({(link.host.removeprefix("www."), link.site) for link in reading.links})
    learnt = {site for site, uses in ham.items() if uses >= _LEAST_TEXTS * (1 + spam[site])}
    learnt |= {host for (host, site), uses in chosen.items() if uses > spam[site]}
    new = [name for name in learnt if not reader.sites.is_well_known(reader.sites.site_of(name))]
    return prior | {"learnt_sites": as_lines(new)}
