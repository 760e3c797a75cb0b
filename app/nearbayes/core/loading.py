"""Finding a model by name and bringing it into memory."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nearbayes.core.answers import Flag, Probability
from nearbayes.core.cancer.predictor import CancerPredictor
from nearbayes.core.errors import InputError, ModelError
from nearbayes.core.folder import BUNDLED as BUNDLED
from nearbayes.core.folder import CARD, read_folder
from nearbayes.core.predictor import Predictor
from nearbayes.core.rules import Rule
from nearbayes.core.sms.predictor import SmsPredictor

_PREDICTORS: dict[str, type[Predictor[Any]]] = {
    each.description.name: each for each in (CancerPredictor, SmsPredictor)
}
MODELS = {name: each.description for name, each in _PREDICTORS.items()}
THRESHOLD_VARIABLES = {name: f"NEARBAYES_{name.upper()}_THRESHOLD" for name in MODELS}
FLAG_VARIABLE = "NEARBAYES_SMS_FLAG"
Location = str | os.PathLike[str] | None


def load(name: str, models: Location = None) -> Predictor[Any]:
    """Load "cancer" or "sms" from `models/name`, or else the bundled one."""
    return load_folder(locate(name, models))


def locate(name: str, models: Location) -> Path:
    """The folder that `load` reads."""
    if name not in MODELS:
        raise ModelError(no_such_model(MODELS))
    if models is None:
        return BUNDLED / name
    parent = Path(models)
    # A broken link is a damaged model, not an absent one, so it must not fall back.
    if os.path.lexists(parent / name):
        return parent / name
    if mid_switch_mark(parent / name).exists():
        raise ModelError(f"{parent / name} is missing, as a switch was cut short. Promote again")
    _check_is_for_models(parent)
    return BUNDLED / name


def _check_is_for_models(parent: Path) -> None:
    """A live folder starts with no model, but a mistaken path mustn't pass for one."""
    if not parent.is_dir():
        raise ModelError(f"There is no folder {parent}. To start with the bundled models, make it")
    if (parent / CARD).exists():
        raise ModelError(f"{parent} is one model's folder. Name the folder above it.")
    if any(os.path.lexists(parent / name) for name in MODELS):
        return
    folders = [path.name for path in parent.iterdir() if path.is_dir()]
    if any(not name.startswith((".", "lost+found")) for name in folders):
        raise ModelError(f"{parent} holds other folders, but neither a cancer nor an sms model")


def mid_switch_mark(folder: Path) -> Path:
    """The file that says that `folder` is only absent between two renames."""
    return folder.with_name(f".{folder.name}-switching")


def no_such_model(names: Iterable[str]) -> str:
    return f"There is no such model: choose {' or '.join(names)}"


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


def load_configured(
    folder: Path, threshold: float | None = None, flag: Flag | None = None
) -> Predictor[Any]:
    """The model as the service and the commands use it. Its variables give what isn't given."""
    if threshold is None:
        threshold = _variable(THRESHOLD_VARIABLES[folder.name], Probability)
    if flag is None and folder.name == "sms":
        flag = _variable(FLAG_VARIABLE, Flag)
    model = load_folder(folder)
    if threshold is not None:
        model.threshold = threshold
    try:
        return model.flagging(flag)
    except InputError as error:
        reason = error.problems[0]["msg"]
        raise ModelError(f"{folder} can't take the flag {flag}. {reason}") from None


def _variable(name: str, kind: Any) -> Any:
    """A variable's value, checked as this kind. Empty is unset."""
    written = os.environ.get(name, "").strip()
    return Rule[Any](kind).one(written, (name,)) if written else None
