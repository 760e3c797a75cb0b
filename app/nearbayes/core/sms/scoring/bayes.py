"""The tuned model. For each kind of message:

log joint = sharpness * log likelihood of the terms
            + log prior for the language and the worst link
            + shift for the length + shift for the sender
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.inputs import Message
from nearbayes.core.sms.scorer import Mask, Scores, softmax
from nearbayes.core.sms.scoring import explanation
from nearbayes.core.sms.scoring.circumstances import (
    LONG_TEXT,
    SENDER_FORMS,
    Grader,
    form_number,
    length_of,
    link_risk,
)
from nearbayes.core.sms.scoring.site_names import SiteNames
from nearbayes.core.sms.scoring.tables import UNFAMILIAR, Tables
from nearbayes.core.sms.scoring.terms import runs_of, terms_of
from nearbayes.core.sms.text.reader import Reader, Reading
from nearbayes.core.sms.text.tokens import Places

FEATURES = "any-script-2"
"""What training writes on the card. A folder of `any-script-1` merely lacks some arrays."""
_MOST_AT_ONCE = 10_000


class Observations(NamedTuple):
    """What the formula needs to know. Each field has a row, or a number, for each message."""

    evidence: Floats
    """The log likelihood of the terms in each kind, but for a constant."""
    languages: Places
    risks: Places
    lengths: Places
    forms: Places | None
    """It is None if no message has a sender."""


class Priors:
    """Everything in the formula but the log likelihoods."""

    def __init__(self, arrays: Arrays) -> None:
        self.sharpness = arrays["sharpness"][:, None]
        self.by_language_and_link = arrays["log_priors"]
        kinds = len(arrays["spam"])
        self.by_length = arrays.get("length_shifts", np.zeros((LONG_TEXT + 1, kinds)))
        self.by_sender = arrays.get("sender_shifts", np.zeros((len(SENDER_FORMS), kinds)))

    def log_joint(self, seen: Observations) -> Floats:
        joint: Floats = seen.evidence * self.sharpness.take(seen.languages, 0)
        joint += self.by_language_and_link[seen.languages, seen.risks]
        joint += self.by_length.take(seen.lengths, 0)
        if seen.forms is not None:
            joint += self.by_sender.take(seen.forms, 0)
        return joint


def observe(
    readings: Sequence[Reading], senders: Sequence[str | None], tables: Tables, grade: Grader | None
) -> Observations:
    """There must be at least one reading."""
    runs = [tables.evidence(terms) for terms in runs_of(readings)]
    evidence, languages = map(np.concatenate, zip(*runs, strict=True))
    risks = [link_risk(each.links, grade) if each.links else 0 for each in readings]
    lengths = list(map(length_of, readings))
    forms = np.array(list(map(form_number, senders))) if any(senders) else None
    return Observations(evidence, languages, np.array(risks), np.array(lengths), forms)


class BayesScorer:
    def __init__(self, arrays: Arrays) -> None:
        self.reader = Reader(arrays)
        self.tables, self.priors = Tables(arrays), Priors(arrays)
        self.grade = SiteNames(arrays).grade if "name_points" in arrays else None

    def score(self, messages: Sequence[Message]) -> Scores:
        if not messages:
            return Scores(self.priors.by_length[:0], [], [])
        if len(messages) > _MOST_AT_ONCE:
            return self._score_in_parts(messages)
        readings = self.reader.read([message.text for message in messages])
        seen = observe(readings, [message.sender for message in messages], self.tables, self.grade)
        chances = softmax(self.priors.log_joint(seen))
        return Scores(chances, (seen.languages == UNFAMILIAR).tolist(), readings)

    def _score_in_parts(self, messages: Sequence[Message]) -> Scores:
        """It keeps no readings, which would take more memory than the texts do."""
        chances, unfamiliar = np.empty((len(messages), self.priors.by_length.shape[1])), []
        for start in range(0, len(messages), _MOST_AT_ONCE):
            part = self.score(messages[start : start + _MOST_AT_ONCE])
            chances[start : start + _MOST_AT_ONCE] = part.chances
            unfamiliar += part.unfamiliar
        return Scores(chances, unfamiliar, [])

    def explain(self, message: Message, flagged_kinds: Mask) -> dict[str, Any]:
        """Adds the terms, the links and the sender in turn, and says what each did to the odds."""
        [reading] = self.reader.read([message.text])
        everything = observe([reading], [message.sender], self.tables, self.grade)
        with_links = everything._replace(forms=None)
        with_terms = with_links._replace(risks=0 * everything.risks)
        nothing = with_terms._replace(evidence=0 * everything.evidence)
        steps = (nothing, with_terms, with_links, everything)
        joints = np.concatenate([self.priors.log_joint(step) for step in steps])
        odds = explanation.log_odds(joints, flagged_kinds)
        _, for_links, for_sender = np.diff(odds).tolist()

        terms, sharpness = terms_of([reading]), self.priors.sharpness[everything.languages[0]]
        slopes = explanation.mean_slopes(joints[0], joints[1], flagged_kinds)
        by_term = self.tables.evidence_by_term(terms) @ slopes * sharpness
        by_link = np.zeros(len(reading.links))
        if reading.links:
            worst = np.argmax([link_risk([link], self.grade) for link in reading.links])
            by_link[worst] = for_links
        pieces = explanation.pieces_of(reading, terms.tokens, by_term, by_link, shared=odds[0])
        form = SENDER_FORMS[form_number(message.sender)]
        if form and self.priors.by_sender.any():
            weight = round(for_sender, 3) or 0.0  # It is never -0.0.
            return {"pieces": pieces, "sender": {"form": form, "weight": weight}}
        return {"pieces": pieces}
