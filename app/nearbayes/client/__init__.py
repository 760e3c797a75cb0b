"""Clients for a running service."""

import asyncio
import time
from collections.abc import Iterable
from typing import Self, Unpack, cast

import httpx

from nearbayes.client.calls import Call, Calls, Options, Outcome, Sample, T
from nearbayes.core.answers import CancerAnswer, SmsAnswer
from nearbayes.core.folder import Card


class Client(Calls[httpx.Client]):
    """Raises InputError for a bad input, before anything is sent, and otherwise ServiceError."""

    _http_class = httpx.Client

    def cancer(self, sample: Sample, **options: Unpack[Options]) -> CancerAnswer:
        return self._run(self._cancer(sample, options))

    def sms(self, text: str, **options: Unpack[Options]) -> SmsAnswer:
        return self._run(self._sms(text, options))

    def cancer_many(
        self, samples: Iterable[Sample], **options: Unpack[Options]
    ) -> list[CancerAnswer]:
        return self._run(self._cancer_many(samples, options))

    def sms_many(self, texts: Iterable[str], **options: Unpack[Options]) -> list[SmsAnswer]:
        return self._run(self._sms_many(texts, options))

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

    async def cancer(self, sample: Sample, **options: Unpack[Options]) -> CancerAnswer:
        return await self._run(self._cancer(sample, options))

    async def sms(self, text: str, **options: Unpack[Options]) -> SmsAnswer:
        return await self._run(self._sms(text, options))

    async def cancer_many(
        self, samples: Iterable[Sample], **options: Unpack[Options]
    ) -> list[CancerAnswer]:
        return await self._run(self._cancer_many(samples, options))

    async def sms_many(self, texts: Iterable[str], **options: Unpack[Options]) -> list[SmsAnswer]:
        return await self._run(self._sms_many(texts, options))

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
