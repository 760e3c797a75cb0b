"""The protocol's JSON messages. They feed both validation and the OpenAPI document."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, Strict, StrictBool
from typing_extensions import TypedDict

from nearbayes.core.answers import Flag, Probability
from nearbayes.core.rules import MAX_PROBLEMS

Size = Annotated[int, Field(strict=True, ge=0)]
Datatype = Literal[
    "FP16", "FP32", "FP64", "INT8", "INT16", "INT32", "INT64",
    "UINT8", "UINT16", "UINT32", "UINT64", "BYTES",
]  # fmt: skip


class TensorParameters(TypedDict, total=False):
    binary_data_size: Size
    # MLServer's clients name a codec here. Any other one would change what the data means.
    content_type: Literal["np", "str"] | None


class Tensor(TypedDict):
    """`data` is in row-major order, flat or nested. A binary tensor has none."""

    name: str
    shape: Annotated[list[Size], Field(min_length=1, max_length=2)]
    datatype: Datatype
    parameters: NotRequired[TensorParameters | None]
    data: NotRequired[list[Any]]


class OutputParameters(TypedDict, total=False):
    binary_data: StrictBool


class RequestedOutput(TypedDict):
    name: str
    parameters: NotRequired[OutputParameters | None]


class InferenceParameters(TypedDict, total=False):
    threshold: Annotated[Probability, Strict()]
    flag: Flag
    binary_data_output: StrictBool


class InferenceRequest(TypedDict):
    """Without `outputs`, the answer holds all of the model's."""

    # A length makes pydantic check that it is Unicode, and so can be sent back.
    id: NotRequired[Annotated[str, Field(min_length=0)] | None]
    parameters: NotRequired[InferenceParameters | None]
    inputs: Annotated[list[Tensor], Field(min_length=1, max_length=MAX_PROBLEMS, fail_fast=True)]
    outputs: NotRequired[Annotated[list[RequestedOutput], Field(fail_fast=True)] | None]


class ResponseParameters(InferenceParameters, total=False):
    corrections_version: str


class InferenceResponse(TypedDict):
    id: NotRequired[str]
    model_name: str
    model_version: str
    parameters: ResponseParameters
    outputs: list[Tensor]


class TensorMetadata(TypedDict):
    """A size of -1 is the number of rows."""

    name: str
    datatype: Datatype
    shape: list[int]


class ModelMetadata(TypedDict):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class ServerMetadata(TypedDict):
    name: str
    version: str
    extensions: list[str]


class ServerLive(TypedDict):
    live: bool


class ServerReady(TypedDict):
    ready: bool


class ModelReady(ServerReady):
    name: str


class InferenceError(TypedDict):
    error: str
