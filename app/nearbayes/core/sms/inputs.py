"""What a valid text message is."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NotRequired

import msgspec
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from nearbayes.core import answers
from nearbayes.core.cells import is_missing, sender_in
from nearbayes.core.containers import column_of, is_frame, listed, places_of
from nearbayes.core.description import NO, YES, Description
from nearbayes.core.items import Id, Item
from nearbayes.core.rules import Rule

_LONGEST_TEXT = 10_000
_LONGEST_SENDER = 254
_HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")


def _mended(text: Any) -> Any:
    """A gateway that cuts a text by UTF-16 units can leave half an emoji, which no codec takes."""
    if isinstance(text, str) and not text.isascii():
        return _HALF_A_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)
    return text


def _none_if_missing(sender: Any) -> Any:
    """The records of a data frame hold NaN where no sender was given."""
    return None if is_missing(sender) else sender


Text = Annotated[str, Field(strict=True, max_length=_LONGEST_TEXT), BeforeValidator(_mended)]
TEXT = Rule[str](Text)
Sender = Annotated[
    Annotated[str, Field(strict=True, max_length=_LONGEST_SENDER)] | None,
    BeforeValidator(_mended),
    BeforeValidator(_none_if_missing),
    Field(description="A phone number, short code, name or email address. It never comes back."),
]
SENDER = Rule[str | None](Sender)


@with_config(ConfigDict(extra="forbid"))
class SmsMessage(TypedDict):
    """One text message."""

    text: Text
    sender: NotRequired[Sender]
    id: NotRequired[Id]


class Message(Item):
    text: Annotated[str, msgspec.Meta(max_length=_LONGEST_TEXT)]
    sender: Annotated[str, msgspec.Meta(max_length=_LONGEST_SENDER)] | None = None


MESSAGE = Rule[Message](Annotated[SmsMessage, AfterValidator(lambda valid: Message(**valid))])


def _rows(inputs: Any) -> list[Any]:
    """Each input, as a text or as a mapping."""
    if not is_frame(inputs):
        return listed(inputs, ["text"])
    texts = list(column_of(inputs, "text"))
    if not places_of(inputs, "sender"):
        return texts
    senders = map(sender_in, column_of(inputs, "sender"))
    return [{"text": text, "sender": sender} for text, sender in zip(texts, senders, strict=True)]


def _mappings(inputs: Any) -> list[Any]:
    return [row if isinstance(row, Mapping) else {"text": row} for row in _rows(inputs)]


def messages_of(inputs: Any) -> list[Message]:
    """Validate texts, or mappings or a data frame with a `text` and perhaps a `sender`."""
    rows = _rows(inputs)
    if any(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        return MESSAGE.many(_mappings(rows))
    return list(map(Message, TEXT.many(rows)))


def texts_of(inputs: Any) -> list[str]:
    """The first step of a textbook model's `pipeline.joblib`, which knows it by this name."""
    return [message.text for message in messages_of(inputs)]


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
    item=MESSAGE,
    item_type=Message,
    to_mappings=_mappings,
    to_batch=list,
    examples={
        "scam": {"text": "Your parcel is held. Pay the 1.99 fee at parcel-fee.example/r"},
        "chat": {"text": "Lunch at noon?"},
    },
    prediction=answers.SmsPrediction,
    answer=answers.SmsAnswer,
    batch_answer=answers.SmsBatchAnswer,
    extras=("category",),
    optional_fields=("sender",),
)
