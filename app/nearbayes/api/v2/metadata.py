"""The protocol's health and metadata routes."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Path, Request, Response

from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.v2 import messages
from nearbayes.api.v2.infer import VERSIONED, check_version
from nearbayes.api.v2.openapi import REFUSALS, TAG, VERSION_PARAMETER
from nearbayes.api.v2.signatures import OUTPUTS, inputs_of, outputs_of
from nearbayes.core.folder import Card
from nearbayes.core.loading import MODELS, no_such_model


def add_metadata_routes(app: FastAPI, models: ServedModels, is_ready: Callable[[], bool]) -> None:
    router = APIRouter(
        prefix="/v2", tags=[TAG], responses=REFUSALS, generate_unique_id_function=lambda r: r.name
    )

    async def find_card(
        name: Annotated[str, Path(examples=list(models))], request: Request
    ) -> Card:
        if name not in models:
            raise HTTPException(404, no_such_model(models))
        check_version(model := models[name], request.path_params.get("version"))
        return model.card

    @router.get("")
    @router.get("/", include_in_schema=False)  # the specification writes it both ways
    async def server_metadata() -> messages.ServerMetadata:
        return {"name": app.title, "version": app.version, "extensions": ["binary_tensor_data"]}

    @router.get("/health/live")
    async def server_live() -> messages.ServerLive:
        return {"live": True}

    @router.get("/health/ready", responses={503: {"model": messages.ServerReady}})
    async def server_ready(response: Response) -> messages.ServerReady:
        ready = is_ready()
        response.status_code = 200 if ready else 503
        return {"ready": ready}

    async def model_metadata(card: Annotated[Card, Depends(find_card)]) -> messages.ModelMetadata:
        return {
            "name": card.name,
            "versions": [card.version],
            "platform": "nearbayes_npz",
            "inputs": inputs_of(MODELS[card.name]),
            "outputs": [OUTPUTS[name].metadata for name in outputs_of(models[card.name])],
        }

    async def model_ready(
        card: Annotated[Card, Depends(find_card)], response: Response
    ) -> messages.ModelReady:
        return {"name": card.name, **await server_ready(response)}

    draining: dict[int | str, dict[str, Any]] = {503: {"model": messages.ModelReady}}
    for version, extra in (("", None), (VERSIONED, VERSION_PARAMETER)):
        path, owner = f"/models/{{name}}{version}", "version" if version else "model"
        router.get(path, name=f"{owner}_metadata", openapi_extra=extra)(model_metadata)
        ready = router.get(
            f"{path}/ready", name=f"{owner}_ready", openapi_extra=extra, responses=draining
        )
        ready(model_ready)
    app.include_router(router)
