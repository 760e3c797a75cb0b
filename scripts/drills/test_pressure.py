"""One worker with default settings stays quick and small, whatever arrives."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from load import PROBES, SINGLES, flooding, megabytes, probing, slowest_p99

from operating import metric, start_upload, wait_for
from support import BENIGN, SPAM

LIMIT = 4 * 1024 * 1024
LARGEST = {"cancer": BENIGN, "sms": {"text": (SPAM * 5)[:405]}}


@pytest.mark.parametrize("name", LARGEST)
def test_latency_beside_the_largest_batches(server, name):
    route, body = f"/predict/{name}/batch", json.dumps({"items": [LARGEST[name]] * 10_000})
    explained = ("/predict/sms?explain=true", SINGLES[1][1])
    longest = ("/predict/sms", json.dumps({"text": ("é" + SPAM * 200)[:10_000]}).ljust(40_000))
    with flooding(server.url + route, body, 4):
        wait_for(lambda: metric(server, "batch_items_count"))
        with probing(server, [*PROBES, explained, longest]) as callers:
            time.sleep(8)
    batches = metric(server, "requests_total", route=route, status="200")
    p99 = slowest_p99(callers)
    print(f"\nbeside {batches:.0f} {name} batches of {len(body):,} bytes: p99 {p99:.0f} ms")
    assert batches > 4
    assert p99 < 100


def uploads():
    """Each kind's declared length, the pieces that it sends, and the statuses that it may get."""
    items = b'{"items":[' + b"0," * 999_999 + b"0]}"
    keys = b"{" + b'"":0,' * (LIMIT // 5 - 2) + b'"":0}'  # as many as the limit holds
    densest = b'{"items":[' + b",".join([b'{"a":[]}'] * 39_000) + b"]}"  # just few enough to parse
    return {
        "100 MB": (10**8, [b" " * 10**6] * 100, {413}),
        "a million items": (len(items), [items], {422, 503}),
        "tiny keys": (len(keys), [keys], {422, 503}),
        "tiny objects": (len(densest), [densest], {422, 503}),
        "half, then nothing": (LIMIT, [b" " * (LIMIT // 2)], {408, 503}),
    }


@pytest.mark.parametrize("kind", uploads())
def test_200_uploads_at_once(server, kind):
    length, pieces, expected = uploads()[kind]

    def upload(connection):
        with connection:
            with suppress(ConnectionError):  # the server may answer and close before the end
                for piece in pieces:
                    connection.sendall(piece)
            with connection.makefile("rb") as reply:
                return int(reply.readline().split()[1])

    with probing(server, PROBES) as callers, ThreadPoolExecutor(200) as pool:
        connections = [start_upload(server, "/predict/sms/batch", length) for _ in range(200)]
        statuses = Counter(pool.map(upload, connections))
    peak = megabytes(server, "VmHWM")
    print(f"\n{kind}: {dict(statuses)}, peak {peak:.0f} MB, p99 {slowest_p99(callers):.0f} ms")
    assert set(statuses) <= expected
    assert peak < 512
    assert server.http.post("/predict/cancer/batch", json={"items": [BENIGN] * 10_000}).is_success


def test_memory_over_a_million_requests(server):
    def after(requests):
        while metric(server, "predictions_total") < requests:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return megabytes(server, "VmRSS")

    deadline = time.monotonic() + 600
    (cancer, sample), (sms, text) = SINGLES
    with flooding(server.url + cancer, sample, 32), flooding(server.url + sms, text, 32):
        first, last = after(100_000), after(1_100_000)
    print(f"\nmemory: {first:.1f} MB after 100,000 requests, {last:.1f} MB a million later")
    assert last - first < 2
    assert last < 110
