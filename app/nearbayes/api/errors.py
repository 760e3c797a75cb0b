"""The router's errors, in the shapes that the predict routes give theirs."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import Scope

from nearbayes.api.replies import Reply, invalid_input, refusal
from nearbayes.core.errors import InputError, Problem


def route_path(scope: Scope) -> str:
    """The request's path without the service's prefix. (A mount lengthens `root_path`.)"""
    path: str = scope["path"]
    return path.removeprefix(scope.get("app_root_path", scope.get("root_path", "")))


def reply_to(path: str, error: Exception) -> Reply:
    if isinstance(error, RequestValidationError):
        error = InputError(
            [Problem(loc=e["loc"], msg=e["msg"], type=e["type"]) for e in error.errors()]
        )
    if isinstance(error, InputError):
        return invalid_input(path, error)
    if isinstance(error, HTTPException):
        return refusal(path, error.status_code, error.detail)
    return refusal(path, 500, "The service failed; its log says where")


def as_response(reply: Reply) -> Response:
    headers = {name.decode(): value.decode() for name, value in reply.headers}
    return Response(reply.body, reply.status, headers)


def add_error_handlers(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        response = as_response(reply_to(route_path(request.scope), error))
        if isinstance(error, HTTPException):
            response.headers.update(error.headers or {})
        return response

    for kind in (HTTPException, RequestValidationError, InputError, Exception):
        app.add_exception_handler(kind, handle)
