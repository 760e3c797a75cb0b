"""The infer routes: tensors in, the same validation and scoring as /predict, tensors out."""

from typing import Any

import orjson
from pydantic import NonNegativeInt
from pydantic_core import from_json
from starlette.exceptions import HTTPException

from nearbayes.api.predict.bodies import parse_json
from nearbayes.api.predict.requests import Request, read_options
from nearbayes.api.predict.routes import Answer, PredictRoute
from nearbayes.api.replies import Reply
from nearbayes.api.v2.messages import InferenceRequest
from nearbayes.api.v2.signatures import OUTPUTS, batch_of, outputs_of
from nearbayes.api.v2.tensors import attach_binary, to_bytes
from nearbayes.core.errors import InputError
from nearbayes.core.loading import MODELS
from nearbayes.core.predictor import Predictions, Predictor
from nearbayes.core.rules import Rule

VERSIONED = "/versions/{version}"
_JSON_LENGTH = "Inference-Header-Content-Length"
_REQUEST = Rule[InferenceRequest](InferenceRequest)
_LENGTH = Rule[int](NonNegativeInt)


def check_version(model: Predictor[Any], asked: str | None) -> None:
    if asked not in (None, served := model.card.version):
        raise HTTPException(404, f"There is no such version: {model.card.name} is at {served}")


class InferRoute(PredictRoute):
    def answer(self, model: Predictor[Any], request: Request) -> Answer:
        check_version(model, request.version)
        json, binary = _split(request)
        message = _REQUEST.one(self._parse(json), ("body",))
        if any(tensor["shape"][0] > self.max_items for tensor in message["inputs"]):
            raise self._too_many_rows()
        wanted = self._wanted(message, model)
        batch = batch_of(self.description, attach_binary(message["inputs"], binary))
        # What the body's parameters say overrules the query.
        options = read_options(request.query, self.options_type)
        parameters = message.get("parameters") or {}
        flag = parameters.get("flag")
        model = model.flagging(flag) if flag else options.applied_to(model)
        predictions = model.score(batch, parameters.get("threshold", options.threshold))
        return _reply(message.get("id"), wanted, predictions), predictions

    def _too_many_rows(self) -> InputError:
        message = f"A request holds at most {self.max_items:,} rows"
        return InputError.at(("body", "inputs"), message, "too_long")

    def _parse(self, json: bytes) -> Any:
        try:
            return parse_json(json, 2 * self.max_items)  # nested [n, 1] data has a bracket a score
        except InputError as error:
            if error.problems[0]["type"] == "too_long":
                raise self._too_many_rows() from None
            try:
                return from_json(json, allow_inf_nan=True)  # tritonclient writes a bare NaN
            except ValueError:
                raise error from None

    def _wanted(self, request: InferenceRequest, model: Predictor[Any]) -> dict[str, bool]:
        """The outputs to send, and whether each goes as binary data."""
        binary = (request.get("parameters") or {}).get("binary_data_output", False)
        wanted = {
            output["name"]: (output.get("parameters") or {}).get("binary_data", binary)
            for output in request.get("outputs") or ()
        }
        known = outputs_of(model)
        if wanted.keys() - known:
            message = f"There is no such output: choose from {', '.join(known)}"
            raise InputError.at(("body", "outputs"), message, "tensor")
        return wanted or dict.fromkeys(known, binary)


def _split(request: Request) -> tuple[bytes, bytes]:
    """The request's JSON, and the binary tensors after it."""
    body, headers = request.body, request.headers
    if headers.get(b"content-encoding", b"identity") != b"identity":
        raise InputError.at(("Content-Encoding",), "Send the body uncompressed", "encoding")
    length = _LENGTH.one(headers.get(_JSON_LENGTH.lower().encode(), len(body)), (_JSON_LENGTH,))
    if length > len(body):
        raise InputError.at((_JSON_LENGTH,), f"The body has only {len(body):,} bytes", "length")
    return body[:length], body[length:]


def _reply(request_id: str | None, wanted: dict[str, bool], predictions: Predictions[Any]) -> Reply:
    tensors, blocks = [], []
    for name, binary in wanted.items():
        metadata, elements = OUTPUTS[name].metadata, OUTPUTS[name].elements(predictions)
        tensor = {**metadata, "shape": [len(predictions), *metadata["shape"][1:]]}
        if binary:
            blocks.append(to_bytes(elements))
            tensor["parameters"] = {"binary_data_size": len(blocks[-1])}
        else:
            tensor["data"] = elements
        tensors.append(tensor)
    model = predictions.model
    response = {
        **({} if request_id is None else {"id": request_id}),
        "model_name": model.card.name,
        "model_version": model.card.version,
        "parameters": {
            "threshold": predictions.threshold,
            **model.flag_stamp,
            **model.corrections_stamp,
        },
        "outputs": tensors,
    }
    json = orjson.dumps(response, option=orjson.OPT_SERIALIZE_NUMPY)
    if not blocks:
        return Reply(200, json)
    headers = (
        (b"content-type", b"application/octet-stream"),
        (_JSON_LENGTH.lower().encode(), b"%d" % len(json)),
    )
    return Reply(200, b"".join([json, *blocks]), headers)


def infer_routes(max_items: int) -> list[PredictRoute]:
    return [
        InferRoute(f"/v2/models/{name}{version}/infer", description, max_items)
        for name, description in MODELS.items()
        for version in ("", VERSIONED)
    ]
