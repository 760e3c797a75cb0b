"""The models that the service holds in memory, and their replacement while it runs."""

import asyncio
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nearbayes.api.monitoring.logs import logger
from nearbayes.api.settings import Settings
from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import ARRAYS, CARD, PIPELINE
from nearbayes.core.loading import BUNDLED, MODELS, load_configured, locate
from nearbayes.core.predictor import Predictor

CORRECTIONS = "corrections"
_POLL_SECONDS = 0.25
_STILL_SECONDS = 1  # A file that hasn't changed for this long is no longer being written.
_NOT_BUNDLED = "_NEARBAYES_NOT_BUNDLED"
Fingerprint = list[tuple[int, ...]]


class ServedModels(dict[str, Predictor[Any]]):
    """A request looks its model up once, so a swap never gives it parts of two."""

    def __init__(self, settings: Settings) -> None:
        names: list[str] = [settings.only] if settings.only else list(MODELS)
        self._watched = {name: settings.models / name for name in names if settings.models}
        if settings.corrections and "sms" in names:
            self._watched[CORRECTIONS] = settings.corrections
            _wait_until_still(settings.corrections)
        self._seen = {name: _fingerprint(name, path) for name, path in self._watched.items()}
        self._not_bundled = set(os.environ.get(_NOT_BUNDLED, "").split())
        for name in names:
            inherited = name in self._not_bundled
            folder = self._watched[name] if inherited else locate(name, settings.models)
            self._serve(name, folder, self._load(name, folder))
            if folder.parent != BUNDLED:
                self._not_bundled.add(name)
        if table := self._watched.get(CORRECTIONS):
            self._serve(CORRECTIONS, table, self._load(CORRECTIONS, table))

    def bind_workers(self) -> None:
        """A worker that starts later mustn't fall back to a bundled model that this one didn't."""
        os.environ[_NOT_BUNDLED] = " ".join(self._not_bundled)

    async def watch(self, on_refusal: Callable[[str], None]) -> None:
        # Polling sees what file events miss: network drives and Kubernetes' swapped links.
        latest, changed_at = dict(self._seen), dict.fromkeys(self._seen, 0.0)
        while self._watched:
            await asyncio.sleep(_POLL_SECONDS)
            for name, path in self._watched.items():
                fingerprint = await asyncio.to_thread(_fingerprint, name, path)
                if fingerprint != latest[name]:
                    latest[name], changed_at[name] = fingerprint, time.monotonic()
                is_still = time.monotonic() - changed_at[name] >= _STILL_SECONDS
                if is_still and fingerprint != self._seen[name]:
                    await asyncio.to_thread(self._reload, name, fingerprint, on_refusal)

    def _reload(
        self, name: str, fingerprint: Fingerprint, on_refusal: Callable[[str], None]
    ) -> None:
        path = self._watched[name]
        loaded: Predictor[Any] | Exception
        try:
            loaded = self._load(name, path)
        except Exception as error:  # Whatever is wrong with the new one, the old one serves on.
            loaded = error
        if _fingerprint(name, path) != fingerprint:
            return  # It changed while it was being read, so a later poll reads it again.
        self._seen[name] = fingerprint
        if isinstance(loaded, Exception):
            self._log_refusal(name, path, loaded)
            on_refusal(name)
        else:
            self._serve(name, path, loaded)

    def _load(self, name: str, path: Path) -> Predictor[Any]:
        """The predictor that would serve with this model folder, or this table."""
        if name == CORRECTIONS:
            from nearbayes.files.corrections import read_corrections  # slow to import

            return self["sms"].corrected_by(read_corrections(path))
        model = load_configured(path)
        if name in self and (corrections := self[name].corrections):
            return model.corrected_by(corrections)
        return model

    def _serve(self, name: str, path: Path, model: Predictor[Any]) -> None:
        self[model.card.name] = model
        if name == CORRECTIONS and (table := model.corrections):
            version, rows = table.version, len(table.rows)
            logger.info("The corrections are version %s, from %s. Rows: %d", version, path, rows)
        else:
            origin = "the bundled one" if path.parent == BUNDLED else f"from {path}"
            logger.info("The %s model is version %s, %s", name, model.card.version, origin)

    def _log_refusal(self, name: str, path: Path, error: Exception) -> None:
        if name == CORRECTIONS and (table := self["sms"].corrections):
            # Only our own errors are sure not to quote a row.
            unquoted = f"{path}: {type(error).__name__}"
            cause = error if isinstance(error, NearbayesError) else unquoted
            logger.error("The corrections stay at %s. %s", table.version, cause)
        else:
            cause = error if isinstance(error, NearbayesError) else f"{path}: {error!r}"
            logger.error("The %s model stays at %s. %s", name, self[name].card.version, cause)


def _wait_until_still(table: Path) -> None:
    """A worker may start while the table is being saved."""
    while table.exists() and abs(time.time() - table.stat().st_mtime) < _STILL_SECONDS:
        time.sleep(_POLL_SECONDS)


def _fingerprint(name: str, path: Path) -> Fingerprint:
    found: Fingerprint = []
    for file in [path] if name == CORRECTIONS else [path / CARD, path / ARRAYS, path / PIPELINE]:
        try:
            stat = file.stat()
            found.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except OSError:
            found.append(())
    return found
