"""Sharing a text's log odds among its pieces, so that an explanation adds up to the answer."""

import re
from typing import Any

import numpy as np

from nearbayes.core.folder import Floats
from nearbayes.core.sms.pieces import spans_of, telling_pieces
from nearbayes.core.sms.scorer import Mask, softmax
from nearbayes.core.sms.scoring.terms import count_of, link_keys
from nearbayes.core.sms.text.links import MARKER
from nearbayes.core.sms.text.reader import Reading
from nearbayes.core.sms.text.tokens import BETWEEN, Places, Tokens

_STEPS = 256


def log_odds(joints: Floats, flagged_kinds: Mask) -> Floats:
    flagged, passed = joints[:, flagged_kinds], joints[:, ~flagged_kinds]
    odds: Floats = np.logaddexp.reduce(flagged, 1) - np.logaddexp.reduce(passed, 1)
    return odds


def mean_slopes(start: Floats, end: Floats, flagged_kinds: Mask) -> Floats:
    """How much each kind's log joint moves the log odds, on average from `start` to `end`.

    This is the method of integrated gradients, whose shares add up to the whole change.
    """
    fractions = (np.arange(_STEPS)[:, None] + 0.5) / _STEPS
    joints = start + fractions * (end - start)
    slopes = np.empty(len(flagged_kinds))
    slopes[flagged_kinds] = softmax(joints[:, flagged_kinds]).mean(axis=0)
    slopes[~flagged_kinds] = -softmax(joints[:, ~flagged_kinds]).mean(axis=0)
    return slopes


def pieces_of(
    reading: Reading,
    tokens: Tokens,
    by_term: Floats,
    by_link: Floats,
    shared: float,
) -> list[dict[str, Any]]:
    """Gives each piece the pushes of its terms and links, and an equal part of `shared`."""
    spans = spans_of(reading.original)
    if not (spans and reading.words):
        return []
    starts = [start for start, _ in spans]
    piece_of_character = np.searchsorted(starts, reading.origins, "right").clip(1) - 1
    of_tokens, of_pairs, of_link_terms = np.split(by_term, [len(tokens.keys), 2 * len(tokens.keys)])
    weights = np.full(len(spans), shared / len(spans))

    # A pair's push is shared between its two tokens.
    piece_of_token = piece_of_character.take(_places_in_words(tokens), mode="clip")
    np.add.at(weights, piece_of_token[:-1], of_tokens + of_pairs / 2)
    np.add.at(weights, piece_of_token[1:], of_pairs / 2)

    markers = [marker.start() for marker in re.finditer(MARKER, reading.words)]
    piece_of_link = piece_of_character[markers]
    terms_in_each = np.array([count_of(link_keys(link)) for link in reading.links], int)
    np.add.at(weights, piece_of_link.repeat(terms_in_each), of_link_terms)
    np.add.at(weights, piece_of_link, by_link)
    return telling_pieces(reading.original, spans, weights.tolist())


def _places_in_words(tokens: Tokens) -> Places:
    """Where each token of one text starts. The START at either end goes with its neighbour."""
    places = tokens.places + 1 - len(BETWEEN)
    places[0], places[-1] = places[1], places[-2]
    return places
