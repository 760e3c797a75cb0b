"""The routes that describe the service: model cards, health and metrics."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Path
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field

from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.openapi import Refusal
from nearbayes.api.process.served_models import ServedModels
from nearbayes.core import folder
from nearbayes.core.loading import no_such_model
from nearbayes.core.predictor import Predictor


class Card(folder.Card):
    """What a model is, what it learnt from, how good it is and where it fails."""

    corrections_version: str | None = Field(default=None, exclude_if=lambda version: not version)
    """Only while a table of corrections is in force."""


def _card_of(model: Predictor[Any]) -> Card:
    return Card.model_validate(model.card.model_dump() | model.corrections_stamp)


class Health(BaseModel):
    status: Literal["live", "ready"]


def add_status_routes(
    app: FastAPI, models: ServedModels, metrics: Metrics, is_ready: Callable[[], bool]
) -> None:
    @app.get("/models", tags=["models"], operation_id="list_models")
    async def list_models() -> dict[str, Card]:
        """The card of each model, by name."""
        return {name: _card_of(model) for name, model in models.items()}

    @app.get(
        "/models/{name}",
        tags=["models"],
        operation_id="get_model",
        responses={404: {"model": Refusal}},
    )
    async def get_model(name: Annotated[str, Path(examples=list(models))]) -> Card:
        """One model's card: its data, measured quality and limits."""
        if name not in models:
            raise HTTPException(404, no_such_model(models))
        return _card_of(models[name])

    @app.get("/health/live", tags=["health"], operation_id="live")
    async def live() -> Health:
        """The process answers."""
        return Health(status="live")

    @app.get(
        "/health/ready",
        tags=["health"],
        operation_id="ready",
        responses={503: {"model": Refusal, "description": "The service is shutting down"}},
    )
    async def ready() -> Health:
        """The models are loaded (the service doesn't listen until then), and it isn't draining."""
        if not is_ready():
            raise HTTPException(503, "The service is shutting down")
        return Health(status="ready")

    @app.get("/metrics", tags=["health"], operation_id="metrics", response_class=PlainTextResponse)
    async def scrape() -> PlainTextResponse:
        """Prometheus text, summed over the workers."""
        return PlainTextResponse(generate_latest(metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)
