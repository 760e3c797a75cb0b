"""Serving behind a path prefix."""

from collections.abc import Iterable

from starlette.types import ASGIApp, Receive, Scope, Send

from nearbayes.core.errors import NearbayesError


class Prefixed:
    """Takes a path with the prefix or without: some proxies strip it, and probes never send it."""

    def __init__(self, app: ASGIApp, prefix: str, own_paths: Iterable[str]) -> None:
        if any(f"{path}/".startswith(f"{prefix}/") for path in own_paths):
            raise NearbayesError(f"NEARBAYES_ROOT_PATH: the service's own routes use {prefix}")
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["root_path"] = self._prefix
            if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
                scope["path"] = self._prefix + scope["path"]
        await self._app(scope, receive, send)
