"""Finding variables that were meant to be ours. NEARBAYES_API_KEY would leave the service open."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

PREFIX = "NEARBAYES_"
# What Kubernetes sets in every pod for a Service named nearbayes, nearbayes-api and so on.
_KUBERNETES = re.compile(r".*_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_\w+)?)")
SERVICE_ADDRESS = re.compile(r"(tcp|udp|sctp)://.*")


def _letters(name: str) -> str:
    return re.sub("[^A-Z]", "", name.upper())


def near_misses(
    variables: Iterable[tuple[str, str]], ours: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yields each foreign variable whose name is nearly one of ours, with the names it may mean.

    The prefix is judged apart from the rest, or it would make every name look alike.
    """
    prefix = _letters(PREFIX)
    by_ending = {_letters(name).removeprefix(prefix): name for name in ours}
    for name, value in variables:
        start, ending = _letters(name)[: len(prefix)], _letters(name)[len(prefix) :]
        if not get_close_matches(start, [prefix], cutoff=0.75):
            continue
        if _KUBERNETES.fullmatch(name) or SERVICE_ADDRESS.fullmatch(value):
            continue
        containing = [each for each in by_ending if len(ending) > 2 and ending in each]
        if close := containing or get_close_matches(ending, by_ending, n=1, cutoff=0.7):
            yield name, [by_ending[each] for each in close]
