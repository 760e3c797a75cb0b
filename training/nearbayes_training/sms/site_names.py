"""Learning to tell a scam's host from a genuine site's by its name alone."""

from collections.abc import Callable, Container, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.scoring.site_names import POINTS, traits_of
from nearbayes.core.sms.text.reader import Reader, Reading
from nearbayes.core.sms.text.sites import Reputation, lines_of
from nearbayes_training.sms.corpora import written
from nearbayes_training.sms.kinds import labels_of
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages

GENUINE_HOSTS = Path(__file__).with_name("genuine_hosts.npz")  # scripts/build-sites writes it.
_LEAST_HOSTS = 5  # A rarer trait isn't worth its memory.
_REAL_SHARE = 0.3  # The real sites' hosts together weigh this much beside the corpora's.
_FREEDOM = 0.1  # This is scikit-learn's C. Looser fits did worse on real scams' hosts.
NameFitter = Callable[[Container[str]], Arrays]
"""Gives the arrays that the server's `SiteNames` reads, learnt without the given hosts."""


def name_fitter(corpora: Messages, readings: Iterable[Reading]) -> NameFitter:
    """Corpora with no scam can't teach names, so the invented texts then stand in for them."""
    if "scam" in labels_of(corpora.labels):
        return _NameLearner(corpora, readings).fit
    return lambda _without: _from_invented_texts()


@cache
def _from_invented_texts() -> Arrays:
    readings = Reader(knowledge(written())).read_lazily(written().texts)
    return _NameLearner(written(), readings).fit(without=())


class _NameLearner:
    """Learns from real sites' hosts and from the unknown hosts in the corpora, never a user's."""

    def __init__(self, corpora: Messages, readings: Iterable[Reading]) -> None:
        self._is_a_scams: dict[str, bool] = {}
        is_scam = labels_of(corpora.labels) == "scam"
        for reading, spam, scam in zip(readings, corpora.spam, is_scam, strict=True):
            # An advert may link to a genuine shop or to a casino, so it teaches nothing.
            if scam or not spam:
                for link in reading.links:
                    if link.reputation == Reputation.UNKNOWN:
                        self._is_a_scams[link.host] = bool(scam)
        hosts = [*self._is_a_scams, *_genuine_hosts()]
        self._counter = CountVectorizer(analyzer=traits_of, min_df=_LEAST_HOSTS, dtype=np.float64)
        self._traits = self._counter.fit_transform(hosts)

    def fit(self, without: Container[str]) -> Arrays:
        is_scam = np.array([*self._is_a_scams.values(), *[False] * len(_genuine_hosts())])
        weights = np.full(len(is_scam), _REAL_SHARE * len(self._is_a_scams) / len(_genuine_hosts()))
        weights[: len(self._is_a_scams)] = [host not in without for host in self._is_a_scams]
        model: Any = LogisticRegression(
            C=_FREEDOM, solver="liblinear", fit_intercept=False, tol=1e-6
        )
        model.fit(self._traits, is_scam, weights)
        points = np.round(model.coef_[0] * POINTS).astype(np.int16)
        traits = "\n".join(self._counter.get_feature_names_out()[points != 0])
        return {
            "name_traits": np.frombuffer(traits.encode(), np.uint8),
            "name_points": points[points != 0],
        }


@cache
def _genuine_hosts() -> list[str]:
    with np.load(GENUINE_HOSTS) as arrays:
        return sorted(lines_of(arrays, "hosts"))
