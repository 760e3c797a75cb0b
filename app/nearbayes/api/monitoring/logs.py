"""Logs as JSON lines on standard error, with nothing in them that a request's content wrote."""

import json
import logging
import traceback
from datetime import UTC, datetime

logger = logging.getLogger("nearbayes")


class JsonLines(logging.Formatter):
    """`extra={"fields": {...}}` adds keys to a line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "pid": record.process,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line |= without_message(error)
        return json.dumps(line)


def without_message(error: BaseException) -> dict[str, object]:
    """An exception's type and place. Its message may quote the input, as a KeyError's does."""
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "error": type(error).__name__,
        "traceback": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }


def configure_logging() -> None:
    """Leaves the handlers alone in a program that has set up its own."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    for name in ("uvicorn.access", "uvicorn.error"):
        logging.getLogger(name).addFilter(_quotes_no_url)


def _quotes_no_url(record: logging.LogRecord) -> bool:
    """uvicorn's own protocols log each URL as it was sent, and a URL may hold a message."""
    return record.name != "uvicorn.access" and '"WebSocket %s"' not in str(record.msg)
