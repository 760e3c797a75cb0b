"""The app factory: FastAPI, with a short cut in front of its router for the predict routes."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from nearbayes.api import v2
from nearbayes.api.http.body_budget import BodyBudget
from nearbayes.api.http.dispatcher import Dispatcher
from nearbayes.api.http.endpoint import Endpoint
from nearbayes.api.http.keys import Keys
from nearbayes.api.http.pool import Pool
from nearbayes.api.http.prefix import Prefixed
from nearbayes.api.http.short_path import ShortPath
from nearbayes.api.monitoring.logs import configure_logging
from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.monitoring.requests import RequestLog
from nearbayes.api.openapi import describe, document, with_examples
from nearbayes.api.page import add_page
from nearbayes.api.predict.routes import predict_routes
from nearbayes.api.process.lifespan import Lifespan
from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.replies import add_error_handlers
from nearbayes.api.settings import Settings, read_settings
from nearbayes.api.status import add_status_routes


def create_app(settings: Settings | None = None) -> ASGIApp:
    configure_logging()
    settings = settings or read_settings()
    models = ServedModels(settings)
    limit = settings.max_batch_items
    routes = [route for route in predict_routes(limit) if route.description.name in models]
    v2_routes = [route for route in v2.infer_routes(limit) if route.description.name in models]
    all_routes = routes + v2_routes
    metrics, budget = Metrics(models, [route.path for route in all_routes]), BodyBudget(settings)
    endpoints = {route.path: Endpoint(route, models, budget, metrics) for route in all_routes}
    fixed = {path: endpoint for path, endpoint in endpoints.items() if "{" not in path}
    keys, log = Keys(settings.api_keys), RequestLog(metrics, settings.access_log)
    pool = Pool(ShortPath(fixed, keys, log, settings), settings)
    lifespan = Lifespan(models, metrics, pool)
    app = FastAPIOffline(
        title="nearbayes",
        version=version("nearbayes"),
        description=f"Predictions, with probabilities, for {' and '.join(models)}.",
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call another host
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it records inputs
    )
    for path, endpoint in endpoints.items():
        # The router holds the same endpoints, for 405s, redirects and paths with parameters.
        app.add_route(path, endpoint, methods=["POST"])  # type: ignore[arg-type]
    add_error_handlers(app)
    add_status_routes(app, models, metrics, lifespan.is_ready)
    v2.add_metadata_routes(app, models, lifespan.is_ready)
    add_page(app)

    @cache
    def openapi() -> dict[str, Any]:
        described = [*map(describe, routes), *map(v2.describe, v2_routes)]
        return with_examples(document(app, described, bool(settings.api_keys)), all_routes, models)

    app.openapi = openapi  # type: ignore[method-assign]
    service: ASGIApp = Dispatcher(app, fixed, keys, log)
    if settings.root_path:
        own_paths = [getattr(route, "path", "") for route in app.routes]
        service = Prefixed(service, settings.root_path, own_paths)
    if settings.cors_origins:
        service = CORSMiddleware(
            service,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["X-Request-ID", "Retry-After"],
        )
    return service
