"""Where a message sends its reader: the part that a forger changes in a copy of a true one."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from nearbayes.core.sms.corrections.phone_numbers import phone_numbers
from nearbayes.core.sms.corrections.reading import Message
from nearbayes.core.sms.features.any_script_1.draft import Draft
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.features.any_script_1.links import MARKER
from nearbayes.core.sms.features.any_script_1.sites import Sites, Standing

_UNKNOWN_HOST = "?"  # no row can name it
_DOTTED_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.[\w-]++)+")
_SIGN_OF_A_CONTACT = re.compile(r"[0-9@.](?:(?<!\.)|[^ .])")  # a digit, @, or a dot in a word
_INNER_DOT = re.compile(r"\.[^\W\d]")


def hosts_of(message: Message) -> list[str]:
    """Each link's host as it was typed, since folding gives a look-alike the true one's name."""
    hosts = [link.host for link in message.links]
    text = message.original
    if text.isascii() or not hosts:
        return hosts
    folded = fold(text).lower()
    origins = Draft(text, folded, traced=True).origins
    typed = []
    for host in dict.fromkeys(hosts):
        # With the slash after it, which has look-alikes too.
        places = [each.span() for each in re.finditer(f"{re.escape(host)}/?", folded)]
        typed += [text[origins[a] : origins[b - 1] + 1].lower().rstrip("/") for a, b in places]
        if len(places) < hosts.count(host):  # spaced out, or with a broken dot
            typed.append(_UNKNOWN_HOST)
    return typed


def dotted_names(message: Message) -> list[str]:
    """Besides its links' hosts: in a path, in an email address, or too like two words."""
    rest = message.revised.replace(f"{MARKER} .", "link.")
    for link in message.links:
        rest += f" {unquote(link.path)}"
    return _DOTTED_NAME.findall(rest.lower()) if _INNER_DOT.search(rest) else []


def other_hosts(message: Message, sites: Sites) -> Iterator[str]:
    """Whatever else a phone or a redirect could take for a host."""
    if any("//" in unquote(link.path) for link in message.links):
        yield _UNKNOWN_HOST
    if names := dotted_names(message):
        typed, folded = message.original.lower(), fold(message.original).lower()
        for name in names:
            if not sites.endings.isdisjoint(name.split(".")[1:]):
                is_undisguised = 0 < typed.count(name) == folded.count(name)
                yield name if is_undisguised else _UNKNOWN_HOST


def contacts_of(message: Message, sites: Sites) -> str:
    """Equal for two messages that name the same hosts, addresses and phone numbers."""
    if not (message.links or _SIGN_OF_A_CONTACT.search(message.revised)):
        return ""
    text = " ".join(message.revised.lower().split())
    found = {*phone_numbers(text), *other_hosts(message, sites)}
    if "@" in text:
        found.update(word.strip(".,") for word in text.split() if "@" in word)
    if message.links:
        found.update(hosts_of(message))
    for link in message.links:
        # Where anyone can publish, the path says whose page it is.
        standing = sites.standing(link.host.removeprefix("www."), link.site)
        if standing in (Standing.OPEN, Standing.SHORTENER):
            found.add(link.path.lower().rstrip(".,!)"))
    if _UNKNOWN_HOST in found:
        found.add(message.original)
    return "\n".join(sorted(found))
