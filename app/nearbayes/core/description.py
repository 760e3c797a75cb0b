"""What the interfaces need to know of a model, stated once for all of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:  # `nearbayes --help` reads MODEL_NAMES, and shouldn't wait for pydantic
    from nearbayes.core.items import Item
    from nearbayes.core.rules import Rule

ModelName = Literal["cancer", "sms"]
MODEL_NAMES: tuple[ModelName, ...] = get_args(ModelName)
NO, YES = ("0", "false", "no"), ("1", "true", "yes")


@dataclass(frozen=True)
class Description:
    name: ModelName
    summary: str
    labels: tuple[str, str]
    """The negative class, then the positive."""
    meanings: Mapping[str, tuple[str, ...]]
    """What a labelled row can be, each with its other spellings."""
    positive_meanings: tuple[str, ...]
    fields: tuple[str, ...]
    """The names of an item's inputs."""
    item: "Rule[Any]"
    """From a mapping by field name to an `item_type`."""
    item_type: "type[Item]"
    to_mappings: Callable[[Any], list[Any]]
    """From whatever `predict` takes to what `item` validates."""
    to_batch: Callable[[list[Any]], Any]
    """From valid items to what the predictor scores."""
    examples: Mapping[str, dict[str, Any]]
    prediction: Any
    answer: Any
    batch_answer: Any
    extras: tuple[str, ...] = ()
    """Columns that its predictions have besides the label, probability and warnings."""
    optional_fields: tuple[str, ...] = ()
    """Inputs besides `fields`, which a table needn't have."""

    @property
    def takes_text(self) -> bool:
        return self.fields == ("text",)
