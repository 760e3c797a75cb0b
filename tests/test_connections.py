"""The limits on a connection. scripts/drills holds each one under load."""

import json
import resource
import socket
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
import uvicorn

from nearbayes.api.application import create_app
from nearbayes.api.http.connection import Connection
from nearbayes.api.monitoring.logs import JsonLines
from nearbayes.api.settings import Settings
from nearbayes.core.predictor import Predictor
from operating import connect, metric, post, replies, statuses, wait_for
from support import BENIGN, Server, serving

CLOSE = "connection: close"
SINGLE = post("/predict/cancer", BENIGN)
CHUNKED = (
    b"POST /predict/sms HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n"
    b'b\r\n{"text":""}\r\n0\r\n'
)


@pytest.fixture(scope="module")
def hasty():
    env = {"NEARBAYES_BODY_TIMEOUT_SECONDS": 1, "NEARBAYES_KEEP_ALIVE_SECONDS": 2}
    with serving(env=env) as server:
        metric(server, "requests_total")  # closes the client's connection before it can time out
        yield server


@pytest.fixture
def threaded(request):
    """A server in this process, for a test that plants a fault in it."""
    seconds = getattr(request, "param", 600)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)  # so replies soon block
        app = create_app(Settings(body_timeout_seconds=seconds, max_pending_bytes=500_000))
        config = uvicorn.Config(app, http=Connection, ws="none", log_config=None)
        running = uvicorn.Server(config)
        thread = threading.Thread(target=running.run, args=[[listener]])
        port = listener.getsockname()[1]
        thread.start()
        wait_for(lambda: running.started)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}") as http:
            yield Server(str(http.base_url), port, http, running, None)
        running.should_exit = running.force_exit = True
        thread.join()


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (post("/predict/cancer", BENIGN, CLOSE, "cookie: " + "a" * 32_000), 200),
        (post("/predict/cancer", BENIGN, CLOSE, "cookie: " + "a" * 33_000), 431),
        (post("/predict/cancer", BENIGN, CLOSE, *["a: b"] * 97), 200),
        (post("/predict/cancer", BENIGN, CLOSE, *["a: b"] * 98), 431),
        (b"GET / HTTP/1.1\r\ncookie: " + b"a" * 10**6, 431),
        (post("/" + "a" * 8191, {}, CLOSE), 404),
        (post("/" + "a" * 8192, {}), 414),
        (b"GET /" + b"a" * 10**6, 414),
        (CHUNKED + b"sum: " + b"a" * 10**6, 431),
        (CHUNKED + b"a: b\r\n" * 10**5, 431),
        (b"GET" + b" " * 30_000 + b"/ HTTP/2.0\r\n\r\n", 400),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400),
        (SINGLE.replace(b"HTTP/1.1", b"HTTP/1.0"), 200),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_limits_on_a_head(server, sent, status):
    ((found, headers, body),) = replies(connect(server, sent))
    assert (found, headers["connection"]) == (status, "close")
    assert ("detail" in json.loads(body)) == (status != 200)


def test_silent_half_sent_and_idle_connections_time_out(hasty):
    expected = {b"": [], b"\r\n": [], SINGLE[:20]: [408], SINGLE[:-1]: [408], SINGLE: [200]}
    before = metric(hasty, "requests_total", status="408")
    connections = {sent: connect(hasty, sent) for sent in expected}
    assert {sent: statuses(each) for sent, each in connections.items()} == expected
    assert metric(hasty, "requests_total", status="408") == before + 2


def test_a_pipeline_is_read_no_faster_than_its_replies_and_is_dropped_if_they_never_are(hasty):
    with connect(hasty) as deaf, pytest.raises(ConnectionError):
        for _ in range(100):
            deaf.sendall(b"GET /models HTTP/1.1\r\nhost: a\r\n\r\n" * 40_000)
    assert 0 < metric(hasty, "requests_total", route="/models") < 10_000


def test_a_half_closed_caller_gets_every_reply(server):
    batch = post("/predict/cancer/batch", {"items": [BENIGN] * 10_000})
    connection = connect(server, SINGLE + batch + SINGLE)
    connection.shutdown(socket.SHUT_WR)
    first, (status, _, body), last = replies(connection)
    assert (first[0], status, last[0]) == (200, 200, 200)
    assert len(json.loads(body)["predictions"]) == 10_000


def deaf_caller(server):
    """Its request is small, and it reads none of a reply of about 300 KB."""
    deaf = socket.socket()
    deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.connect(("127.0.0.1", server.port))
    deaf.sendall(post("/predict/sms/batch", {"items": [{"text": ""}] * 2100}, CLOSE))
    assert deaf.recv(1, socket.MSG_PEEK) == b"H"
    return deaf


@pytest.mark.parametrize("threaded", [1], indirect=True)
def test_a_half_closed_caller_that_never_reads_is_dropped(threaded):
    with deaf_caller(threaded) as deaf:
        deaf.shutdown(socket.SHUT_WR)
        wait_for(lambda: not threaded.process.server_state.connections)


