"""Writing a model folder: aside first, checked against its pipeline, then switched into place."""

import hashlib
import os
import platform
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import ARRAYS, CARD, FORMAT, PIPELINE, Arrays, Card, version_of
from nearbayes.core.loading import load_folder
from nearbayes.core.releases import move_into_place

_LIBRARIES = ("nearbayes", "scikit-learn", "numpy", "scipy", "joblib", "nltk")
_TOLERANCE = 1e-6


@dataclass
class TrainedModel:
    pipeline: Any
    """The fitted scikit-learn estimator."""
    arrays: Arrays
    """The same model, as the server loads it."""
    card: dict[str, Any]
    """The fields of the card that the recipe knows."""
    probes: Any
    """Inputs on which the two forms must agree."""
    unlearnt: Sequence[int] = ()
    """The places, among a user's rows, of those that it couldn't use."""


def check_destination(folder: Path) -> None:
    """Refuse, before any work, a folder that can't be written, or that holds other files."""
    nearest = next(parent for parent in folder.absolute().parents if os.path.lexists(parent))
    try:
        tempfile.TemporaryDirectory(dir=nearest, prefix=".training-").cleanup()
    except OSError as error:
        raise NearbayesError(
            f"Nothing can be written in {nearest} ({error.strerror}). Choose another --out"
        ) from None
    if folder.is_symlink() or not folder.exists():
        return
    if others := sorted({path.name for path in folder.iterdir()} - {CARD, ARRAYS, PIPELINE}):
        raise NearbayesError(
            f"{folder} holds {others[0]}, which is no part of a model. "
            "Move it, or choose another --out"
        )


def export(trained: TrainedModel, folder: Path) -> Card:
    check_destination(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".training-") as aside:
        new = Path(aside, folder.name)
        card = _write(trained, new)
        _check_agreement(trained, new)
        if rollback := move_into_place(new, folder):
            print(f"The old model is kept. To roll back: {rollback}", file=sys.stderr, flush=True)
    return card


def _write(trained: TrainedModel, folder: Path) -> Card:
    folder.mkdir()
    np.savez_compressed(folder / ARRAYS, allow_pickle=False, **trained.arrays)
    joblib.dump(trained.pipeline, folder / PIPELINE, compress=("xz", 1))
    card = Card(
        format=FORMAT,
        version=version_of(trained.arrays, trained.card["threshold"], trained.card["features"]),
        trained_at=datetime.now(UTC).replace(microsecond=0),
        libraries={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        checksums={
            name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
            for name in (ARRAYS, PIPELINE)
        },
        **_rounded(trained.card),
    )
    (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return card


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, 5) if isinstance(value, float) else value


def _check_agreement(trained: TrainedModel, folder: Path) -> None:
    served = load_folder(folder).predict(trained.probes).probability
    gap = np.abs(trained.pipeline.predict_proba(trained.probes)[:, 1] - served).max()
    if not gap <= _TOLERANCE:
        raise NearbayesError(
            f"The served model and its pipeline differ by {gap:.2g}, so nothing was written"
        )
