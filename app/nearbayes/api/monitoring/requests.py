"""The record of each request: its id, its count in the metrics and its line in the log."""

import re
import secrets
from collections.abc import Mapping
from time import perf_counter

from nearbayes.api.monitoring.logs import logger
from nearbayes.api.monitoring.metrics import Metrics

NO_ROUTE = "other"
_REQUEST_ID = re.compile(rb"[\w.:/+=-]{1,128}")


def request_id_of(headers: Mapping[bytes, bytes]) -> bytes | None:
    """The caller's id, if any. One that is unsafe to log or send back is replaced."""
    sent = headers.get(b"x-request-id")
    return sent if sent is None or _REQUEST_ID.fullmatch(sent) else secrets.token_hex(16).encode()


class RequestLog:
    def __init__(self, metrics: Metrics, logs_all: bool) -> None:
        self._durations, self._logs_all = metrics.durations, logs_all

    def record(
        self,
        method: str | None,
        route: str,
        status: int,
        started: float,
        request_id: bytes | None = None,
        failure: dict[str, object] | None = None,
    ) -> None:
        seconds = perf_counter() - started
        self._durations[route, status].append(seconds)
        if failure or self._logs_all:
            fields = {
                "method": method,
                "route": route,
                "status": status,
                "milliseconds": round(seconds * 1000, 3),
                "request_id": request_id and request_id.decode(),
            }
            log = logger.error if failure else logger.info
            log("request", extra={"fields": fields | (failure or {})})
