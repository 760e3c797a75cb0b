"""Putting a row's verdict in the place of the model's scores and explanation."""

from typing import Any

from nearbayes.core.sms.corrections import Corrections
from nearbayes.core.sms.corrections.matching import Matcher
from nearbayes.core.sms.explanation import spans_of, telling_pieces
from nearbayes.core.sms.features import Scorer, Scores
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.inputs import SMS

_CERTAIN = 100.0  # a row's log odds are infinite, which JSON can't say
_THRESHOLD_THAT_GIVES = {"spam": 0.0, "ham": 2.0}


class CorrectedScorer:
    def __init__(self, scorer: Scorer, corrections: Corrections) -> None:
        self._scorer, self._matcher = scorer, Matcher(corrections, scorer)

    def score(self, texts: list[str], threshold: float) -> tuple[Scores, list[str | None]]:
        """The scores, and the kind of row that decided each."""
        scores, verdicts = self._matcher.score(texts, threshold)
        kinds: list[str | None] = [None] * len(texts)
        overturned: dict[str, list[int]] = {}
        for number, verdict in verdicts.items():
            if verdict.label not in SMS.labels:
                scores.categories[number] = verdict.label
            elif verdict.is_spam != (scores.probability[number] >= threshold):
                overturned.setdefault(verdict.label, []).append(number)
            scores.probability[number], scores.unfamiliar[number] = float(verdict.is_spam), False
            kinds[number] = verdict.kind
        # Where a row names no category, the model gives its likeliest on the row's side.
        for label, numbers in overturned.items():
            again = self._scorer.score([texts[n] for n in numbers], _THRESHOLD_THAT_GIVES[label])
            for number, category in zip(numbers, again.categories, strict=True):
                scores.categories[number] = category
        return scores, kinds

    def explain(self, text: str) -> dict[str, Any]:
        """A corrected answer has one piece: the link or the whole text that its row covers."""
        if not (verdict := self._matcher.score([text], 0.5)[1].get(0)):
            return self._scorer.explain(text)
        host = fold(verdict.host).lower()
        links = [(a, b) for a, b in spans_of(text) if host and host in fold(text[a:b]).lower()]
        weight = _CERTAIN if verdict.is_spam else -_CERTAIN
        return {"pieces": telling_pieces(text, links[:1] or [(0, len(text))], [weight])}
