"""Whatever some connections do, the worker stays up and another caller is answered quickly."""

import resource
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest
from load import PROBES, megabytes, probing, slowest_p99

from operating import connect, metric, post, replies, statuses
from support import BENIGN, SPAM

CLOSE = "connection: close"
SINGLE = post("/predict/cancer", BENIGN)
CHUNKED = (
    b"POST /predict/sms HTTP/1.1\r\nhost: a\r\n"
    b"connection: close\r\ntransfer-encoding: chunked\r\n\r\n"
)
ITEMS = {"items": [{"text": ("é" + SPAM * 5)[:395]}] * 10_000}
MB = 10**6


@contextmanager
def watched(server, name):
    with probing(server, PROBES) as callers:
        time.sleep(0.05)
        yield
    peak, p99 = megabytes(server, "VmHWM"), slowest_p99(callers)
    print(f"\n{name}: peak {peak:.0f} MB, p99 {p99:.0f} ms")
    assert p99 < 250
    assert "MemoryError" not in server.log


def at_once(callers, call):
    with ThreadPoolExecutor(callers) as pool:
        return list(pool.map(lambda _: call(), range(callers)))


def test_a_long_pipeline_is_answered(server):
    count = 26 * MB // len(SINGLE)
    with watched(server, "26 MB pipelined"), ThreadPoolExecutor(1) as pool:
        connection = connect(server)
        pool.submit(connection.sendall, SINGLE * count + post("/predict/cancer", {}, CLOSE))
        assert statuses(connection) == [200] * count + [422]


def test_pipelines_that_are_never_read_are_dropped(server):
    def call():
        with connect(server) as deaf, pytest.raises(ConnectionError):
            deaf.sendall(pipeline)

    pipeline = b"GET /models HTTP/1.1\r\nhost: a\r\n\r\n" * (26 * MB // 33)
    with watched(server, "20 pipelines, unread"):
        at_once(20, call)


ENDLESS = {
    "a URL": (b"GET /", b"a", 414),
    "one header": (b"GET / HTTP/1.1\r\na: ", b"a", 431),
    "many headers": (b"GET / HTTP/1.1\r\n", b"a: b\r\n", 431),
    "trailers": (CHUNKED + b"0\r\n", b"a: b\r\n", 431),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_65_mb_of_a_head_is_refused(server, kind):
    def call():
        with connect(server, start) as connection:
            with suppress(ConnectionError):  # the server answers and closes before the end
                connection.sendall(rest)
            return next(replies(connection))[0]

    start, unit, status = ENDLESS[kind]
    rest = unit * (65 * MB // len(unit))
    with watched(server, f"50 times 65 MB of {kind}"):
        assert at_once(50, call) == [status] * 50


def test_tiny_chunks_take_their_turn(server):
    request = CHUNKED + b"1\r\n \r\n" * MB + b'b\r\n{"text":""}\r\n0\r\n\r\n'
    with watched(server, "10 bodies of a million chunks"):
        assert at_once(10, lambda: statuses(connect(server, request))) == [[200]] * 10


STALLED = {
    "silent": (1100, 1024, b""),
    "half-sent": (1100, 1024, SINGLE[:30]),
    "half-sent, as large as allowed": (
        5000,
        8192,
        post("/predict/sms", {"text": "a" * 16_000}, "cookie: " + "a" * 32_000)[:-1],
    ),
}


@pytest.mark.parametrize("kind", STALLED)
def test_stalled_connections_are_shed_or_timed_out(server, kind):
    count, descriptors, sent = STALLED[kind]
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (descriptors, descriptors))
    endings = Counter()
    with watched(server, f"{count:,} {kind}"), ExitStack() as stack:
        crowd = [stack.enter_context(connect(server, sent)) for _ in range(count)]
        assert statuses(connect(server, post("/predict/cancer", BENIGN, CLOSE))) == [200]
        for connection in crowd:
            with suppress(ConnectionError):
                endings.update(statuses(connection))
    assert bool(endings[408]) == bool(sent)
    assert "At the limit of" in server.log


def test_batches_whose_callers_left_are_not_scored(server):
    def timed():
        started = time.perf_counter()
        assert statuses(connect(server, batch)) == [200]
        return time.perf_counter() - started

    batch = post("/predict/sms/batch", ITEMS, CLOSE)
    with watched(server, "12 abandoned batches"):
        alone = timed()
        at_once(12, lambda: connect(server, batch).close())
        behind = timed()
    scored = metric(server, "batch_items_count") - 2
    print(f"{scored:.0f} were scored; the next took {behind:.2f} s, and {alone:.2f} s alone")
    assert scored <= 2  # those that had started


def test_half_closed_callers_and_padded_lengths_are_answered(server):
    def call():
        connection = connect(server, batch)
        connection.shutdown(socket.SHUT_WR)
        return statuses(connection)

    batch = post("/predict/sms/batch", ITEMS).replace(b"length: ", b"length: " + b"0" * 5000, 1)
    with watched(server, "8 half-closed batches"):
        assert at_once(8, call) == [[200]] * 8
