"""What a row of each kind may hold, and the one spelling in which it is kept."""

import re
from collections.abc import Callable

from nearbayes.core.answers import CorrectionKind
from nearbayes.core.sms.corrections.contacts import address_of
from nearbayes.core.sms.corrections.rows import Row
from nearbayes.core.sms.text.hosts import is_ip_address, standard_host
from nearbayes.core.sms.text.reader import Reader
from nearbayes.core.sms.text.senders import read_sender

_HOST = re.compile(r"(?i)(?:https?://|\*?\.)?(\[[0-9a-f:.]+\]|[^/\\?#@:]+)/?")
_LINK = re.compile(r"(?i)(?:https?://)?([^/\\?#@]+)([/?][!-~]+)")
_ROUNDED = re.compile(r"[0-9.,]+[eE]\+[0-9]+")
_STANDARD_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})+")


def _host(cell: str) -> str:
    found = _HOST.fullmatch(cell.strip())
    if not (found and _is_a_host(host := standard_host(found[1]))):
        raise ValueError("A host is like relay-app.example, with no path or port")
    return host


def _link(cell: str) -> str:
    found = _LINK.fullmatch(cell.strip())
    if not (found and _is_a_host(host := standard_host(found[1]))):
        raise ValueError("A link is like bit.ly/3RmK2ls. With no path, use the column host")
    return address_of(host, found[2])


def _phone(cell: str) -> str:
    _refuse_rounded(cell)
    number = read_sender(cell)
    if not number or number.form not in ("phone", "short_code") or len(number.address) < 3:
        raise ValueError("A phone is like +44 20 7946 0957, with no letters. Save it as text")
    return number.address


def _sender(cell: str) -> str:
    _refuse_rounded(cell)
    if not (sender := read_sender(cell)):
        raise ValueError("A sender can't be invisible, or a blank such as NULL")
    return sender.address


def _refuse_rounded(cell: str) -> None:
    if _ROUNDED.fullmatch(cell.strip()):
        raise ValueError("A spreadsheet has rounded its number. Type it again, and save it as text")


def _is_a_host(host: str) -> bool:
    return bool(_STANDARD_NAME.fullmatch(host)) or is_ip_address(host)


SPELLINGS: dict[CorrectionKind, Callable[[str], str]] = {
    "text": str,
    "host": _host,
    "link": _link,
    "phone": _phone,
    "sender": _sender,
}
"""Each raises a ValueError that says what is wrong, and never repeats the cell."""


def misplaced_trust(rows: list[Row]) -> str | None:
    """Why a row must not trust its host, if there is such a row."""
    if trusted := [row for row in rows if row.kind == "host" and not row.blocks]:
        sites = Reader.bundled().sites
        for row in trusted:
            if sites.is_shared(row.value):
                return (
                    f"row {row.number}: Anyone can get a name or a page on that host, so trusting "
                    "it would let any scam through. Trust a longer name, or use the column link"
                )
    return None
