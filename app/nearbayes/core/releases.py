"""Switching a live folder to a release, with no moment at which it holds half a model or none."""

import ctypes
import os
import secrets
import shlex
import shutil
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nearbayes.core.errors import ModelError
from nearbayes.core.folder import ARRAYS, CARD, PIPELINE, Card
from nearbayes.core.loading import (
    BUNDLED,
    MODELS,
    load_configured,
    load_folder,
    locate,
    mid_switch_mark,
)

KEPT = ".releases"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@dataclass(frozen=True)
class Promotion:
    cards: dict[str, Card]
    switched: list[str]
    """The other models were live already."""
    rollback: str | None
    """The command that undoes it, if anything was switched."""


def promote(release: Path, live: Path, only: str | None = None) -> Promotion:
    """Check and copy the models of `release`, and only then make `live` link to the copies.

    Being copies, they stay as they were checked when the release is retrained or deleted.
    """
    if (live / CARD).exists():
        raise ModelError(f"{live} is one model's folder. Name the folder above it.")
    wanted = [only] if only else MODELS
    names = [name for name in wanted if locate(name, release).parent == release]
    if not names:
        raise ModelError(f"{release} holds no {' or '.join(wanted)} model")
    cards = {name: _checked(release / name) for name in names}
    changed = [name for name in names if not _holds(live / name, cards[name])]
    if not changed:
        return Promotion(cards, [], None)

    # Whatever takes room on the disk is done for every model before the first is switched.
    with ExitStack() as on_failure:
        copies = _new_release(live, "promoted")
        on_failure.callback(shutil.rmtree, copies)
        replaced = _new_release(live, "replaced")
        on_failure.callback(shutil.rmtree, replaced)
        links = {}
        for name in changed:
            _copy(release / name, copies / name)
            if not _holds(copies / name, cards[name]):
                raise ModelError(f"{release / name} changed while it was being copied")
            links[name] = _prepare_link(live / name, copies / name, replaced / name)
        on_failure.pop_all()

    rollback, first = _rollback(replaced, live), changed[0]
    for name in changed:
        try:
            _switch(links[name], live / name)
        except OSError as error:
            problem = f"{live / name} was not switched: {error.strerror}"
            if name != first:
                problem += (
                    f". But {live / first} is now version {cards[first].version}. "
                    f"Promote again to finish. To roll back: {rollback} --only {first}"
                )
            raise ModelError(problem) from None
    return Promotion(cards, changed, rollback)


def move_into_place(new: Path, entry: Path) -> str | None:
    """Make `entry` the model in `new`. If that replaces one, return the command that undoes it.

    A link stays a link, and a real folder stays one that can be copied or committed.
    """
    live = entry.parent
    if entry.is_symlink():
        return promote(new.parent, live).rollback
    if not entry.exists():
        _switch(new, entry)
        return None
    replaced = _new_release(live, "replaced")
    _switch(new.rename(replaced / entry.name), entry)
    return _rollback(replaced, live)


def _checked(folder: Path) -> Card:
    """The card of a model that is whole, loads as the service would load it, and answers."""
    model = load_configured(folder)
    model.predict(list(model.description.examples.values()))
    return model.card


def _holds(folder: Path, card: Card) -> bool:
    with suppress(ModelError):
        return load_folder(folder).card == card
    return False


def _new_release(live: Path, role: str) -> Path:
    folder = live / KEPT / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}-{role}"
    folder.mkdir(parents=True)
    return folder


def _rollback(replaced: Path, live: Path) -> str:
    return shlex.join(["nearbayes", "promote", str(replaced), "--to", str(live)])


def _copy(source: Path, copy: Path) -> None:
    copy.mkdir(source.stat().st_mode | 0o700)  # It is no more open than the original.
    for name in (CARD, ARRAYS, PIPELINE):
        shutil.copy(source / name, copy)


def _prepare_link(entry: Path, copy: Path, old: Path) -> Path:
    """Make the link that will replace `entry`, such that today's model ends up at `old`."""
    link = copy.with_suffix(".link")
    if entry.is_symlink():
        old.symlink_to(os.path.relpath(entry.resolve(), old.parent.resolve()), True)
    elif entry.exists():
        link = old  # The switch leaves a real folder where the link was.
    else:
        _copy(BUNDLED / entry.name, old)
    link.symlink_to(copy.relative_to(entry.parent), target_is_directory=True)
    return link


def _switch(new: Path, entry: Path) -> None:
    """Move `new`, a link or a folder, to `entry`. A real folder there changes places with it."""
    if entry.is_symlink() or not entry.exists():
        new.replace(entry)
    elif not _swap_in_one_step(new, entry):
        _swap_by_renames(new, entry)
    with suppress(OSError):  # The model is in place, so this is no failure.
        mid_switch_mark(entry).unlink()


def _swap_in_one_step(new: Path, folder: Path) -> bool:
    """No rename replaces a folder, but Linux can swap two names on most file systems."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = _AT_FDCWD, os.fsencode(new), _AT_FDCWD, os.fsencode(folder)
    return swap is not None and swap(*paths, _RENAME_EXCHANGE) == 0


def _swap_by_renames(new: Path, folder: Path) -> None:
    """A running service keeps its model through the gap, and the mark stops one from starting."""
    mid_switch_mark(folder).touch()
    waiting = new.rename(new.with_suffix(".waiting"))
    try:
        folder.rename(new)
        waiting.rename(folder)
    finally:
        if not os.path.lexists(folder):
            new.rename(folder)
