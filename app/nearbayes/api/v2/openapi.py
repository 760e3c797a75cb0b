"""The infer routes' entries in the OpenAPI document."""

from typing import Annotated, Any

from fastapi import Body
from fastapi.routing import APIRoute

from nearbayes.api.predict.routes import PredictRoute
from nearbayes.api.v2.infer import VERSIONED
from nearbayes.api.v2.messages import InferenceError, InferenceRequest, InferenceResponse
from nearbayes.api.v2.signatures import inputs_of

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


def describe(route: PredictRoute) -> APIRoute:
    model, versioned = route.description, VERSIONED in route.path
    expected = inputs_of(model)[0]
    tensor = {
        **expected,
        "shape": [len(model.examples), *expected["shape"][1:]],
        "data": [value for example in model.examples.values() for value in example.values()],
    }
    example = Body(openapi_examples={"two rows": {"value": {"inputs": [tensor]}}})

    def signature(body: Annotated[InferenceRequest, example]) -> None: ...

    return APIRoute(
        route.path,
        signature,
        methods=["POST"],
        operation_id=f"infer_{model.name}{'_version' if versioned else ''}",
        summary=model.summary,
        tags=[TAG],
        response_model=InferenceResponse,
        responses={
            200: {"content": {"application/octet-stream": {}}},  # when binary outputs are asked for
            **REFUSALS,
        },
        openapi_extra=VERSION_PARAMETER if versioned else None,
    )
