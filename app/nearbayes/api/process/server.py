"""Running the app on uvicorn."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading

import uvicorn
from starlette.types import ASGIApp

from nearbayes.api.monitoring.logs import configure_logging, logger
from nearbayes.api.process.served_models import ServedModels
from nearbayes.api.settings import Settings
from nearbayes.core.errors import NearbayesError


def run(settings: Settings) -> None:
    configure_logging()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn raises it again after draining
    if settings.workers == 1:
        return _run_uvicorn(settings)
    ServedModels(settings).bind_workers()  # and a damaged model stops start-up with its message
    _kill_workers_on_sigint()
    with tempfile.TemporaryDirectory(prefix="nearbayes-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _run_uvicorn(settings)


def _run_uvicorn(settings: Settings) -> None:
    uvicorn.run(
        f"{__name__}:start_worker",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        timeout_keep_alive=settings.keep_alive_seconds,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=settings.body_timeout_seconds + 10,
        lifespan="on",
        http="httptools",  # not "auto", which prefers an experimental parser if it is installed
        ws="none",
        log_config=None,
        log_level="info",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )


def start_worker() -> ASGIApp:
    # Ctrl-C doesn't wait for a drain, and there is nothing to save.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    gc.set_threshold(50_000)  # imports and batches make thousands of objects, and few cycles
    from nearbayes.api.application import create_app  # which a supervisor has no use for

    try:
        app = create_app()
    except NearbayesError as error:
        if not multiprocessing.parent_process():
            raise
        logger.error("This worker can't start. %s", error)
        sys.exit(1)  # the supervisor keeps trying, while the other workers serve
    gc.freeze()  # or each full collection would walk every imported module
    # While a thread scores a batch, the event loop waits this long after each system call.
    sys.setswitchinterval(0.0005)
    return app


def _kill_workers_on_sigint() -> None:
    """uvicorn's supervisor takes over the handler, and would have the workers drain."""
    signals, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def wait() -> None:
        while signals.recv(1)[0] != signal.SIGINT:
            pass
        for worker in multiprocessing.active_children():
            worker.kill()

    threading.Thread(target=wait, daemon=True).start()
