"""The app factory: FastAPI, with a short cut in front of its router for the predict routes."""

from functools import cache
from importlib.metadata import version

from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp, Receive, Scope, Send

from nearbayes.api import v2
from nearbayes.api.endpoint import Endpoint
from nearbayes.api.openapi import describe, document
from nearbayes.api.page import add_page
from nearbayes.api.routes import predict_routes
from nearbayes.api.served_models import load_models
from nearbayes.api.settings import Settings, read_settings
from nearbayes.api.status import add_status_routes


class Dispatcher:
    """Hands a POST straight to its endpoint: FastAPI's router would add a third to its time."""

    def __init__(self, app: ASGIApp, endpoints: dict[str, Endpoint]) -> None:
        self._app, self._endpoints = app, endpoints

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        endpoint = self._endpoints.get(scope["path"]) if scope.get("method") == "POST" else None
        await (endpoint or self._app)(scope, receive, send)


def create_app(settings: Settings | None = None) -> ASGIApp:
    settings = settings or read_settings()
    models = load_models(settings)
    app = FastAPIOffline(
        title="nearbayes",
        version=version("nearbayes"),
        description="Breast cytology and SMS spam predictions, with probabilities.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call another host
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it records inputs
    )
    routes = predict_routes(settings.max_batch_items)
    endpoints = {
        route.path: Endpoint(route, models, settings)
        for route in routes + v2.infer_routes(settings.max_batch_items)
    }
    for path, endpoint in endpoints.items():
        # The router holds the same endpoints, for 405s, redirects and paths with parameters.
        app.add_route(path, endpoint, methods=["POST"])  # type: ignore[arg-type]
    add_status_routes(app, models)
    v2.add_metadata_routes(app, models, lambda: True)
    add_page(app)
    app.openapi = cache(  # type: ignore[method-assign]
        lambda: document(app, [*map(describe, routes), *v2.describe_infer_routes()])
    )
    return Dispatcher(app, endpoints)
