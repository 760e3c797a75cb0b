"""Clients for a running service."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self, Unpack, cast, overload

import httpx

from nearbayes.client.calls import Call, Calls, Options, Outcome, SmsOptions, T
from nearbayes.core.answers import BadItem, CancerAnswer, SmsAnswer
from nearbayes.core.cancer.inputs import CANCER
from nearbayes.core.folder import Card
from nearbayes.core.sms.inputs import SMS

Fields = Mapping[str, Any]
Samples = Iterable[Any]
"""Mappings by score name, a data frame, or an array of nine columns."""
Texts = Iterable[Any]
"""Strings, or mappings or a data frame with a `text` and perhaps a `sender`."""


class Client(Calls[httpx.Client]):
    """Raises InputError for a bad input, before anything is sent, and otherwise ServiceError."""

    _http_class = httpx.Client

    def cancer(self, sample: Fields, **options: Unpack[Options]) -> CancerAnswer:
        return self._run(self._one(CANCER, CancerAnswer, sample, options))

    def sms(
        self, text: str | Fields, *, sender: str | None = None, **options: Unpack[SmsOptions]
    ) -> SmsAnswer:
        return self._run(self._one_sms(text, sender, options))

    @overload
    def cancer_many(self, samples: Samples, **options: Unpack[Options]) -> list[CancerAnswer]: ...
    @overload
    def cancer_many(
        self, samples: Samples, *, partial: bool, **options: Unpack[Options]
    ) -> list[CancerAnswer | BadItem]: ...
    def cancer_many(
        self, samples: Samples, *, partial: bool = False, **options: Unpack[Options]
    ) -> list[Any]:
        return self._run(self._many(CANCER, samples, partial, options))

    @overload
    def sms_many(self, texts: Texts, **options: Unpack[SmsOptions]) -> list[SmsAnswer]: ...
    @overload
    def sms_many(
        self, texts: Texts, *, partial: bool, **options: Unpack[SmsOptions]
    ) -> list[SmsAnswer | BadItem]: ...
    def sms_many(
        self, texts: Texts, *, partial: bool = False, **options: Unpack[SmsOptions]
    ) -> list[Any]:
        return self._run(self._many(SMS, texts, partial, options))

    def models(self) -> dict[str, Card]:
        return self._run(self._models())

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, call: Call[T]) -> T:
        try:
            pause, request = next(call)
            while True:
                time.sleep(pause)
                try:
                    outcome: Outcome = self._http.send(request)
                except httpx.RequestError as error:
                    outcome = error
                pause, request = call.send(outcome)
        except StopIteration as finished:
            return cast(T, finished.value)


class AsyncClient(Calls[httpx.AsyncClient]):
    """Client, for asyncio."""

    _http_class = httpx.AsyncClient

    async def cancer(self, sample: Fields, **options: Unpack[Options]) -> CancerAnswer:
        return await self._run(self._one(CANCER, CancerAnswer, sample, options))

    async def sms(
        self, text: str | Fields, *, sender: str | None = None, **options: Unpack[SmsOptions]
    ) -> SmsAnswer:
        return await self._run(self._one_sms(text, sender, options))

    @overload
    async def cancer_many(
        self, samples: Samples, **options: Unpack[Options]
    ) -> list[CancerAnswer]: ...
    @overload
    async def cancer_many(
        self, samples: Samples, *, partial: bool, **options: Unpack[Options]
    ) -> list[CancerAnswer | BadItem]: ...
    async def cancer_many(
        self, samples: Samples, *, partial: bool = False, **options: Unpack[Options]
    ) -> list[Any]:
        return await self._run(self._many(CANCER, samples, partial, options))

    @overload
    async def sms_many(self, texts: Texts, **options: Unpack[SmsOptions]) -> list[SmsAnswer]: ...
    @overload
    async def sms_many(
        self, texts: Texts, *, partial: bool, **options: Unpack[SmsOptions]
    ) -> list[SmsAnswer | BadItem]: ...
    async def sms_many(
        self, texts: Texts, *, partial: bool = False, **options: Unpack[SmsOptions]
    ) -> list[Any]:
        return await self._run(self._many(SMS, texts, partial, options))

    async def models(self) -> dict[str, Card]:
        return await self._run(self._models())

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _run(self, call: Call[T]) -> T:
        try:
            pause, request = next(call)
            while True:
                await asyncio.sleep(pause)
                try:
                    outcome: Outcome = await self._http.send(request)
                except httpx.RequestError as error:
                    outcome = error
                pause, request = call.send(outcome)
        except StopIteration as finished:
            return cast(T, finished.value)
