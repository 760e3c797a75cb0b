"""What both clients do, written once: each call is a generator that does no I/O."""

import random
from collections.abc import Callable, Generator
from functools import cache
from typing import Any, Generic, TypeVar

import httpx
import msgspec
from pydantic import BaseModel, TypeAdapter
from typing_extensions import TypedDict

from nearbayes.core.answers import BadItem, Flag, SmsAnswer
from nearbayes.core.description import Description
from nearbayes.core.errors import InputError, NearbayesError
from nearbayes.core.folder import Card
from nearbayes.core.items import Item, sift
from nearbayes.core.rules import MAX_EXPLAINED_ITEMS
from nearbayes.core.sms.inputs import SMS

A = TypeVar("A", bound=BaseModel)
H = TypeVar("H", httpx.Client, httpx.AsyncClient)
T = TypeVar("T")
Outcome = httpx.Response | httpx.RequestError
Call = Generator[tuple[float, httpx.Request], Outcome, T]
"""Yields the seconds to wait and then the request to send; is sent what came of it."""

_BATCH_ITEMS = 1000
_BATCH_BYTES = 1_000_000  # within nginx's default limit too
_BUSY = (429, 502, 503, 504)  # all but 503 come from a proxy
_DROPPED = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout)
_LONGEST_PAUSE = 60


class ServiceError(NearbayesError):
    """The service refused a request, or never answered: then `status` is None."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Options(TypedDict, total=False):
    threshold: float | None
    explain: bool


class SmsOptions(Options, total=False):
    flag: Flag | None


class Calls(Generic[H]):
    _http_class: type[H]

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        timeout: float | None = 30,
        retries: int = 6,
        **httpx_options: Any,
    ) -> None:
        self._http: H = self._http_class(base_url=url, timeout=timeout, **httpx_options)
        self._retries = retries
        if api_key := (api_key or "").strip():
            if not (api_key.isascii() and api_key.isprintable()):  # httpx's error would quote it
                raise InputError.at(("api_key",), "A key is printable ASCII", "api_key")
            self._http.headers["Authorization"] = f"Bearer {api_key}"

    def _models(self) -> Call[dict[str, Card]]:
        cards = _content((yield from self._exchange(self._http.build_request("GET", "/models"))))
        return {name: Card.model_validate(card) for name, card in cards.items()}

    def _one(self, model: Description, kind: type[A], given: Any, options: Options) -> Call[A]:
        body = msgspec.json.encode(model.item.one(model.to_mappings([given])[0]))
        return kind.model_validate(_content((yield from self._post(model.name, body, options))))

    def _one_sms(self, text: Any, sender: str | None, options: SmsOptions) -> Call[SmsAnswer]:
        [fields] = SMS.to_mappings([text])
        message = fields if sender is None else {**fields, "sender": sender}
        return self._one(SMS, SmsAnswer, message, options)

    def _many(
        self, model: Description, inputs: Any, partial: bool, options: Options
    ) -> Call[list[Any]]:
        # The service's own rules run here, so a bad item is never sent.
        values = model.to_mappings(inputs)
        items, bad_items = _checked(model, values, partial)
        answers = yield from self._in_batches(model, items, options)
        if not bad_items:
            return answers
        scored = iter(answers)
        return [
            BadItem(**bad_items[index]) if index in bad_items else next(scored)
            for index in range(len(values))
        ]

    def _in_batches(
        self, model: Description, items: list[Item], options: Options
    ) -> Call[list[Any]]:
        answers: list[Any] = []
        size = MAX_EXPLAINED_ITEMS if options.get("explain") else _BATCH_ITEMS
        while batch := items[len(answers) : len(answers) + size]:
            while len(body := msgspec.json.encode({"items": batch})) > _BATCH_BYTES:
                del batch[len(batch) // 2 :]
            outcome = yield from self._post(f"{model.name}/batch", body, options)
            try:
                answers += _answers(model.answer, _content(outcome))
            except (InputError, ServiceError) as error:
                if len(batch) == 1 or not _is_too_large(error):
                    raise
                size = len(batch) // 2  # the service's limits are lower than the defaults
        return answers

    def _post(self, route: str, body: bytes, options: Options) -> Call[Outcome]:
        if unknown := options.keys() - SmsOptions.__optional_keys__:
            raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
        request = self._http.build_request(
            "POST",
            f"/predict/{route}",
            params={name: str(value) for name, value in options.items() if value is not None},
            headers={"Content-Type": "application/json"},
            content=body,
        )
        return self._exchange(request)

    def _exchange(self, request: httpx.Request) -> Call[Outcome]:
        outcome = yield 0, request
        for attempt in range(self._retries):  # a prediction changes nothing, so repeats are safe
            pause = min(0.25 * 2**attempt, 4) * random.uniform(0.75, 1.25)
            if isinstance(outcome, httpx.Response) and outcome.status_code in _BUSY:
                if (asked := outcome.headers.get("Retry-After", "")).isdecimal():
                    pause += min(int(asked), _LONGEST_PAUSE)
            elif not isinstance(outcome, _DROPPED):
                break
            outcome = yield pause, request
        return outcome


def _checked(
    model: Description, values: list[Any], partial: bool
) -> tuple[list[Item], dict[int, dict[str, Any]]]:
    try:
        items = msgspec.convert(values, list[model.item_type])  # type: ignore[name-defined]
        msgspec.json.encode(items)  # only this notices half an emoji
    except (ValueError, TypeError):  # spelt another way, or wrong: the rule says which
        return sift(model.item, values) if partial else (model.item.many(values), {})
    return items, {}


@cache
def _list_of(kind: Any) -> Callable[[Any], list[Any]]:
    return TypeAdapter(list[kind]).validate_python


def _answers(kind: Any, reply: dict[str, Any]) -> list[Any]:
    predictions = reply.pop("predictions")
    for prediction in predictions:
        prediction |= reply
    return _list_of(kind)(predictions)


def _is_too_large(error: InputError | ServiceError) -> bool:
    if isinstance(error, InputError):
        return error.problems[0]["type"] == "too_long"
    return error.status == 413


def _content(outcome: Outcome) -> Any:
    url = outcome.request.url.copy_with(userinfo=b"")
    if isinstance(outcome, httpx.RequestError):
        raise ServiceError(f"No answer from {url}: {outcome!r}") from outcome
    try:
        content = msgspec.json.decode(outcome.content)
        if outcome.is_success:
            return content
        detail = content["detail"]
    except (ValueError, LookupError, TypeError):
        detail = f"{outcome.reason_phrase}, and not from nearbayes"
    if isinstance(detail, list):
        raise InputError(detail)
    raise ServiceError(f"{url} answered {outcome.status_code}: {detail}", outcome.status_code)
