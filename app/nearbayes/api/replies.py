"""A response as plain data, and the one place where errors take their shape."""

from collections.abc import Sequence

import msgspec
import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nearbayes.core.errors import InputError, Problem

Headers = Sequence[tuple[bytes, bytes]]
JSON: Headers = ((b"content-type", b"application/json"),)
_REFUSAL_HEADERS: dict[int, Headers] = {
    401: (*JSON, (b"www-authenticate", b"Bearer")),
    503: (*JSON, (b"retry-after", b"1")),
}


class Reply(msgspec.Struct):
    status: int
    body: bytes
    headers: Headers = JSON


def _speaks_inference_protocol(path: str) -> bool:
    return f"{path}/".startswith("/v2/")


def refusal_key(path: str) -> str:
    return "error" if _speaks_inference_protocol(path) else "detail"


def refusal(path: str, status: int, message: str) -> Reply:
    """`path` is the request's, without any prefix that the service is mounted behind."""
    body = orjson.dumps({refusal_key(path): message})
    return Reply(status, body, _REFUSAL_HEADERS.get(status, JSON))


def reply_to(path: str, error: Exception) -> Reply:
    if isinstance(error, RequestValidationError):
        error = InputError(
            [Problem(loc=e["loc"], msg=e["msg"], type=e["type"]) for e in error.errors()]
        )
    if isinstance(error, InputError):
        if _speaks_inference_protocol(path):
            return refusal(path, 400, str(error))
        return Reply(422, orjson.dumps({"detail": error.problems}))
    if isinstance(error, HTTPException):
        return refusal(path, error.status_code, error.detail)
    return refusal(path, 500, "The service failed; its log says where")


def as_response(reply: Reply) -> Response:
    headers = {name.decode(): value.decode() for name, value in reply.headers}
    return Response(reply.body, reply.status, headers)


def add_error_handlers(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        scope = request.scope  # in which a mount lengthens `root_path`
        prefix = scope.get("app_root_path", scope.get("root_path", ""))
        response = as_response(reply_to(scope["path"].removeprefix(prefix), error))
        if isinstance(error, HTTPException):
            response.headers.update(error.headers or {})
        return response

    for kind in (HTTPException, RequestValidationError, InputError, Exception):
        app.add_exception_handler(kind, handle)
