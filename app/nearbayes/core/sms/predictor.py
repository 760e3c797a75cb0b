"""The SMS predictor: TF-IDF and multinomial naive Bayes over kinds of message."""

from typing import Any

from nearbayes.core.answers import SmsPrediction
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.predictor import Predictions, Predictor, Record
from nearbayes.core.sms.features import MODULES, scorer_for
from nearbayes.core.sms.inputs import SMS, texts_of

_WARNINGS: tuple[tuple[str, ...], ...] = ((), ("unfamiliar_text",))


class SmsPredictor(Predictor[SmsPrediction]):
    """Takes a list of texts, or a data frame with a `text` column."""

    description = SMS
    known_features = tuple(MODULES)

    def __init__(self, card: Card, arrays: Arrays) -> None:
        super().__init__(card, arrays)
        self._scorer = scorer_for(card.features, arrays)

    def validate(self, inputs: Any) -> list[str]:
        return texts_of(inputs)

    def _score(self, batch: list[str], threshold: float) -> Predictions[SmsPrediction]:
        probability, categories, unfamiliar = self._scorer.score(batch, threshold)
        warnings = [_WARNINGS[each] for each in unfamiliar]
        return Predictions(self, threshold, probability, warnings, {"category": categories})

    def _explain(self, item: str) -> Record:
        return self._scorer.explain(item)
