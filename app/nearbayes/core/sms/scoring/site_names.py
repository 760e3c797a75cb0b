"""Grading an unknown site by how much its name looks like a scam's."""

from functools import lru_cache
from itertools import repeat

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.text.links import HOSTS_REMEMBERED

GRADES = 9
"""They run from 0, the likeliest to be genuine, and each is one more in log odds."""
POINTS_A_GRADE = 100
_RUN = 3  # characters


def traits_of(host: str) -> list[str]:
    """Its ending, its length, and each run of a few characters."""
    host = f"^{host.removeprefix('www.')}$"
    runs = [host[start : start + _RUN] for start in range(len(host) - _RUN + 1)]
    return [*runs, f"ending {host.rpartition('.')[2]}", f"length {min(len(host) // 2, 20)}"]


def grade_of(points: int) -> int:
    return min(max(round(points / POINTS_A_GRADE) + GRADES // 2, 0), GRADES - 1)


class SiteNames:
    """A logistic regression, whose weights are whole points so that every Python sums alike."""

    def __init__(self, arrays: Arrays) -> None:
        traits = arrays["name_traits"].tobytes().decode().split("\n")
        self._points = dict(zip(traits, arrays["name_points"].tolist(), strict=True))
        self.grade = lru_cache(HOSTS_REMEMBERED)(self._grade)

    def _grade(self, host: str) -> int:
        return grade_of(sum(map(self._points.get, traits_of(host), repeat(0))))
