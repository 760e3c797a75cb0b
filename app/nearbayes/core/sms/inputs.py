"""What a valid text message is."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from nearbayes.core import answers
from nearbayes.core.description import NO, YES, Description
from nearbayes.core.errors import InputError
from nearbayes.core.rules import Rule, listed

Text = Annotated[str, Field(strict=True, max_length=10_000)]
TEXT = Rule[str](Text)


@with_config(ConfigDict(extra="forbid"))
class SmsMessage(TypedDict):
    """One text message."""

    text: Text


def texts_of(inputs: Any) -> list[str]:
    """Validate a list of texts, or a data frame's `text` column."""
    if hasattr(inputs, "columns"):
        if "text" not in inputs.columns:
            raise InputError.at(("text",), "Column required", "missing")
        inputs = inputs["text"]
    return TEXT.many(listed(inputs))


SMS = Description(
    name="sms",
    summary="Text messages: ham or spam",
    labels=("ham", "spam"),
    meanings={
        "ham": ("legitimate", "legit", "not spam", *NO),
        "spam": YES,
        "personal": (),
        "service": (),
        "promotion": (),
        "scam": ("smishing", "phishing"),
    },
    positive_meanings=("spam", "promotion", "scam"),
    fields=("text",),
    item=Rule[SmsMessage](SmsMessage),
    to_batch=lambda messages: [message["text"] for message in messages],
    examples={
        "scam": {"text": "Your parcel is held. Pay the 1.99 fee at parcel-fee.example/r"},
        "chat": {"text": "Lunch at noon?"},
    },
    prediction=answers.SmsPrediction,
    answer=answers.SmsAnswer,
    batch_answer=answers.SmsBatchAnswer,
    extras=("category",),
)
