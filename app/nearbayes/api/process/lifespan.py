"""What a process does besides answering, from start-up to shut-down."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

from nearbayes.api.http.pool import Pool
from nearbayes.api.monitoring.metrics import Metrics
from nearbayes.api.process.served_models import ServedModels

_TICK_SECONDS = 0.1


class Lifespan:
    def __init__(self, models: ServedModels, metrics: Metrics, pool: Pool) -> None:
        self._models, self._metrics, self._pool = models, metrics, pool
        self._draining = False

    def is_ready(self) -> bool:
        return not self._draining

    @asynccontextmanager
    async def __call__(self, _app: object) -> AsyncIterator[dict[str, object]]:
        self._notice_sigterm()
        watch = self._models.watch(lambda name: self._metrics.failed_reloads.labels(name).inc())
        tasks = [asyncio.create_task(watch), asyncio.create_task(self._tick())]
        yield {"pool": self._pool}  # Uvicorn hands this to each Connection.
        for task in tasks:
            task.cancel()

    async def _tick(self) -> None:
        while True:
            self._pool.check_times()
            self._metrics.count_pending()
            await asyncio.sleep(_TICK_SECONDS)

    def _notice_sigterm(self) -> None:
        """ASGI tells an app of a shut-down only after the last request, too late for readiness."""
        stop_server = signal.getsignal(signal.SIGTERM)
        if not callable(stop_server) or threading.current_thread() is not threading.main_thread():
            return

        def drain(number: int, frame: FrameType | None) -> None:
            self._draining = True
            stop_server(number, frame)

        signal.signal(signal.SIGTERM, drain)