def test_the_oldest_unread_reply_is_dropped_when_they_pass_the_budget(threaded):
    older, newer = (next(replies(each)) for each in [deaf_caller(threaded) for _ in range(2)])
    for (_, headers, body), is_whole in ((older, False), (newer, True)):
        assert (len(body) == int(headers["content-length"])) == is_whole


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        (b"/docs HTTP/1.0\r\n\r\n", 200),
        (b"/docs HTTP/1.1\r\n\r\n", 400),
        (b"/docs HTTP/1.1\r\nno colon\r\n", 400),
        (b"/docs HTTP/1.1\r\n", 408),
        (b"/" + b"a" * 9000, 414),
        (b"/docs HTTP/1.1\r\n" + b"a: b\r\n" * 200, 431),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_reply_to_head_has_no_body(hasty, rest, status):
    ((found, headers, body),) = replies(connect(hasty, b"\r\nHEAD " + rest))
    assert (found, body) == (status, b"")
    assert int(headers["content-length"]) > 0


@pytest.mark.parametrize(
    ("hosts", "status"),
    [
        *(([host], 200) for host in ("my_svc:8000", "A.example.", "[::1]:80", "10.0.0.1", "")),
        *(([host], 400) for host in ("a b", "a/b", "me@a", "a:b", "[::1", "::1", "é", "%zz")),
        ([], 400),
        (["a", "a"], 400),
    ],
    ids=str,
)
def test_a_request_needs_one_valid_host(server, hosts, status):
    lines = "".join(f"Host: {host}\r\n" for host in hosts).encode()
    for request in (post("/predict/cancer", BENIGN, CLOSE), post("/v2", {}, CLOSE)):
        sent = request.replace(b"host: test\r\n", lines).replace(b"POST /v2", b"GET /v2")
        ((found, _, body),) = replies(connect(server, sent))
        assert (found, b"Host" in body) == (status, status == 400)


def test_http_1_0_may_omit_its_host_but_not_repeat_it(server):
    for count, status in ((0, 200), (1, 200), (2, 400)):
        sent = b"GET /v2 HTTP/1.0\r\n" + b"host: a\r\n" * count + b"\r\n"
        assert statuses(connect(server, sent)) == [status]


@pytest.mark.parametrize(
    ("target", "status"),
    [
        ("http://my_svc:8000/predict/cancer", 200),
        ("HTTPS://[::1]/predict/cancer?threshold=2", 422),
        ("http://my_svc", 405),
        ("//my_svc/predict/cancer", 404),
        ("http:///predict/cancer", 400),
        ("http://me@my_svc/predict/cancer", 400),
    ],
)
def test_a_target_may_be_a_whole_url(server, target, status):
    assert statuses(connect(server, post(target, BENIGN, CLOSE))) == [status]


def test_the_longest_idle_connections_are_shed_near_the_descriptor_limit():
    with serving() as server, ExitStack() as stack:
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (200, 200))
        crowd = [stack.enter_context(connect(server, SINGLE[: n % 100])) for n in range(300)]
        assert statuses(connect(server, post("/predict/cancer", BENIGN, CLOSE))) == [200]
        assert statuses(crowd[0]) == []
        crowd[-1].sendall(SINGLE[99:])
        assert next(replies(crowd[-1]))[0] == 200
        assert "At the limit of 136 connections" in server.log


def test_a_queued_batch_is_dropped_if_its_caller_left_but_not_if_it_half_closed(
    threaded, monkeypatch
):
    score, sizes, released = Predictor.score, [], threading.Event()

    def held(model, batch, *options):
        sizes.append(len(batch))
        assert released.wait(20)
        return score(model, batch, *options)

    def queue(size):
        return connect(threaded, post("/predict/cancer/batch", {"items": [BENIGN] * size}, CLOSE))

    monkeypatch.setattr(Predictor, "score", held)
    first = queue(200)
    wait_for(lambda: sizes)
    queue(201).close()
    half_closed = queue(202)
    half_closed.shutdown(socket.SHUT_WR)
    time.sleep(0.5)  # a few of the server's checks
    released.set()
    assert statuses(first) == statuses(half_closed) == [200]
    assert sizes == [200, 202]
    assert metric(threaded, "requests_total", status="499") == 1


@pytest.mark.parametrize("path", ["/predict/sms", "/predict/sms?threshold=0.5"])
def test_a_crash_on_the_short_path_is_a_logged_500(threaded, monkeypatch, caplog, path):
    monkeypatch.setattr(Predictor, "score", lambda _, batch, *options: {}[batch[0].text])
    caplog.handler.setFormatter(JsonLines())
    response = threaded.http.post(path, json={"text": "clinic"}, headers={"x-request-id": "r7"})
    assert (response.status_code, response.headers["x-request-id"]) == (500, "r7")
    wait_for(lambda: '"r7"' in caplog.text and "KeyError" in caplog.text)
    assert "clinic" not in caplog.text + response.text
