"""Scoring together the single requests of one turn of the event loop."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from nearbayes.api.replies import Reply

Outcome = Reply | Exception
Deliver = Callable[[Outcome], None]


class Batcher:
    """NumPy scores 64 rows in little more time than one. There is no timer, so nobody waits."""

    def __init__(self, answer_each: Callable[[list[Any], bytes], list[Reply]]) -> None:
        """`answer_each` takes items, and the query that they all came with."""
        self._answer_each = answer_each
        self._waiting: dict[bytes, list[tuple[Any, Deliver]]] = defaultdict(list)

    def submit(self, item: Any, query: bytes, deliver: Deliver) -> None:
        if query not in self._waiting:
            asyncio.get_running_loop().call_soon(self._flush, query)
        self._waiting[query].append((item, deliver))

    def _flush(self, query: bytes) -> None:
        waiting = self._waiting.pop(query)
        outcomes = self._outcomes([item for item, _ in waiting], query)
        for (_, deliver), outcome in zip(waiting, outcomes, strict=True):
            deliver(outcome)

    def _outcomes(self, items: list[Any], query: bytes) -> list[Outcome]:
        try:
            return [*self._answer_each(items, query)]
        except Exception as error:
            if len(items) == 1:
                return [error]
        # One item must never fail its neighbours, so each is tried alone.
        return [self._outcomes([item], query)[0] for item in items]
