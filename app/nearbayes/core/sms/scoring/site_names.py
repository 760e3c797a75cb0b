"""Grading an unknown site by how much its name looks like a scam's."""

import re
from functools import lru_cache
from itertools import repeat

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.text.hosts import is_look_alike
from nearbayes.core.sms.text.links import HOSTS_REMEMBERED

GRADES = 9
"""They run from 0, the likeliest to be genuine, to the likeliest to be a scam's."""
POINTS = 100
"""This many make 1 in log odds."""
# Real scams' hosts look plainer than the invented ones, so the grades lie below even odds.
_LOWEST_POINTS, _POINTS_A_GRADE = -200, 30
_RUN = 3  # characters
_MIXED = re.compile(r"[0-9](?<=[a-z].)[0-9]*[a-z]")


def traits_of(host: str) -> list[str]:
    """Its ending, each run of a few characters, and whether digits stand among its letters."""
    host = f"^{host.removeprefix('www.')}$"
    runs = [host[start : start + _RUN] for start in range(len(host) - _RUN + 1)]
    return [*runs, f"ending {host.rpartition('.')[2]}", f"mixed {bool(_MIXED.search(host))}"]


class SiteNames:
    """A logistic regression, whose weights are whole points so that every Python sums alike."""

    def __init__(self, arrays: Arrays) -> None:
        traits = arrays["name_traits"].tobytes().decode().split("\n")
        self._points = dict(zip(traits, arrays["name_points"].tolist(), strict=True))
        self.grade = lru_cache(HOSTS_REMEMBERED)(self._grade)

    def _grade(self, host: str) -> int:
        if is_look_alike(host):
            return GRADES - 1
        points = sum(map(self._points.get, traits_of(host), repeat(0)))
        return min(max((points - _LOWEST_POINTS) // _POINTS_A_GRADE, 0), GRADES - 1)
