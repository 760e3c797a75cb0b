"""The table of routes that predict. It feeds both the dispatcher and the OpenAPI document."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl

import orjson
from pydantic import BaseModel, ConfigDict, Field, with_config
from starlette.types import Scope
from typing_extensions import TypedDict

from nearbayes.api.bodies import parse_json
from nearbayes.api.replies import Reply
from nearbayes.core import answers, inputs
from nearbayes.core.errors import InputError
from nearbayes.core.inputs import Rule
from nearbayes.core.predictor import Predictions, Predictor

MAX_EXPLAINED_ITEMS = 100
T = TypeVar("T")

Answer = tuple[Reply, Predictions[Any]]


class Options(BaseModel):
    """The query parameters of a predict route."""

    threshold: float = Field(
        default=None,  # type: ignore[assignment]  # absent, since a URL can't say null
        ge=0,
        le=1,
        allow_inf_nan=False,
        description="Replaces the model's own threshold.",
    )
    explain: bool = Field(
        default=False, description=f"Adds `explanation`; {MAX_EXPLAINED_ITEMS} items at most."
    )


@with_config(ConfigDict(extra="forbid"))
class Batch(TypedDict, Generic[T]):
    """Many requests, answered in order. One bad item refuses them all."""

    items: list[T]


_OPTIONS = Rule[Options](Options)
_BATCH = Rule[Batch[Any]](Batch[Any])
_NO_OPTIONS = Options()


def read_options(scope: Scope) -> Options:
    if not (query := scope["query_string"]):
        return _NO_OPTIONS
    fields = dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True))
    return _OPTIONS.one(fields, ("query",))


@dataclass(frozen=True)
class Task:
    """What one model takes and gives over HTTP."""

    name: str
    summary: str
    request: Any
    rule: Rule[Any]
    to_batch: Callable[[list[Any]], Any]
    """From items that `rule` has validated to what the predictor scores."""
    single_answer: type[BaseModel]
    batch_answer: type[BaseModel]
    examples: dict[str, dict[str, Any]]


def _sample(*scores: int | None) -> dict[str, Any]:
    return dict(zip(inputs.SCORE_NAMES, scores, strict=True))


TASKS = (
    Task(
        "cancer",
        "Breast cytology: benign or malignant (for research, not diagnosis)",
        inputs.CancerSample,
        inputs.SAMPLE,
        inputs.scores_of_samples,
        answers.CancerAnswer,
        answers.CancerBatchAnswer,
        {
            "malignant": _sample(8, 10, 10, 8, 7, 10, 9, 7, 1),
            "benign, without bare_nuclei": _sample(5, 1, 1, 1, 2, None, 3, 1, 1),
        },
    ),
    Task(
        "sms",
        "Text messages: ham or spam",
        inputs.SmsMessage,
        inputs.MESSAGE,
        lambda messages: [message["text"] for message in messages],
        answers.SmsAnswer,
        answers.SmsBatchAnswer,
        {
            "scam": {"text": "Your parcel is held. Pay the 1.99 fee at parcel-fee.example/r"},
            "chat": {"text": "Lunch at noon?"},
        },
    ),
)


class PredictRoute:
    """A POST route whose step from body to reply is a plain synchronous function."""

    def __init__(self, path: str, task: Task, max_items: int) -> None:
        self.path, self.task, self.max_items = path, task, max_items

    def answer(self, model: Predictor[Any], scope: Scope, body: bytes) -> Answer:
        """Raises InputError for a bad request."""
        raise NotImplementedError


class SingleRoute(PredictRoute):
    def answer(self, model: Predictor[Any], scope: Scope, body: bytes) -> Answer:
        options = read_options(scope)
        replies, predictions = self.answer_each(model, [self.read(body)], options)
        return replies[0], predictions

    def read(self, body: bytes) -> Any:
        return self.task.rule.one(parse_json(body, self.max_items), ("body",))

    def answer_each(
        self, model: Predictor[Any], items: list[Any], options: Options = _NO_OPTIONS
    ) -> tuple[list[Reply], Predictions[Any]]:
        """Score several requests' items together."""
        predictions = model.score(self.task.to_batch(items), options.threshold, options.explain)
        stamp = _stamp(predictions)
        replies = [Reply(200, orjson.dumps(record | stamp)) for record in predictions.records()]
        return replies, predictions


class BatchRoute(PredictRoute):
    def answer(self, model: Predictor[Any], scope: Scope, body: bytes) -> Answer:
        options = read_options(scope)
        items = _BATCH.one(parse_json(body, self.max_items), ("body",))["items"]
        limit = min(self.max_items, MAX_EXPLAINED_ITEMS) if options.explain else self.max_items
        if len(items) > limit:
            kind = "An explained batch" if options.explain else "A batch"
            message = f"{kind} holds at most {limit:,} items, not {len(items):,}"
            raise InputError.at(("body", "items"), message, "too_long")
        batch = self.task.to_batch(self.task.rule.many(items, ("body", "items")))
        predictions = model.score(batch, options.threshold, options.explain)
        content = {"predictions": predictions.records(), **_stamp(predictions)}
        return Reply(200, orjson.dumps(content)), predictions


def _stamp(predictions: Predictions[Any]) -> dict[str, Any]:
    return {"threshold": predictions.threshold, "model_version": predictions.model.card.version}


def predict_routes(max_items: int) -> list[PredictRoute]:
    return [
        route
        for task in TASKS
        for route in (
            SingleRoute(f"/predict/{task.name}", task, max_items),
            BatchRoute(f"/predict/{task.name}/batch", task, max_items),
        )
    ]
