"""Finding a model by name and bringing it into memory."""

import os
from pathlib import Path
from typing import Any

from nearbayes.core.answers import Probability
from nearbayes.core.cancer.predictor import CancerPredictor
from nearbayes.core.errors import ModelError
from nearbayes.core.folder import BUNDLED as BUNDLED
from nearbayes.core.folder import CARD, read_folder
from nearbayes.core.predictor import Predictor
from nearbayes.core.rules import Rule
from nearbayes.core.sms.predictor import SmsPredictor

_PREDICTORS: dict[str, type[Predictor[Any]]] = {
    each.description.name: each for each in (CancerPredictor, SmsPredictor)
}
MODELS = {name: each.description for name, each in _PREDICTORS.items()}
NO_SUCH_MODEL = f"There is no such model: choose {' or '.join(MODELS)}"
THRESHOLD_VARIABLES = {name: f"NEARBAYES_{name.upper()}_THRESHOLD" for name in MODELS}
Location = str | os.PathLike[str] | None


def load(name: str, models: Location = None) -> Predictor[Any]:
    """Load "cancer" or "sms" from `models/name`, or else the bundled one."""
    return load_folder(locate(name, models))


def locate(name: str, models: Location) -> Path:
    """The folder that `load` reads."""
    if name not in MODELS:
        raise ModelError(NO_SUCH_MODEL)
    if models is None:
        return BUNDLED / name
    parent = Path(models)
    # A broken link is a damaged model, not an absent one, so it must not fall back.
    held = [n for n in MODELS if (parent / n).exists() or (parent / n).is_symlink()]
    if not held:
        hint = " Name the folder above it." if (parent / CARD).exists() else ""
        raise ModelError(f"{parent} holds neither a cancer nor an sms model folder.{hint}")
    return (parent if name in held else BUNDLED) / name


def load_folder(folder: Path) -> Predictor[Any]:
    card, arrays = read_folder(folder)
    if card.name != folder.name:
        raise ModelError(f"{folder / CARD} describes the {card.name} model, not {folder.name}")
    predictor = _PREDICTORS[card.name]
    if card.features not in predictor.known_features:
        raise ModelError(
            f"{folder / CARD} needs the features {card.features!r}, from a newer release: "
            "upgrade nearbayes"
        )
    return predictor(card, arrays)


def configured_threshold(name: str) -> float | None:
    """From the model's variable, for the service and the commands alike. Empty is unset."""
    variable = THRESHOLD_VARIABLES[name]
    if not (written := os.environ.get(variable, "").strip()):
        return None
    return Rule[float](Probability).one(written, (variable,))
