"""The predict routes' entries in the OpenAPI document."""

from typing import Annotated, Any

from fastapi import Body, FastAPI, Query
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic import BaseModel

from nearbayes.api.routes import Batch, BatchRoute, Options, PredictRoute
from nearbayes.core.errors import Problem


class Refusal(BaseModel):
    detail: str


class InvalidInput(BaseModel):
    """At most 100 problems. None of them repeats the input."""

    detail: list[Problem]


def describe(route: PredictRoute) -> APIRoute:
    task = route.task
    summary, request, answer, examples = (
        task.summary, task.request, task.single_answer, task.examples
    )  # fmt: skip
    if isinstance(route, BatchRoute):
        summary, answer = f"The same, for up to {route.max_items:,} items", task.batch_answer
        request = Batch[request]  # type: ignore[valid-type]
        examples = {"two items": {"items": list(examples.values())}}
    body = Body(openapi_examples={name: {"value": value} for name, value in examples.items()})

    # FastAPI reads a route's types from a signature; the route's Endpoint does the work.
    def signature(
        body: Annotated[request, body],  # type: ignore[valid-type]
        options: Annotated[Options, Query()],
    ) -> None: ...

    return APIRoute(
        route.path,
        signature,
        methods=["POST"],
        operation_id=route.path.strip("/").replace("/", "_"),
        summary=summary,
        tags=["predict"],
        response_model=answer,
        responses={
            413: {"model": Refusal, "description": "The body is too large"},
            422: {"model": InvalidInput, "description": "The input breaks a rule"},
        },
    )


def document(app: FastAPI, described: list[APIRoute]) -> dict[str, Any]:
    return get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=[*described, *app.routes],
    )
