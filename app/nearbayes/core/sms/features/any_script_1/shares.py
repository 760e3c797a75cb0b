"""Sharing a text's log odds among its pieces, so that an explanation adds up to the answer."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Floats
from nearbayes.core.sms.explanation import telling_pieces
from nearbayes.core.sms.features.any_script_1.draft import Draft
from nearbayes.core.sms.features.any_script_1.hashing import BETWEEN, Tokens
from nearbayes.core.sms.features.any_script_1.links import MARKER, Link
from nearbayes.core.sms.features.any_script_1.terms import link_keys

# A s p a c e d word is one piece, and so is a clause in a script without spaces.
_PIECE = re.compile(r"(?:\S ){3,}\S(?!\S)|[^\s、。，！？；]+[、。，！？；]*")
_WAY = (np.arange(256)[:, None] + 0.5) / 256


def _sides(joint: Floats, spam: NDArray[np.bool_]) -> tuple[Any, Any]:
    return np.logaddexp.reduce(joint.T[~spam]), np.logaddexp.reduce(joint.T[spam])


def shares_along_the_way(
    plain_priors: Floats, evidence: Floats, linked_priors: Floats, spam: NDArray[np.bool_]
) -> tuple[float, Floats, float]:
    """Integrated gradients, from no terms to all of them.

    Gives the log odds before any term, their mean slope along each kind's evidence, and what the
    links' standing adds.
    """

    def log_odds(joint: Floats) -> float:
        of_ham, of_spam = _sides(joint, spam)
        return float(of_spam - of_ham)

    joints = plain_priors + _WAY * evidence
    of_ham, of_spam = _sides(joints, spam)
    within_side = np.exp(joints - np.where(spam, of_spam[:, None], of_ham[:, None]))
    slopes = within_side.mean(axis=0) * np.where(spam, 1, -1)
    for_links = log_odds(linked_priors + evidence) - log_odds(plain_priors + evidence)
    return log_odds(plain_priors), slopes, for_links


def pieces_of(
    draft: Draft,
    links: list[Link],
    tokens: Tokens,
    pushes: Floats,
    for_links: float,
    at_start: float,
) -> list[dict[str, Any]]:
    """`pushes` are by term: the tokens', the pairs', then the links'."""
    spans = [piece.span() for piece in _PIECE.finditer(draft.original)]
    if not (spans and draft.origins):
        return []
    in_piece = np.searchsorted([start for start, _ in spans], draft.origins, "right").clip(1) - 1
    # The STARTs at either end count with the token beside them.
    places = tokens.places.copy()
    places[0], places[-1] = places[1], places[-2]
    of_tokens = in_piece.take(places + 1 - len(BETWEEN), mode="clip")
    of_links = in_piece[[marker.start() for marker in re.finditer(MARKER, draft.text)]]
    count = len(tokens.keys)
    halves = pushes[count : 2 * count] / 2

    weights = np.full(len(spans), at_start / len(spans))
    np.add.at(weights, of_tokens[:-1], pushes[:count] + halves)
    np.add.at(weights, of_tokens[1:], halves)
    if links:
        sizes = [len(link_keys(link)) for link in links]
        np.add.at(weights, of_links.repeat(sizes), pushes[2 * count :])
        weights[of_links[np.argmax([link.standing for link in links])]] += for_links
    return telling_pieces(draft.original, spans, weights.tolist())
