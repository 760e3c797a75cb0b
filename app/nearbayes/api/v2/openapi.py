"""The infer routes' entries in the OpenAPI document."""

from typing import Annotated, Any

from fastapi import Body
from fastapi.routing import APIRoute

from nearbayes.api.routes import PredictRoute
from nearbayes.api.v2.infer import VERSIONED, infer_routes
from nearbayes.api.v2.messages import InferenceError, InferenceRequest, InferenceResponse
from nearbayes.api.v2.signatures import SIGNATURES

TAG = "Open Inference Protocol"
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": InferenceError, "description": "The request is refused"}
}
VERSION_PARAMETER = {
    "parameters": [
        {
            "name": "version",
            "in": "path",
            "required": True,
            "description": "The served model's version, as its metadata gives it.",
            "schema": {"type": "string"},
        }
    ]
}


def _describe(route: PredictRoute) -> APIRoute:
    task, versioned = route.task, VERSIONED in route.path
    expected = SIGNATURES[task.name].input
    tensor = {
        **expected,
        "shape": [len(task.examples), *expected["shape"][1:]],
        "data": [value for example in task.examples.values() for value in example.values()],
    }
    example = Body(openapi_examples={"two rows": {"value": {"inputs": [tensor]}}})

    def signature(body: Annotated[InferenceRequest, example]) -> None: ...

    return APIRoute(
        route.path,
        signature,
        methods=["POST"],
        operation_id=f"infer_{task.name}{'_version' if versioned else ''}",
        summary=task.summary,
        tags=[TAG],
        response_model=InferenceResponse,
        responses={
            200: {"content": {"application/octet-stream": {}}},  # when binary outputs are asked for
            **REFUSALS,
        },
        openapi_extra=VERSION_PARAMETER if versioned else None,
    )


def describe_infer_routes() -> list[APIRoute]:
    return list(map(_describe, infer_routes(max_items=0)))  # the limit isn't in the document
