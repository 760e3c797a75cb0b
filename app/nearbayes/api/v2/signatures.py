"""Which tensors each model takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.api.v2.messages import TensorMetadata
from nearbayes.api.v2.tensors import Input
from nearbayes.core.cancer.inputs import SAMPLE, SCORE_NAMES, Scores, scores_of_array
from nearbayes.core.description import Description
from nearbayes.core.errors import InputError
from nearbayes.core.predictor import Predictions, Predictor
from nearbayes.core.sms.inputs import SENDER, TEXT, Message


def _column(column: Input) -> Input:
    if column.tensor["shape"][1:] not in ([], [1]):
        raise column.refusal("shape", "The shape must be [n] or [n, 1]")
    return column


def _scores(inputs: list[Input]) -> Scores:
    first = inputs[0]
    rows, *width = first.tensor["shape"]
    if len(inputs) == 1 and first.tensor["name"] not in SCORE_NAMES:
        if width != [len(SCORE_NAMES)]:
            message = f"The shape must be [n, 9], with the columns {', '.join(SCORE_NAMES)}"
            raise first.refusal("shape", message)
        return scores_of_array(first.numbers().reshape(rows, len(SCORE_NAMES)))

    by_name: dict[str, Input] = {}
    for each in inputs:
        if by_name.setdefault(each.tensor["name"], each) is not each:
            raise each.refusal("name", "An earlier tensor has the same name")
    if "id" in by_name:
        raise by_name["id"].refusal("name", "An id belongs to the request, not to a tensor")
    SAMPLE.one(dict.fromkeys(by_name, 1), ("body", "inputs"))  # the names obey a sample's rules
    table = np.full((rows, len(SCORE_NAMES)), np.nan)
    for name, each in by_name.items():
        if each.tensor["shape"][0] != rows:
            raise each.refusal("shape", f"Every tensor must have the first one's {rows:,} rows")
        table[:, SCORE_NAMES.index(name)] = _column(each).numbers()
    return scores_of_array(table)


def _messages(inputs: list[Input]) -> list[Message]:
    of_senders = [each for each in inputs if each.tensor["name"] == "sender"]
    of_texts = [each for each in inputs if each.tensor["name"] != "sender"]
    if len(of_texts) != 1 or len(of_senders) > 1:
        message = "The sms model takes one BYTES tensor of texts, and perhaps one named sender"
        raise InputError.at(("body", "inputs"), message, "tensor")
    texts = _column(of_texts[0]).strings(TEXT)
    if not of_senders:
        return list(map(Message, texts))
    senders = _column(of_senders[0]).strings(SENDER)
    if len(senders) != len(texts):
        raise of_senders[0].refusal("shape", "There must be one sender for each text")
    return list(map(Message, texts, senders))


def _probabilities(predictions: Predictions[Any]) -> NDArray[np.float64]:
    positive = np.fromiter(predictions.probability, float, len(predictions))
    return np.column_stack((1 - positive, positive)).ravel()


@dataclass(frozen=True)
class Output:
    metadata: TensorMetadata
    elements: Callable[[Predictions[Any]], NDArray[np.float64] | list[str]]


def _words(name: str, elements: Callable[[Predictions[Any]], list[str]]) -> Output:
    return Output(TensorMetadata(name=name, datatype="BYTES", shape=[-1]), elements)


OUTPUTS = {
    output.metadata["name"]: output
    for output in (
        _words("label", lambda found: found.labels),
        Output({"name": "probabilities", "datatype": "FP64", "shape": [-1, 2]}, _probabilities),
        _words("warnings", lambda found: list(map(",".join, found.warnings))),
        _words("category", lambda found: [name or "" for name in found.extras["category"]]),
        _words("correction", lambda found: [kind or "" for kind in found.extras["correction"]]),
    )
}


def inputs_of(model: Description) -> list[TensorMetadata]:
    """Only the first is required."""
    if model.takes_text:
        names = (*model.fields, *model.optional_fields)
        return [{"name": name, "datatype": "BYTES", "shape": [-1]} for name in names]
    return [{"name": "scores", "datatype": "FP32", "shape": [-1, len(model.fields)]}]


def batch_of(model: Description, inputs: list[Input]) -> Any:
    return _messages(inputs) if model.takes_text else _scores(inputs)


def outputs_of(model: Predictor[Any]) -> tuple[str, ...]:
    return ("label", "probabilities", "warnings", *model.extras)
