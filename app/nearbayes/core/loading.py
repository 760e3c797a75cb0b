"""Finding a model by name and bringing it into memory."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from nearbayes.core.cancer import CancerPredictor
from nearbayes.core.errors import ModelError
from nearbayes.core.folder import CARD, read_folder
from nearbayes.core.predictor import Predictor
from nearbayes.core.sms import SmsPredictor

BUNDLED = Path(__file__).parent.parent / "models"
PREDICTORS: dict[str, type[Predictor[Any]]] = {"cancer": CancerPredictor, "sms": SmsPredictor}
Folder = str | PathLike[str] | None


@overload
def load(name: Literal["cancer"], models: Folder = None) -> CancerPredictor: ...
@overload
def load(name: Literal["sms"], models: Folder = None) -> SmsPredictor: ...
@overload
def load(name: str, models: Folder = None) -> Predictor[Any]: ...
def load(name: str, models: Folder = None) -> Predictor[Any]:
    """Load "cancer" or "sms" from `models/name`, or else the bundled one."""
    return load_folder(locate(name, models))


def locate(name: str, models: Folder) -> Path:
    """The folder that `load` reads."""
    if name not in PREDICTORS:
        raise ModelError(f"There is no model named {name!r}: choose cancer or sms")
    if models is None:
        return BUNDLED / name
    parent = Path(models)
    # A broken link is a damaged model, not an absent one, so it must not fall back.
    held = [n for n in PREDICTORS if (parent / n).exists() or (parent / n).is_symlink()]
    if not held:
        hint = " Name the folder above it." if (parent / CARD).exists() else ""
        raise ModelError(f"{parent} holds neither a cancer nor an sms model folder.{hint}")
    return (parent if name in held else BUNDLED) / name


def load_folder(folder: Path) -> Predictor[Any]:
    card, arrays = read_folder(folder)
    if card.name != folder.name:
        raise ModelError(f"{folder / CARD} describes the {card.name} model, not {folder.name}")
    predictor = PREDICTORS[card.name]
    if card.features not in predictor.known_features:
        raise ModelError(
            f"{folder / CARD} needs the features {card.features!r}, from a newer release: "
            "upgrade nearbayes"
        )
    return predictor(card, arrays)
