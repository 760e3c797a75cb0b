"""The models that the service holds in memory, and their replacement while it runs."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nearbayes.api.monitoring.logs import logger
from nearbayes.api.settings import Settings
from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import ARRAYS, CARD, PIPELINE
from nearbayes.core.loading import BUNDLED, MODELS, configured_threshold, load_folder, locate
from nearbayes.core.predictor import Predictor

CORRECTIONS = "corrections"
_POLL_SECONDS = 0.5
_NOT_BUNDLED = "_NEARBAYES_NOT_BUNDLED"


class ServedModels(dict[str, Predictor[Any]]):
    """A request looks its model up once, so a swap never gives it parts of two."""

    def __init__(self, settings: Settings) -> None:
        self._watched = {n: settings.models / n for n in MODELS} if settings.models else {}
        if settings.corrections:
            self._watched[CORRECTIONS] = settings.corrections
        self._seen = {name: _fingerprint(name, path) for name, path in self._watched.items()}
        self._not_bundled = set(os.environ.get(_NOT_BUNDLED, "").split())
        for name in MODELS:
            inherited = name in self._not_bundled
            folder = self._watched[name] if inherited else locate(name, settings.models)
            self._load_model(name, folder)
            if folder.parent != BUNDLED:
                self._not_bundled.add(name)
        if settings.corrections:
            self._load_corrections(settings.corrections)

    def bind_workers(self) -> None:
        """A worker that starts later mustn't fall back to a bundled model that this one didn't."""
        os.environ[_NOT_BUNDLED] = " ".join(self._not_bundled)

    async def watch(self, on_refusal: Callable[[str], None]) -> None:
        # Polling sees what file events miss: network drives and Kubernetes' swapped links.
        while self._watched:
            await asyncio.sleep(_POLL_SECONDS)
            for name, path in self._watched.items():
                if not await self._refresh(name, path):
                    on_refusal(name)

    async def _refresh(self, name: str, path: Path) -> bool:
        """False, once, for a changed folder or table that can't be served."""
        fingerprint = await asyncio.to_thread(_fingerprint, name, path)
        if fingerprint == self._seen[name]:
            return True
        self._seen[name] = fingerprint
        try:
            if name == CORRECTIONS:
                await asyncio.to_thread(self._load_corrections, path)
            else:
                await asyncio.to_thread(self._load_model, name, path)
        except Exception as error:  # whatever is wrong with the new one, the old one serves on
            await asyncio.sleep(_POLL_SECONDS)
            if fingerprint != await asyncio.to_thread(_fingerprint, name, path):
                self._seen[name] = []  # it was only half-way through a copy, or between renames
                return True
            self._log_refusal(name, path, error)
            return False
        return True

    def _load_model(self, name: str, folder: Path) -> None:
        model = load_folder(folder)
        if (threshold := configured_threshold(name)) is not None:
            model.threshold = threshold
        if name in self and (corrections := self[name].corrections):
            model = model.corrected_by(corrections)
        self[name] = model
        origin = "the bundled one" if folder.parent == BUNDLED else f"from {folder}"
        logger.info("The %s model is version %s, %s", name, model.card.version, origin)

    def _load_corrections(self, path: Path) -> None:
        from nearbayes.files.corrections import read_corrections  # slow to import

        table = read_corrections(path)
        version, rows = table.version, len(table.texts) + len(table.hosts)
        self["sms"] = self["sms"].corrected_by(table)
        logger.info("The corrections are version %s, from %s. Rows: %d", version, path, rows)

    def _log_refusal(self, name: str, path: Path, error: Exception) -> None:
        if name == CORRECTIONS and (table := self["sms"].corrections):
            # Another error's words could hold a row.
            cause = (
                error if isinstance(error, NearbayesError) else f"{path}: {type(error).__name__}"
            )
            logger.error("The corrections stay at %s. %s", table.version, cause)
        else:
            cause = error if isinstance(error, NearbayesError) else f"{path}: {error!r}"
            logger.error("The %s model stays at %s. %s", name, self[name].card.version, cause)


def _fingerprint(name: str, path: Path) -> list[tuple[int, ...]]:
    found: list[tuple[int, ...]] = []
    for file in [path] if name == CORRECTIONS else [path / CARD, path / ARRAYS, path / PIPELINE]:
        try:
            stat = file.stat()
            found.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except OSError:
            found.append(())
    return found
