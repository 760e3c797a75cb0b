"""Granian on its own interface, RSGI. It scores together the requests of one turn of the loop."""

import asyncio

import checkout_scorer as scorer

HEADERS = [("content-type", "application/json")]
waiting = []


def answer_waiting():
    bodies, futures = zip(*waiting, strict=True)
    waiting.clear()
    for future, reply in zip(futures, scorer.answer_singles(bodies), strict=True):
        future.set_result(reply)


async def app(scope, protocol):
    body = await protocol.read()
    if scope.path.endswith("/batch"):
        return protocol.write_bytes(200, HEADERS, scorer.answer_batch(body))
    loop = asyncio.get_running_loop()
    if not waiting:
        loop.call_soon(answer_waiting)
    future = loop.create_future()
    waiting.append((body, future))
    protocol.write_bytes(200, HEADERS, await future)
