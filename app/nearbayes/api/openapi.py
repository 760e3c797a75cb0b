"""The OpenAPI document: the predict routes' entries, and the refusals that routes share."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import Body, FastAPI, Query
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic import BaseModel

from nearbayes.api.http.keys import SECURITY_SCHEMES, is_open
from nearbayes.api.predict.requests import Request, batch_type
from nearbayes.api.predict.routes import BatchRoute, PredictRoute
from nearbayes.api.replies import refusal_key
from nearbayes.core.errors import InputError, Problem
from nearbayes.core.predictor import Predictor

_JSON = "application/json"
_REFUSAL_SCHEMAS = {"detail": "Refusal", "error": "InferenceError"}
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
    summary, examples = model.summary, model.examples
    request, answer = model.item.kind, model.answer
    if isinstance(route, BatchRoute):
        summary, answer = f"The same, for up to {route.max_items:,} items", model.batch_answer
        request = batch_type(f"{model.name.title()}Batch", request)
        items = [{"id": number, **item} for number, item in enumerate(examples.values(), 1)]
        examples = {"two items": {"items": items}}
    body = Body(openapi_examples={name: {"value": value} for name, value in examples.items()})

    # FastAPI reads a route's types from a signature; the route's Endpoint does the work.
    def signature(
        body: Annotated[request, body],  # type: ignore[valid-type]
        options: Annotated[route.options_type, Query()],  # type: ignore[name-defined]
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
            if "HTTPValidationError" in str(operation["responses"].get("422")):
                del operation["responses"]["422"]  # FastAPI's own, which these routes never send
            operation["responses"] = dict(sorted((shared | operation["responses"]).items()))
    for unused in ("HTTPValidationError", "ValidationError"):
        openapi["components"]["schemas"].pop(unused, None)
    return openapi


def _refusal(path: str, description: str) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{_REFUSAL_SCHEMAS[refusal_key(path)]}"}
    return {"description": description, "content": {_JSON: {"schema": schema}}}


def with_examples(
    openapi: dict[str, Any], routes: Sequence[PredictRoute], models: Mapping[str, Predictor[Any]]
) -> dict[str, Any]:
    """Add the models' own answers to the example requests, and the names of those served."""
    openapi["components"]["schemas"]["Card"]["properties"]["name"]["enum"] = list(models)
    for route in routes:
        operation, model = openapi["paths"][route.path]["post"], models[route.description.name]
        answers = operation["responses"]["200"]["content"][_JSON]["examples"] = {}
        for name, example in operation["requestBody"]["content"][_JSON]["examples"].items():
            with suppress(InputError):  # the example may be past this service's limits
                reply, _ = route.answer(model, Request(orjson.dumps(example["value"]), b"", {}))
                answers[name] = {"value": orjson.loads(reply.body)}
    for path, operations in openapi["paths"].items():
        name = next((name for name in models if f"/{name}/" in path), next(iter(models)))
        values = {"name": name, "version": models[name].card.version}
        for operation in operations.values():
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "path" and parameter["name"] in values:
                    parameter["example"] = values[parameter["name"]]
    return openapi
