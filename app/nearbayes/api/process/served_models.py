"""The models that the service holds in memory, and their replacement while it runs."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nearbayes.api.monitoring.logs import logger
from nearbayes.api.settings import Settings
from nearbayes.core.errors import ModelError
from nearbayes.core.folder import ARRAYS, CARD, PIPELINE
from nearbayes.core.loading import BUNDLED, MODELS, configured_threshold, load_folder, locate
from nearbayes.core.predictor import Predictor

_POLL_SECONDS = 0.5
_NOT_BUNDLED = "_NEARBAYES_NOT_BUNDLED"


class ServedModels(dict[str, Predictor[Any]]):
    """A request looks its model up once, so a swap never gives it parts of two."""

    def __init__(self, settings: Settings) -> None:
        self._folders = {n: settings.models / n for n in MODELS} if settings.models else {}
        self._seen = {name: _fingerprint(folder) for name, folder in self._folders.items()}
        self._not_bundled = set(os.environ.get(_NOT_BUNDLED, "").split())
        for name in MODELS:
            inherited = name in self._not_bundled
            folder = self._folders[name] if inherited else locate(name, settings.models)
            self._serve(name, load_folder(folder), folder)
            if folder.parent != BUNDLED:
                self._not_bundled.add(name)

    def bind_workers(self) -> None:
        """A worker that starts later mustn't fall back to a bundled model that this one didn't."""
        os.environ[_NOT_BUNDLED] = " ".join(self._not_bundled)

    async def watch(self, on_refusal: Callable[[str], None]) -> None:
        # Polling sees what file events miss: network drives and Kubernetes' swapped links.
        while self._folders:
            await asyncio.sleep(_POLL_SECONDS)
            for name, folder in self._folders.items():
                if not await self._refresh(name, folder):
                    on_refusal(name)

    async def _refresh(self, name: str, folder: Path) -> bool:
        """False, once, for a changed folder that can't be served."""
        fingerprint = await asyncio.to_thread(_fingerprint, folder)
        if fingerprint == self._seen[name]:
            return True
        self._seen[name] = fingerprint
        try:
            self._serve(name, await asyncio.to_thread(load_folder, folder), folder)
        except Exception as error:  # whatever is wrong with the new model, the old one serves on
            await asyncio.sleep(_POLL_SECONDS)
            if fingerprint != await asyncio.to_thread(_fingerprint, folder):
                self._seen[name] = []  # it was only half-way through a copy, or between renames
                return True
            cause = error if isinstance(error, ModelError) else f"{folder}: {error!r}"
            logger.error("The %s model stays at %s. %s", name, self[name].card.version, cause)
            return False
        return True

    def _serve(self, name: str, model: Predictor[Any], folder: Path) -> None:
        if (threshold := configured_threshold(name)) is not None:
            model.threshold = threshold
        self[name] = model
        origin = "the bundled one" if folder.parent == BUNDLED else f"from {folder}"
        logger.info("The %s model is version %s, %s", name, model.card.version, origin)


def _fingerprint(folder: Path) -> list[tuple[int, ...]]:
    found: list[tuple[int, ...]] = []
    for name in (CARD, ARRAYS, PIPELINE):
        try:
            stat = (folder / name).stat()
            found.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except OSError:
            found.append(())
    return found
