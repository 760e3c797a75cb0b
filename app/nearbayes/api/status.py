"""The routes that describe the service: model cards and health."""

from typing import Annotated, Literal

from fastapi import FastAPI, HTTPException, Path
from pydantic import BaseModel

from nearbayes.api.openapi import Refusal
from nearbayes.api.served_models import ServedModels
from nearbayes.core.folder import Card


class Health(BaseModel):
    status: Literal["live", "ready"]


def add_status_routes(app: FastAPI, models: ServedModels) -> None:
    @app.get("/models", tags=["models"], operation_id="list_models")
    async def list_models() -> dict[str, Card]:
        """The card of each model, by name."""
        return {name: model.card for name, model in models.items()}

    @app.get(
        "/models/{name}",
        tags=["models"],
        operation_id="get_model",
        responses={404: {"model": Refusal}},
    )
    async def get_model(name: Annotated[str, Path(examples=list(models))]) -> Card:
        """One model's card: its data, measured quality and limits."""
        if name not in models:
            raise HTTPException(404, "There is no such model: choose cancer or sms")
        return models[name].card

    @app.get("/health/live", tags=["health"], operation_id="live")
    async def live() -> Health:
        """The process answers."""
        return Health(status="live")

    @app.get("/health/ready", tags=["health"], operation_id="ready")
    async def ready() -> Health:
        """Both models are loaded: the service doesn't listen until they are."""
        return Health(status="ready")
