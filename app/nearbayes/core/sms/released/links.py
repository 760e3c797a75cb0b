"""Describing the links in a text by their form. A link is never fetched."""

import re

from nearbayes.core.sms.text.hosts import standard_host

_MAYBE_LINK = re.compile(r"\.(?:[a-z][a-z]|\d+\.\d)")
# Every repeat is bounded, so a text of dots and letters takes linear time.
_LINK = re.compile(
    r"(?<![a-z0-9-])(?:(https?)://|([a-z0-9_.+-]{1,64}+@))?((?:[a-z0-9-]{1,63}+\.){1,8})"
    r"([a-z]{2,12}+|\d{1,3}+)(?![a-z0-9])(?::\d{1,5})?(/\S*|\?\w\S*)?"
)
# This is a host that _LINK would cut short, as it has more than ASCII's letters before its path.
_UNUSUAL_HOST = re.compile(r"://(?=[!-.0-~]{0,253}?(?:%|[^ -~]))([^ /]{1,253}+)(?=/)")
# Endings that mark a link even with no scheme or path. Not "in", "me" or "us": see you.in town
_SURE_ENDINGS = frozenset(
    "app au bet biz ca casino cc cfd click club cn co com cyou edu fun gov icu info io link live "
    "ly mobi net online org ph pro ru sbs shop site store top tv uk vip win xyz".split()
)
_REGISTRIES = frozenset(("ac", "co", "com", "edu", "gov", "net", "org"))  # as in co.uk
_CONSONANTS = re.compile(r"[^aeiouy-]{4}")


def take_links(text: str, features: set[str]) -> str:
    """Add the features of a lower-case text's links, and put a marker in their place."""

    def describe(link: re.Match[str]) -> str:
        scheme, mailbox, host, ending, path = link.groups("")
        if mailbox and not path:
            features.add(f"MAIL {host}{ending}")
            return " @ "
        labels = host.split(".")[:-1]
        www = labels[0] == "www" and len(labels) > 1
        if ending.isdigit():
            if len(labels) != 3 or not (scheme or path) or not labels[0].isdigit():
                return link[0]
            ending = "ip"
        elif not (scheme or path or www or ending in _SURE_ENDINGS or labels[-1] in _REGISTRIES):
            return link[0]
        if len(labels) > 1 + www and labels[-1] in _REGISTRIES:
            ending = f"{labels.pop()}.{ending}"
        name = labels[-1]
        features.update(
            (
                f"ENDING {ending}",
                f"HOST {name}.{ending}",
                f"HOST LENGTH {min(len(name) // 3, 6)}",
                f"SCHEME {scheme} {www}",
                f"PATH LENGTH {min(len(path.rstrip('.,)')).bit_length(), 5)}",
            )
        )
        if subdomains := len(labels) - www - 1:
            features.add(f"SUBDOMAINS {min(subdomains, 2)}")
        if hyphens := host.count("-"):
            features.add(f"HYPHENS {min(hyphens, 2)}")
        if not host.replace("-", "").replace(".", "").isalpha():
            features.add("HOST DIGITS")
        if _CONSONANTS.search(name):
            features.add("HOST UNPRONOUNCEABLE")
        return " _ "

    text = _UNUSUAL_HOST.sub(lambda host: f"://{standard_host(host[1]) or host[1]}", text)
    if not _MAYBE_LINK.search(text):
        return text
    return " ".join([_LINK.sub(describe, w) if "." in w[:-1] else w for w in text.split()])
