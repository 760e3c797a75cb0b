"""Scoring together the single requests of one turn of the event loop."""

import asyncio
from collections.abc import Callable
from typing import Any

from nearbayes.api.replies import Reply

Outcome = Reply | Exception
Deliver = Callable[[Outcome], None]


class Batcher:
    """NumPy scores 64 rows in little more time than one. There is no timer, so nobody waits."""

    def __init__(self, answer_each: Callable[[list[Any]], list[Reply]]) -> None:
        self._answer_each = answer_each
        self._waiting: list[tuple[Any, Deliver]] = []

    def submit(self, item: Any, deliver: Deliver) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._flush)
        self._waiting.append((item, deliver))

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        outcomes = self._outcomes([item for item, _ in waiting])
        for (_, deliver), outcome in zip(waiting, outcomes, strict=True):
            deliver(outcome)

    def _outcomes(self, items: list[Any]) -> list[Outcome]:
        try:
            return [*self._answer_each(items)]
        except Exception as error:
            if len(items) == 1:
                return [error]
        # One item must never fail its neighbours, so each is tried alone.
        return [self._outcomes([item])[0] for item in items]
