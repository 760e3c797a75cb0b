"""The routes that predict: each is a plain function from a request to its reply."""

from typing import Any

import orjson

from nearbayes.api.predict.bodies import parse_json
from nearbayes.api.predict.requests import NO_OPTIONS, Batch, Options, Request, read_options
from nearbayes.api.replies import Reply
from nearbayes.core.description import Description
from nearbayes.core.errors import InputError
from nearbayes.core.loading import MODELS
from nearbayes.core.predictor import Predictions, Predictor
from nearbayes.core.rules import MAX_EXPLAINED_ITEMS, Rule

Answer = tuple[Reply, Predictions[Any]]
_BATCH = Rule[Batch[Any]](Batch[Any])


class PredictRoute:
    def __init__(self, path: str, description: Description, max_items: int) -> None:
        self.path, self.description, self.max_items = path, description, max_items

    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        """Raises InputError for a bad request."""
        raise NotImplementedError


class SingleRoute(PredictRoute):
    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        options = read_options(request.query)
        replies, predictions = self.answer_each(model, [self.read(request.body)], options)
        return replies[0], predictions

    def read(self, body: bytes) -> Any:
        return self.description.item.one(parse_json(body, self.max_items), ("body",))

    def answer_each(
        self, model: Predictor[Any], items: list[Any], options: Options = NO_OPTIONS
    ) -> tuple[list[Reply], Predictions[Any]]:
        """Score several requests' items together."""
        batch = self.description.to_batch(items)
        predictions = model.score(batch, options.threshold, options.explain)
        stamp = _stamp(predictions)
        replies = [Reply(200, orjson.dumps(record | stamp)) for record in predictions.records()]
        return replies, predictions


class BatchRoute(PredictRoute):
    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        options = read_options(request.query)
        items = _BATCH.one(parse_json(request.body, self.max_items), ("body",))["items"]
        limit = min(self.max_items, MAX_EXPLAINED_ITEMS) if options.explain else self.max_items
        if len(items) > limit:
            kind = "An explained batch" if options.explain else "A batch"
            message = f"{kind} holds at most {limit:,} items, not {len(items):,}"
            raise InputError.at(("body", "items"), message, "too_long")
        batch = self.description.to_batch(self.description.item.many(items, ("body", "items")))
        predictions = model.score(batch, options.threshold, options.explain)
        content = {"predictions": predictions.records(), **_stamp(predictions)}
        return Reply(200, orjson.dumps(content)), predictions


def _stamp(predictions: Predictions[Any]) -> dict[str, Any]:
    return {"threshold": predictions.threshold, "model_version": predictions.model.card.version}


def predict_routes(max_items: int) -> list[PredictRoute]:
    return [
        route
        for name, description in MODELS.items()
        for route in (
            SingleRoute(f"/predict/{name}", description, max_items),
            BatchRoute(f"/predict/{name}/batch", description, max_items),
        )
    ]
