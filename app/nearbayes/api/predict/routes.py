"""The routes that predict: each is a plain function from a request to its reply."""

from typing import Any, Generic

import msgspec

from nearbayes.api.predict.bodies import parse_json
from nearbayes.api.predict.requests import (
    BatchOptions,
    Options,
    Request,
    SmsBatchOptions,
    SmsOptions,
    batch_type,
    read_options,
)
from nearbayes.api.replies import Reply
from nearbayes.core.description import Description
from nearbayes.core.errors import InputError
from nearbayes.core.items import Item, sift
from nearbayes.core.loading import MODELS
from nearbayes.core.predictor import Predictions, Predictor, Record
from nearbayes.core.rules import MAX_EXPLAINED_ITEMS, Rule, T

Answer = tuple[Reply, Predictions[Any]]
_encode = msgspec.json.Encoder().encode


class _PlainBatch(msgspec.Struct, Generic[T], forbid_unknown_fields=True):
    items: list[T]


_BATCH = Rule[dict[str, list[Any]]](batch_type("Batch", Any))


class PredictRoute:
    def __init__(self, path: str, description: Description, max_items: int) -> None:
        self.path, self.description, self.max_items = path, description, max_items
        self.options_type = SmsOptions if description.takes_text else Options

    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        """Raises InputError for a bad request."""
        raise NotImplementedError

    def _score(
        self, model: Predictor[Any], items: list[Item], options: Options
    ) -> Predictions[Any]:
        batch = self.description.to_batch(items)
        predictions = options.applied_to(model).score(batch, options.threshold, options.explain)
        predictions.ids = [item.id for item in items]
        return predictions


class SingleRoute(PredictRoute):
    def __init__(self, path: str, description: Description, max_items: int) -> None:
        super().__init__(path, description, max_items)
        self._read_plain = msgspec.json.Decoder(description.item_type).decode

    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        replies, predictions = self.answer_each(model, [self.read(request.body)], request.query)
        return replies[0], predictions

    def read(self, body: bytes) -> Any:
        try:
            return self._read_plain(body)
        except ValueError:  # spelt another way, or wrong: the rule says which
            return self.description.item.one(parse_json(body, self.max_items), ("body",))

    def answer_each(
        self, model: Predictor[Any], items: list[Any], query: bytes
    ) -> tuple[list[Reply], Predictions[Any]]:
        """Scores together the items of several requests that have the same query."""
        predictions = self._score(model, items, read_options(query, self.options_type))
        answers = predictions.structs(**_stamp(predictions))
        return [Reply(200, _encode(answer)) for answer in answers], predictions


class BatchRoute(PredictRoute):
    options_type: type[BatchOptions]

    def __init__(self, path: str, description: Description, max_items: int) -> None:
        super().__init__(path, description, max_items)
        self.options_type = SmsBatchOptions if description.takes_text else BatchOptions
        plain = _PlainBatch[description.item_type]  # type: ignore[name-defined]
        self._read_plain = msgspec.json.Decoder(plain).decode

    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        options = read_options(request.query, self.options_type)
        items, bad_items = self._read(request.body, options)
        predictions = self._score(model, items, options)
        answers = predictions.structs()
        for index, bad_item in bad_items.items():
            answers.insert(index, bad_item)
        return Reply(200, _encode({"predictions": answers, **_stamp(predictions)})), predictions

    def _read(self, body: bytes, options: BatchOptions) -> tuple[list[Item], dict[int, Record]]:
        """The valid items and, with `partial`, the answer to each other one by its index."""
        try:
            items = self._read_plain(body).items
        except ValueError:  # spelt another way, or wrong: the rule says which
            values = _BATCH.one(parse_json(body, self.max_items), ("body",))["items"]
        else:
            self._check_size(items, options)
            return items, {}
        self._check_size(values, options)
        if options.partial:
            return sift(self.description.item, values)
        return self.description.item.many(values, ("body", "items")), {}

    def _check_size(self, items: list[Any], options: Options) -> None:
        limit = min(self.max_items, MAX_EXPLAINED_ITEMS) if options.explain else self.max_items
        if len(items) > limit:
            kind = "An explained batch" if options.explain else "A batch"
            message = f"{kind} holds at most {limit:,} items, not {len(items):,}"
            raise InputError.at(("body", "items"), message, "too_long")


def _stamp(predictions: Predictions[Any]) -> dict[str, Any]:
    model = predictions.model
    return {
        "threshold": predictions.threshold,
        "model_version": model.card.version,
        **model.flag_stamp,
        **model.corrections_stamp,
    }


def predict_routes(max_items: int) -> list[PredictRoute]:
    return [
        route
        for name, description in MODELS.items()
        for route in (
            SingleRoute(f"/predict/{name}", description, max_items),
            BatchRoute(f"/predict/{name}/batch", description, max_items),
        )
    ]
