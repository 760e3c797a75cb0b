"""Running the app on uvicorn."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from multiprocessing.process import BaseProcess

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from nearbayes.api.http.connection import Connection
from nearbayes.api.monitoring.logs import configure_logging, logger
from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.settings import Settings
from nearbayes.core.errors import NearbayesError

_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


def run(settings: Settings) -> None:
    configure_logging()
    # This serves before uvicorn starts and after it has drained. An import could swallow sys.exit.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    config = uvicorn.Config(
        f"{__name__}:start_worker",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=settings.body_timeout_seconds + 10,
        lifespan="on",
        http=Connection,  # type: ignore[arg-type]  # asyncio takes a BufferedProtocol as well
        ws="none",
        log_config=None,
        log_level="info",
        proxy_headers=False,
    )
    if settings.workers == 1:
        return uvicorn.Server(config).run()
    ServedModels(settings).bind_workers()  # and a damaged model stops start-up with its message
    with tempfile.TemporaryDirectory(prefix="nearbayes-metrics-") as folder:
        os.environ[_METRICS_FOLDER] = folder
        supervisor = Multiprocess(config, [config.bind_socket()])
        signal.signal(signal.SIGINT, _stop_workers_at_once)  # uvicorn's would have them drain
        supervisor.run()


def _stop_workers_at_once(*_: object) -> None:
    for worker in multiprocessing.active_children():
        worker.kill()
        worker.join()
    sys.exit()


def start_worker() -> ASGIApp:
    # Ctrl-C doesn't wait for a drain, and there is nothing to save.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_exit_with, args=[supervisor], daemon=True).start()
    gc.set_threshold(50_000)  # imports and batches make thousands of objects, and few cycles
    from nearbayes.api.application import create_app  # which a supervisor has no use for

    try:
        app = create_app()
    except NearbayesError as error:
        if not supervisor:
            raise
        logger.error("This worker can't start. %s", error)
        sys.exit(1)  # the supervisor keeps trying, while the other workers serve
    gc.freeze()  # or each full collection would walk every imported module
    # While a thread scores a batch, the event loop waits this long after each system call.
    sys.setswitchinterval(0.0005)
    return app


def _exit_with(supervisor: BaseProcess) -> None:
    """A worker that outlived a killed supervisor would keep the port from its successor."""
    supervisor.join()
    shutil.rmtree(os.environ[_METRICS_FOLDER], ignore_errors=True)
    os._exit(1)
