"""The OpenAPI document: the predict routes' entries, and the refusals that routes share."""

from typing import Annotated, Any

from fastapi import Body, FastAPI, Query
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic import BaseModel

from nearbayes.api.http.keys import SECURITY_SCHEMES, is_open
from nearbayes.api.predict.requests import Batch, Options
from nearbayes.api.predict.routes import BatchRoute, PredictRoute
from nearbayes.api.replies import refusal_key
from nearbayes.core.errors import Problem

_BODY_REFUSALS = {
    408: "The body didn't arrive in time",
    413: "The body is too large",
    503: "The service is busy; Retry-After says when to try again",
}


class Refusal(BaseModel):
    detail: str


class InvalidInput(BaseModel):
    """At most 100 problems. None of them repeats the input."""

    detail: list[Problem]


def describe(route: PredictRoute) -> APIRoute:
    model = route.description
    summary, request, answer, examples = (
        model.summary,
        model.item.kind,
        model.answer,
        model.examples,
    )
    if isinstance(route, BatchRoute):
        summary, answer = f"The same, for up to {route.max_items:,} items", model.batch_answer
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
        responses={422: {"model": InvalidInput, "description": "The input breaks a rule"}},
    )


def document(app: FastAPI, described: list[APIRoute], keyed: bool) -> dict[str, Any]:
    openapi = get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=[*described, *app.routes],
    )
    if keyed:
        openapi["components"]["securitySchemes"] = SECURITY_SCHEMES
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            refusals = {500: "The service failed"} | (_BODY_REFUSALS if method == "post" else {})
            if keyed and not is_open(path):
                refusals[401] = "The API key is missing or wrong"
                operation["security"] = [{scheme: []} for scheme in SECURITY_SCHEMES]
            shared = {str(status): _refusal(path, why) for status, why in refusals.items()}
            operation["responses"] = dict(sorted((shared | operation["responses"]).items()))
    return openapi


def _refusal(path: str, description: str) -> dict[str, Any]:
    key = refusal_key(path)
    schema = {"type": "object", "properties": {key: {"type": "string"}}, "required": [key]}
    return {"description": description, "content": {"application/json": {"schema": schema}}}
