"""Where a message sends its reader: the part that a forger changes in a copy of a true one."""

import re
from urllib.parse import unquote

from nearbayes.core.sms.text.folding import fold
from nearbayes.core.sms.text.hosts import standard_host
from nearbayes.core.sms.text.links import MARKER, Link
from nearbayes.core.sms.text.phones import dialled
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.sites import Reputation, Sites

_IN_A_NAME = r"[^\x00-,./:-@\[-^`{-\x7f]"  # It is anything but ASCII's spaces and symbols.
_DOTTED_NAME = re.compile(rf"(?<!{_IN_A_NAME}){_IN_A_NAME}++(?:\.{_IN_A_NAME}++)+")
_INNER_DOT = re.compile(r"\.[^ .0-9]")
_AFTER_A_LINK = ".,;:!?)]>*'\"/"


def address_of(host: str, path: str) -> str:
    """A link's one spelling: without its scheme, its `www.` or the punctuation after it."""
    path = unquote(path.lstrip(".")).rstrip(_AFTER_A_LINK)
    return host.removeprefix("www.") + path


def other_hosts(reading: Reading, sites: Sites) -> list[str]:
    """What else a phone or a redirect could take for a host, besides those of the links.

    These are in a link's path, in an email address, or too like two words to count as a link.
    """
    return [standard_host(name) or name for name in _dotted_names(reading, sites)]


def is_as_typed(link: Link, reading: Reading) -> bool:
    """Whether the link needed no repair, and has no look-alike letter in its path."""
    return not link.is_repaired and link.path.rstrip(_AFTER_A_LINK) in reading.original


def is_in_doubt(reading: Reading, sites: Sites) -> bool:
    """Whether a phone might take the reader somewhere else than the reading says."""
    for link in reading.links:
        if not is_as_typed(link, reading) or "//" in unquote(link.path):
            return True
    names = _dotted_names(reading, sites)
    if not names or reading.original.isascii():
        return False
    # Folding gives a look-alike the true host's name.
    typed, folded = reading.original.lower(), fold(reading.original).lower()
    return any(typed.count(name) != folded.count(name) for name in set(names))


def contacts_of(reading: Reading, sites: Sites) -> str:
    """It is equal for two messages that name the same hosts, addresses and phone numbers."""
    if is_in_doubt(reading, sites):
        return reading.original
    found = {*map(dialled, reading.phones), *other_hosts(reading, sites)}
    found.update(word.strip(".,") for word in reading.words.lower().split() if "@" in word)
    for link in reading.links:
        # Where anyone can publish, the path says whose page it is.
        is_open = link.reputation in (Reputation.OPEN, Reputation.SHORTENER)
        is_shared = is_open or sites.is_shared(link.host)
        found.add(link.user + address_of(link.host, link.path if is_shared else ""))
    return "\n".join(sorted(found))


def _dotted_names(reading: Reading, sites: Sites) -> list[str]:
    rest = reading.words.lower().replace(f"{MARKER} .", "link.").replace(" dot ", ".")
    for link in reading.links:
        rest += f" {unquote(link.path)}"
    if not _INNER_DOT.search(rest):
        return []
    names = _DOTTED_NAME.findall(rest.lower())
    return [name for name in names if any(map(sites.is_ending, name.split(".")[1:]))]
