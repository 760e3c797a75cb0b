import asyncio
import gc
import json
import socket
import threading
import tracemalloc
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from nearbayes.api.predict.routes import BatchRoute
from operating import in_process, metric, start_upload, wait_for
from support import BENIGN, serving

BATCH = "/predict/cancer/batch"
LARGE = json.dumps({"items": [BENIGN] * 1000}).ljust(1_000_000).encode()
LONG_TEXT = {"text": "é" * 10_000}


@pytest.fixture(scope="module")
def tight():
    env = {
        "NEARBAYES_MAX_BODY_BYTES": 1_500_000,
        "NEARBAYES_MAX_PENDING_BYTES": 2_000_000,
        "NEARBAYES_MAX_BATCH_ITEMS": 100_000,
        "NEARBAYES_BODY_TIMEOUT_SECONDS": 2,
    }
    with serving(env=env) as server:
        yield server


def busy(server):
    response = server.http.post(BATCH, content=LARGE)
    return response if response.status_code == 503 else None


def test_stalled_uploads_shut_out_only_large_requests_and_time_out(tight):
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(start_upload(tight, BATCH, len(LARGE), LARGE[:sent]))
            for sent in (0, 550_000, 550_000)
        ]
        # Each takes a turn of the server's loop, so it reads the uploads before their rival comes.
        for _ in range(50):
            tight.http.get("/health/live")
        response = wait_for(lambda: busy(tight))
        assert (response.headers["retry-after"], list(response.json())) == ("1", ["detail"])
        assert tight.http.post("/predict/sms", json=LONG_TEXT).is_success
        for connection in stalled:
            assert connection.recv(100).startswith(b"HTTP/1.1 408")
    assert tight.http.post(BATCH, content=LARGE).is_success


def test_abandoned_and_refused_uploads_give_their_memory_back(tight):
    for left in range(1, 4):
        start_upload(tight, BATCH, len(LARGE), LARGE[:-1]).close()
        wait_for(lambda left=left: metric(tight, "requests_total", status="499") == left)
        assert tight.http.post(BATCH, content=iter([LARGE, LARGE])).status_code == 413
    assert tight.http.post(BATCH, content=LARGE).is_success


def test_a_huge_body_is_cut_off_and_its_sender_still_gets_the_answer(tight):
    pieces = iter([LARGE] * 200)
    assert tight.http.post(BATCH, content=pieces).status_code == 413
    assert list(pieces)
    with pytest.raises(HTTPError, match="413"):  # this client gives up if it can't send it all
        urlopen(tight.url + BATCH, LARGE * 10)


def test_a_refused_body_is_freed_without_waiting_for_the_garbage_collector():
    async def ask(client):
        gc.disable()
        tracemalloc.start()
        try:
            for _ in range(5):
                assert (await client.post(BATCH, content=body)).status_code == 422
            return tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
            gc.enable()

    body = json.dumps({"items": [{"a": []}] * 20_000}).encode()  # 5 MB once it is parsed
    assert asyncio.run(ask(in_process())) < 2_000_000


def test_a_reply_that_is_never_read_is_counted_and_then_dropped(tight):
    body = json.dumps({"items": [{"text": ""}] * 100_000}).encode()
    with start_upload(tight, "/predict/sms/batch", len(body), body) as deaf:
        assert deaf.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
        assert busy(tight)
        wait_for(lambda: not busy(tight))


def test_small_requests_do_not_queue_behind_a_large_batch(monkeypatch):
    entered, released = threading.Event(), threading.Event()
    answer = BatchRoute.answer

    def held_if_large(route, model, request):
        if request.body == LARGE:
            entered.set()
            assert released.wait(20)
        return answer(route, model, request)

    async def ask(client):
        large = asyncio.create_task(client.post(BATCH, content=LARGE))
        assert await asyncio.to_thread(entered.wait, 20)
        small = [
            await client.post("/predict/sms", json=LONG_TEXT),
            await client.post("/predict/cancer?explain=true", json=BENIGN),
            await client.post(f"{BATCH}?explain=true", json={"items": [BENIGN]}),
        ]
        released.set()
        return [*small, await large]

    monkeypatch.setattr(BatchRoute, "answer", held_if_large)
    assert [each.status_code for each in asyncio.run(ask(in_process()))] == [200] * 4
