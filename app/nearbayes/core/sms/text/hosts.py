"""A host's one spelling: that of the WHATWG URL standard, which browsers follow."""

import re
from ipaddress import ip_address, ip_network

import ada_url

from nearbayes.core.sms.text.folding import fold

_IP_ADDRESS = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}|\[[0-9a-f:]+\]")
# The standard leaves such a host as it is, and to see that is ten times quicker than to parse it.
_PLAIN_HOST = re.compile(r"(?!.*xn--)[a-z0-9.-]+\.[a-z]+")
_LATIN = re.compile(r"[\x00-\u024f\u1e00-\u1eff]*")
_LOCAL_ENDINGS = (".local", ".localhost", ".lan", ".internal", ".home.arpa")
# These are listed because Python's own `is_private` has changed between its releases.
_LOCAL_NETWORKS = [
    ip_network(each)
    for each in """10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16
    ::1 fc00::/7 fe80::/10""".split()
]


def standard_host(address: str) -> str:
    """Where a browser goes for `http://` and this address, or nothing if it would refuse.

    The host is in lower case and Punycode, and has no final dot.
    """
    if _PLAIN_HOST.fullmatch(address):
        return address
    try:
        return ada_url.URL(f"http://{address}").hostname.rstrip(".")
    except ValueError:
        return ""


def as_seen(host: str) -> str:
    """What a reader takes a standard host for: folded, and without Punycode."""
    return fold(ada_url.idna.decode(host)).lower() if _is_punycode(host) else host


def is_look_alike(host: str) -> bool:
    """Whether a standard host borrows from other scripts to pass for plain letters."""
    if not _is_punycode(host):
        return False
    return as_seen(host).isascii() and not _LATIN.fullmatch(ada_url.idna.decode(host))


def _is_punycode(host: str) -> bool:
    """A host that the standard refused may have other letters too, and can't be decoded."""
    return "xn--" in host and host.isascii()


def is_ip_address(host: str) -> bool:
    return not host[-1:].isalpha() and bool(_IP_ADDRESS.fullmatch(host))


def is_local(host: str) -> bool:
    """Whether a standard host can be reached only from inside a home or an office."""
    if is_ip_address(host):
        address = ip_address(host.strip("[]"))
        return any(address in network for network in _LOCAL_NETWORKS)
    return "." not in host or host.endswith(_LOCAL_ENDINGS)


def parents_of(host: str) -> list[str]:
    """The host itself, and then each shorter name that it ends with."""
    names = [host]
    while host := host.partition(".")[2]:
        names.append(host)
    return names
