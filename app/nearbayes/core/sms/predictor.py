"""The SMS predictor: a model's scores, then a user's corrections, and then the categories."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any, Self, get_args

from nearbayes.core.answers import Flag, SmsPrediction
from nearbayes.core.errors import InputError
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.predictor import Predictions, Predictor, Record
from nearbayes.core.sms.corrections.matching import Matcher
from nearbayes.core.sms.corrections.rows import Corrections, Row
from nearbayes.core.sms.inputs import SMS, Message, messages_of
from nearbayes.core.sms.released import words
from nearbayes.core.sms.scorer import Scorer, Scores, Sides
from nearbayes.core.sms.scoring import bayes
from nearbayes.core.sms.text.reader import Reader

_UNFAMILIAR = ("unfamiliar_text",)
_HEX = re.compile(r"\s*+(?:[0-9A-Fa-f]{2}\s*+){12,}+")  # A modem gives UCS-2 like this.


def _textbook_scorer(arrays: Arrays) -> Scorer:
    from nearbayes.core.sms import textbook  # It needs NLTK, which the base install lacks.

    return textbook.scorer(arrays)


_SCORERS: dict[str, Callable[[Arrays], Scorer]] = {
    bayes.FEATURES: bayes.BayesScorer,
    "any-script-1": bayes.BayesScorer,
    "textbook-1": _textbook_scorer,
    "words-and-links-1": words.scorer,
}


class SmsPredictor(Predictor[SmsPrediction]):
    """Takes a list of texts, or mappings or a data frame with a `text` and perhaps a `sender`."""

    description = SMS
    known_features = tuple(_SCORERS)

    def __init__(self, card: Card, arrays: Arrays) -> None:
        super().__init__(card, arrays)
        self._scorer = _SCORERS[card.features](arrays)
        self._sides = {flag: Sides(arrays, flag) for flag in get_args(Flag)}
        self._knows_scams = "scam" in arrays["categories"] or "promotion" in arrays["categories"]
        self._matchers: dict[Flag, Matcher] = {}

    @property
    def _matcher(self) -> Matcher | None:
        return self._matchers.get(self.flag or "spam")

    def corrected_by(self, corrections: Corrections) -> Self:
        twin = copy(self)
        twin.corrections = corrections
        reader = self._scorer.reader or Reader.bundled()
        for_spam = for_scams = Matcher(corrections, reader)
        # A row that lets a promotion pass must be as hard to borrow as any other ham row.
        if (passing := corrections.passing_promotions()) is not corrections:
            for_scams = Matcher(passing, reader)
        twin._matchers = {"spam": for_spam, "scam": for_scams}
        return twin

    def flagging(self, flag: Flag | None) -> Self:
        if flag is None or flag == self.flag:
            return self
        if flag not in self._sides:
            raise InputError.at(("flag",), "A flag is spam or scam", "flag")
        if flag == "scam" and not (self._knows_scams and self._sides[flag].flagged_kinds.any()):
            why = "This model can't tell scams from promotions, as its rows had no such labels"
            raise InputError.at(("flag",), why, "flag")
        twin = copy(self)
        twin.flag = flag
        return twin

    def validate(self, inputs: Any) -> list[Message]:
        return messages_of(inputs)

    def _score(self, batch: list[Message], threshold: float) -> Predictions[SmsPrediction]:
        scores, sides = self._scorer.score(batch), self._sides[self.flag or "spam"]
        warnings: list[tuple[str, ...]] = [
            _UNFAMILIAR if unfamiliar or _HEX.fullmatch(message.text) else ()
            for message, unfamiliar in zip(batch, scores.unfamiliar, strict=True)
        ]
        probability = sides.probability(scores.chances).tolist()
        predictions = Predictions(self, threshold, probability, warnings, {})
        rows = self._covering_rows(batch, scores)
        for number, row in rows.items():
            predictions.flagged[number], probability[number] = row.blocks, float(row.blocks)
            warnings[number] = ()
        categories = sides.categories(scores.chances, predictions.flagged)
        predictions.extras["category"] = categories
        if self._matcher:
            kinds = predictions.extras["correction"] = [None] * len(batch)
            for number, row in rows.items():
                kinds[number], categories[number] = row.kind, row.category or categories[number]
        return predictions

    def _covering_rows(self, batch: list[Message], scores: Scores) -> dict[int, Row]:
        """The row of the corrections that decides a message, by the message's number."""
        if not self._matcher:
            return {}
        texts = (each.text for each in batch)
        readings = scores.readings or self._matcher.reader.read_lazily(texts)
        found = map(self._matcher.covering, readings, (each.sender for each in batch))
        return {number: row for number, row in enumerate(found) if row}

    def _explain(self, item: Message) -> Record:
        if self._matcher and (explanation := self._matcher.explain(item)):
            return explanation
        return self._scorer.explain(item, self._sides[self.flag or "spam"].flagged_kinds)
