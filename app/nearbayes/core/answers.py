"""The shapes of predictions, shared by the library, the OpenAPI document and the client."""

from operator import not_
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from nearbayes.core.errors import Problem

Probability = Annotated[float, Field(ge=0, le=1)]
CancerLabel = Literal["benign", "malignant"]
Category = Literal["personal", "service", "promotion", "scam"]
Flag = Literal["spam", "scam"]
SenderForm = Literal["phone", "short_code", "name", "email"]
CorrectionKind = Literal["text", "host", "link", "phone", "sender"]


class _Shape(BaseModel):
    # The server needs these only for its OpenAPI document, so start-up doesn't build them.
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class CancerProbabilities(TypedDict):
    benign: Probability
    malignant: Probability


class SmsProbabilities(TypedDict):
    ham: Probability
    spam: Probability


class Neighbour(_Shape):
    label: CancerLabel
    distance: float
    """In units of the widest scaled score's whole range."""
    scores: dict[str, int | None]


class CancerExplanation(_Shape):
    votes: dict[CancerLabel, int]
    """The labels of the k nearest training rows. Rows tied with the k-th vote too."""
    neighbours: list[Neighbour] | None = None
    """The voters, nearest first. Only from a model whose training rows are public."""


class Piece(_Shape):
    text: str
    start: int
    """Where the piece starts in the text, in Unicode code points."""
    end: int
    weight: float
    """Its push on the log odds: toward spam if positive, toward ham if negative."""


class SenderShare(_Shape):
    form: SenderForm
    weight: float
    """Its push on the log odds, as for a piece."""


class SmsExplanation(_Shape):
    pieces: list[Piece]
    """Up to five pieces each way, strongest first."""
    sender: SenderShare | None = Field(default=None, exclude_if=not_)
    """Only if a sender was given, and the model or a correction weighed it."""


class _Outcome(_Shape):
    id: str | int | None = None
    """The item's own, if it had one."""


class BadItem(_Outcome):
    """Stands in the place of an item that breaks a rule. Only with `partial`."""

    error: list[Problem]


class CancerPrediction(_Outcome):
    label: CancerLabel
    probabilities: CancerProbabilities
    warnings: list[Literal["missing_bare_nuclei", "unfamiliar_sample"]]
    explanation: CancerExplanation | None = None
    """Only when asked for."""


class SmsPrediction(_Outcome):
    label: Literal["ham", "spam"]
    probabilities: SmsProbabilities
    category: Category | None
    """Agrees with the label. Null from a model trained without categories."""
    warnings: list[Literal["unfamiliar_text"]]
    correction: CorrectionKind | None = None
    """Only if a row of the corrections decided the answer: which kind of row."""
    explanation: SmsExplanation | None = None
    """Only when asked for."""


class _Answer(_Shape):
    threshold: Probability
    """The label is malignant or spam when that probability is at least this."""
    model_version: str


class _SmsAnswer(_Answer):
    flag: Flag | None = Field(default=None, exclude_if=not_)
    """What counts as spam in this answer. Only if the request or the service chose."""
    corrections_version: str | None = None
    """Only while a table of corrections is in force."""


class CancerAnswer(_Answer, CancerPrediction):
    pass


class SmsAnswer(_SmsAnswer, SmsPrediction):
    pass


class CancerBatchAnswer(_Answer):
    predictions: list[CancerPrediction | BadItem]


class SmsBatchAnswer(_SmsAnswer):
    predictions: list[SmsPrediction | BadItem]
