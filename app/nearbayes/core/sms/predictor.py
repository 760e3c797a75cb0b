"""The SMS predictor: TF-IDF and multinomial naive Bayes over kinds of message."""

from copy import copy
from typing import TYPE_CHECKING, Any, Self

from nearbayes.core.answers import SmsPrediction
from nearbayes.core.folder import Arrays, Card
from nearbayes.core.predictor import Predictions, Predictor, Record
from nearbayes.core.sms.corrections import Corrections
from nearbayes.core.sms.features import MODULES, scorer_for
from nearbayes.core.sms.inputs import SMS, texts_of

if TYPE_CHECKING:
    from nearbayes.core.sms.corrections.overruling import CorrectedScorer

_WARNINGS: tuple[tuple[str, ...], ...] = ((), ("unfamiliar_text",))


class SmsPredictor(Predictor[SmsPrediction]):
    """Takes a list of texts, or a data frame with a `text` column."""

    description = SMS
    known_features = tuple(MODULES)

    def __init__(self, card: Card, arrays: Arrays) -> None:
        super().__init__(card, arrays)
        self._scorer = scorer_for(card.features, arrays)
        self._corrected: CorrectedScorer | None = None

    def corrected_by(self, corrections: Corrections) -> Self:
        # Its tables take time and memory, which a model without corrections is spared.
        from nearbayes.core.sms.corrections.overruling import CorrectedScorer

        twin = copy(self)
        twin.corrections, twin._corrected = corrections, CorrectedScorer(self._scorer, corrections)
        return twin

    def validate(self, inputs: Any) -> list[str]:
        return texts_of(inputs)

    def _score(self, batch: list[str], threshold: float) -> Predictions[SmsPrediction]:
        if self._corrected:
            scores, kinds = self._corrected.score(batch, threshold)
            extras = {"category": scores.categories, "correction": kinds}
        else:
            scores = self._scorer.score(batch, threshold)
            extras = {"category": scores.categories}
        warnings = [_WARNINGS[each] for each in scores.unfamiliar]
        return Predictions(self, threshold, scores.probability, warnings, extras)

    def _explain(self, item: str) -> Record:
        return (self._corrected or self._scorer).explain(item)
