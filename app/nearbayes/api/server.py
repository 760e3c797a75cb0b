"""Running the app on uvicorn."""

import logging

import uvicorn

from nearbayes.api.application import create_app
from nearbayes.api.settings import Settings


def run(settings: Settings) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    app = create_app(settings)  # here, so that a damaged model stops start-up with its message
    uvicorn.run(
        app if settings.workers == 1 else "nearbayes.api.application:create_app",
        factory=settings.workers > 1,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        ws="none",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
