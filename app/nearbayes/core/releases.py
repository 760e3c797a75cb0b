"""Switching a live folder to a release, with no moment at which it holds half a model or none."""

import ctypes
import os
import secrets
import shutil
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nearbayes.core.errors import ModelError
from nearbayes.core.folder import ARRAYS, CARD, PIPELINE, Card
from nearbayes.core.loading import BUNDLED, MODELS, load_folder, locate

KEPT = ".releases"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@dataclass(frozen=True)
class Promotion:
    card: Card
    earlier: Path | None
    """The model folder that was live before; None if this model already was."""


def promote(release: Path, live: Path) -> list[Promotion]:
    """Check and copy every model of `release`, and only then make `live` serve the copies.

    Being copies, they stay as they were checked when the release is retrained or deleted.
    """
    if (live / CARD).exists():
        raise ModelError(f"{live} is one model's folder. Name the folder above it.")
    names = [name for name in MODELS if locate(name, release).parent == release]
    cards = {name: _checked(release / name) for name in names}
    changed = [name for name in names if not _holds(live / name, cards[name])]
    if not changed:
        return [Promotion(card, None) for card in cards.values()]
    with ExitStack() as on_failure:
        copy = _new_release(live)
        on_failure.callback(shutil.rmtree, copy)
        for name in changed:
            _copy(release / name, copy / name)
            if not _holds(copy / name, cards[name]):
                raise ModelError(f"{release / name} changed while it was being copied")
        on_failure.pop_all()
    earlier = {name: _switch(live / name, (copy / name).relative_to(live)) for name in changed}
    return [Promotion(card, earlier.get(name)) for name, card in cards.items()]


def _checked(folder: Path) -> Card:
    """The card of a model that is whole, loads as the service would load it, and answers."""
    model = load_folder(folder)
    model.predict(list(model.description.examples.values()))
    return model.card


def _holds(folder: Path, card: Card) -> bool:
    with suppress(ModelError):
        return load_folder(folder).card == card
    return False


def _new_release(live: Path) -> Path:
    folder = live / KEPT / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    folder.mkdir(parents=True)
    return folder


def _copy(source: Path, copy: Path) -> None:
    copy.mkdir(source.stat().st_mode | 0o700)  # no more open than the original
    for name in (CARD, ARRAYS, PIPELINE):
        shutil.copy(source / name, copy)


def _switch(entry: Path, target: Path) -> Path:
    """Make `entry` a link to `target`. Returns where the model that it stood for now is."""
    aside = _new_release(entry.parent) / entry.name
    aside.symlink_to(target, target_is_directory=True)
    if entry.exists() and not entry.is_symlink():
        _exchange(aside, entry)
        return aside
    earlier = entry.resolve() if entry.is_symlink() else BUNDLED / entry.name
    aside.replace(entry)
    aside.parent.rmdir()
    return earlier


def _exchange(link: Path, folder: Path) -> None:
    """No rename puts a link over a folder, but Linux can swap the two on most file systems."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = _AT_FDCWD, os.fsencode(link), _AT_FDCWD, os.fsencode(folder)
    if swap and swap(*paths, _RENAME_EXCHANGE) == 0:
        return
    # A running service keeps its model through the gap between these renames.
    waiting = link.rename(link.with_name("link"))
    folder.rename(link)
    try:
        waiting.rename(folder)
    except BaseException:
        link.rename(folder)
        raise
