"""Tensors on the wire: as JSON, or as raw bytes after the JSON (Triton's binary extension)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from pydantic import StrictFloat

from nearbayes.api.predict.bodies import decode_text
from nearbayes.api.v2.messages import Tensor
from nearbayes.core.errors import InputError
from nearbayes.core.rules import Rule, T

_NUMBER = Rule[float | None](StrictFloat | None)  # NumPy alone would take true and "5"
_PACKED_NULL = 0xC0
_LENGTH_BYTES = 4  # before each element of a binary BYTES tensor


@dataclass
class Input:
    """One tensor of a request. Errors give its position, as its name is the caller's own text."""

    position: int
    tensor: Tensor
    raw: bytes | None

    def refusal(self, field: str, message: str) -> InputError:
        return InputError.at(("body", "inputs", self.position, field), message, "tensor")

    def numbers(self) -> NDArray[Any]:
        """The elements, flat. A null is NaN."""
        datatype = self.tensor["datatype"]
        if datatype == "BYTES":
            raise self.refusal("datatype", "Scores need a numeric datatype, not BYTES")
        if self.raw is None:
            data = self._flat()
            small = _small_integers(data)
            return np.array(_NUMBER.many(data, self._data_loc), float) if small is None else small
        dtype = np.dtype(datatype.lower().replace("fp", "float")).newbyteorder("<")
        size = prod(self.tensor["shape"]) * dtype.itemsize
        if len(self.raw) != size:
            message = f"This shape of {datatype} takes {size:,} bytes, not {len(self.raw):,}"
            raise self.refusal("binary_data_size", message)
        return np.frombuffer(self.raw, dtype)

    def strings(self, rule: Rule[T]) -> list[T]:
        """The elements, flat, as the rule takes them."""
        if (datatype := self.tensor["datatype"]) != "BYTES":
            raise self.refusal(
                "datatype", f"Texts and senders need the datatype BYTES, not {datatype}"
            )
        if self.raw is None:
            return rule.many(self._flat(), self._data_loc)
        texts, end = [], 0
        for index in range(prod(self.tensor["shape"])):
            start = end + _LENGTH_BYTES
            end = start + int.from_bytes(self.raw[end:start], "little")
            if end > len(self.raw):
                raise self.refusal("data", f"The binary data ends before element {index} does")
            try:
                texts.append(decode_text(self.raw[start:end]))
            except UnicodeDecodeError:
                raise self.refusal("data", f"Element {index} is not UTF-8") from None
        if end < len(self.raw):
            raise self.refusal("data", "The binary data holds more elements than the shape")
        return rule.many(texts, self._data_loc)

    @property
    def _data_loc(self) -> tuple[str | int, ...]:
        return ("body", "inputs", self.position, "data")

    def _flat(self) -> list[Any]:
        data, shape = self.tensor["data"], self.tensor["shape"]
        if len(shape) == 2 and data and all(isinstance(row, list) for row in data):
            if set(map(len, data)) != {shape[1]}:
                raise self.refusal("data", f"The shape needs {shape[1]} elements in every row")
            data = list(chain.from_iterable(data))
        if len(data) != prod(shape):
            message = f"The shape needs {prod(shape):,} elements, not {len(data):,}"
            raise self.refusal("data", message)
        return data


def _small_integers(data: list[Any]) -> NDArray[np.float32] | None:
    """The elements, if each is null or an integer from 0 to 127: ten times faster than NumPy.

    MessagePack writes each of those as one byte, and starts anything else with another byte.
    """
    try:
        packed = msgspec.msgpack.encode(data)
    except (ValueError, OverflowError, RecursionError):
        return None
    header = 1 if len(data) < 2**4 else 3 if len(data) < 2**16 else 5
    codes = np.frombuffer(packed, np.uint8, offset=header)
    is_null = codes == _PACKED_NULL
    if not (is_null | (codes < 128)).all():
        return None
    numbers = codes.astype(np.float32)
    numbers[is_null] = np.nan
    return numbers


def attach_binary(tensors: list[Tensor], binary: bytes) -> list[Input]:
    """Share out the bytes that follow the JSON, in the tensors' order."""
    inputs, end = [], 0
    for position, tensor in enumerate(tensors):
        size = (tensor.get("parameters") or {}).get("binary_data_size")
        inputs.append(Input(position, tensor, None if size is None else binary[end : end + size]))
        if (size is None) != ("data" in tensor):
            raise inputs[-1].refusal("data", "Give either data or parameters.binary_data_size")
        end += size or 0
    if end != len(binary):
        message = f"binary_data_size adds up to {end:,} bytes, but {len(binary):,} follow the JSON"
        raise InputError.at(("body", "inputs"), message, "tensor")
    return inputs


def to_bytes(elements: NDArray[np.float64] | Sequence[str]) -> bytes:
    if isinstance(elements, np.ndarray):
        return elements.astype("<f8", copy=False).tobytes()
    # Outputs repeat a few words, so each is encoded once.
    encoded = {
        word: len(word.encode()).to_bytes(_LENGTH_BYTES, "little") + word.encode()
        for word in set(elements)
    }
    return b"".join(map(encoded.__getitem__, elements))
