"""The model folder: its card, its checksums, and reading it whole or not at all."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from nearbayes.core.description import ModelName
from nearbayes.core.errors import InputError, ModelError
from nearbayes.core.rules import problems_of

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the models inside the package, and a checkout at its top.
BUNDLED = (
    _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent.parent / "models"
)
FORMAT = 1
CARD, ARRAYS, PIPELINE = "card.json", "arrays.npz", "pipeline.joblib"
Arrays = dict[str, NDArray[Any]]
Floats = NDArray[np.float64]


class Source(BaseModel):
    """Where some of the training rows came from."""

    name: str
    rows: int
    credit: str
    licence: str
    fingerprint: str | None = Field(default=None, description="Equal for equal rows, in any order.")


class Card(BaseModel):
    """What a model is, what it learnt from, how good it is and where it fails."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    format: int
    name: ModelName
    version: str
    """A hash of everything that decides the answers: arrays, threshold and features."""
    trained_at: AwareDatetime | None = None
    """Null in a folder from an early release."""
    recipe: str
    features: str
    """The name of the code that turns an input into features."""
    threshold: float = Field(ge=0, le=1)
    scam_threshold: float | None = Field(default=None, gt=0, le=1)
    """The threshold under `flag=scam`. Without one, that is 0.5."""
    parameters: dict[str, Any]
    data: list[Source]
    training_rows_public: bool
    """Whether it learnt from public data alone."""
    quality: dict[str, Any]
    intended_use: str
    limits: list[str]
    libraries: dict[str, str]
    """The versions that pipeline.joblib needs."""
    checksums: dict[str, str]
    """SHA-256 of the folder's other files."""


def digest_of(arrays: Arrays, heading: str = "") -> str:
    digest = hashlib.sha256(heading.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def version_of(arrays: Arrays, threshold: float, features: str) -> str:
    return digest_of(arrays, f"{features} {threshold!r}")[:12]


def read_folder(folder: Path) -> tuple[Card, Arrays]:
    if folder.is_symlink() and folder.exists():
        folder = folder.resolve()  # once, so that a promotion can't come between two files
    card = _read_card(folder / CARD)
    _open_checked(folder / PIPELINE, card).close()  # never unpickled, but part of a whole model
    with _open_checked(folder / ARRAYS, card) as file, np.load(file, allow_pickle=False) as stored:
        arrays = dict(stored)
    # The threshold for scams is among the arrays too, so that the version covers it.
    is_edited = card.scam_threshold != arrays.get("scam_threshold")
    if is_edited or version_of(arrays, card.threshold, card.features) != card.version:
        raise ModelError(f"{folder / CARD} was edited: its version no longer matches the model")
    return card, arrays


def _read_card(path: Path) -> Card:
    try:
        with _open(path) as file:
            fields = orjson.loads(file.read())
    except orjson.JSONDecodeError as error:
        raise ModelError(f"{path} is damaged: {error}") from None
    number = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(number, int) and number > FORMAT:
        raise ModelError(f"{path} has format {number}, from a newer release: upgrade nearbayes")
    try:
        return Card.model_validate(fields)
    except ValidationError as error:
        raise ModelError(f"{path} is damaged: {InputError(list(problems_of(error)))}") from None


def _open_checked(path: Path, card: Card) -> io.BufferedReader:
    file = _open(path)
    if hashlib.file_digest(file, "sha256").hexdigest() != card.checksums.get(path.name):
        file.close()
        raise ModelError(f"{path} is damaged or half-written: it fails the checksum in {CARD}")
    file.seek(0)
    return file


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise ModelError(f"{path} can't be read: {error.strerror}") from None
