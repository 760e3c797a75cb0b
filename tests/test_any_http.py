"""Valid and broken HTTP, pipelined and split anywhere, against uvicorn's own protocol."""

import json
import socket
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from operating import connect, log_lines, replies
from support import BENIGN, MALIGNANT, SPAM, UVICORN, serving

ENV = {
    "NEARBAYES_API_KEYS": "key",
    "NEARBAYES_CORS_ORIGINS": "https://app.example",
    "NEARBAYES_ROOT_PATH": "/ml",
}
TENSOR = {"name": "text", "datatype": "BYTES", "shape": [1], "data": [SPAM]}
CALLS = [
    ("POST /predict/cancer", BENIGN),
    ("POST /ml/predict/cancer", MALIGNANT),
    ("POST /predict/cancer", BENIGN | {"mitoses": 11}),
    ("POST /predict/sms", {"text": SPAM}),
    ("POST /predict/sms", {"text": "é" * 3000}),
    ("POST /predict/%73ms?threshold=0", {"text": "Lunch?"}),
    ("POST /predict/sms?threshold=2", {"text": "Lunch?"}),
    ("POST /predict/sms?explain=true", {"text": SPAM}),
    ("POST /predict/sms?flag=scam", {"text": SPAM, "sender": "72975"}),
    ("POST /predict/cancer/batch", {"items": [BENIGN, MALIGNANT]}),
    ("POST /v2/models/sms/infer", {"inputs": [TENSOR]}),
    ("POST /v2/models/sms/infer", {"inputs": [TENSOR], "parameters": {"binary_data_output": True}}),
    ("POST /v2/models/sms/infer", {}),
    ("POST /predict/sms", None),
    ("PUT /predict/sms", {"text": SPAM}),
    ("POST /nothing", {}),
    ("GET /health/live", None),
]
KEYS = ["X-API-Key: key", "x-api-key:key \t", "Authorization: Bearer key", "X-API-Key: wrong"]
EXTRAS = ["Origin: https://app.example", "X-Request-ID: r-1", "Expect: 100-continue", "Empty:"]
OFFERS = ["", "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"]
BROKEN = [
    b"\x16\x03\x01\x02\x00\x01",
    b"POST /predict/sms HTTP/1.1\nhost: a\ncontent-length: 0\n\n",
    b"POST /predict/sms HTTP/1.1\r\nhost: a\r\nno colon\r\n\r\n",
    b"POST /predict/\xff HTTP/1.1\r\nhost: a\r\n\r\n",
    *(
        b"POST /predict/sms HTTP/1.1\r\nhost: a\r\nx-api-key: key\r\n%b\r\n\r\n%b" % parts
        for parts in [
            (b"content-length: -1", b""),
            (b"content-length: " + b"9" * 30, b""),
            (b"content-length: 2\r\ncontent-length: 3", b"{} "),
            (b"content-length: 5\r\ntransfer-encoding: chunked", b"0\r\n\r\n"),
            (b"transfer-encoding: chunked\r\ncontent-length: 5", b"0\r\n\r\n"),
            (b"transfer-encoding: gzip", b""),
            (b"transfer-encoding: chunked", b"2\r\n{}x\r\n0\r\n\r\n"),
            (b"transfer-encoding: chunked", b"z\r\n"),
        ]
    ),
]


@pytest.fixture(scope="module")
def ours():
    with serving(env=ENV) as server:
        yield server
        assert {line["level"] for line in log_lines(server)} == {"info"}


@pytest.fixture(scope="module")
def plain():
    """It has no short path."""
    with serving("--no-server-header", env=ENV, program=UVICORN) as server:
        yield server


@st.composite
def requests(draw):
    call, content = draw(st.sampled_from(CALLS))
    body = b"" if content is None else json.dumps(content).encode()
    body += draw(st.sampled_from([b"", b"\r\n\r\n"]))
    lines = [draw(st.sampled_from(KEYS)), *draw(st.lists(st.sampled_from(EXTRAS), max_size=2))]
    if draw(st.integers(0, 3)) < 3:
        lines.append(f"Content-Length: {'0' * draw(st.sampled_from([0, 5000]))}{len(body)}")
    else:
        lines.append("Transfer-Encoding: chunked")
        chunks = [b"%x;a=b\r\n%b\r\n" % (len(each), each) for each in draw(pieces(body)) if each]
        body = b"".join([*chunks, b"0\r\n", draw(st.sampled_from([b"", b"Sum: 1\r\n"])), b"\r\n"])
    blank = draw(st.sampled_from(["", "\r\n"]))
    return "\r\n".join([f"{blank}{call} HTTP/1.1", "Host: a", *lines, "", ""]).encode() + body


@st.composite
def pieces(draw, whole):
    near_line_ends = [at + 1 for at, byte in enumerate(whole) if byte in b"\r\n"]
    anywhere = st.integers(0, len(whole)) | st.sampled_from([0, *near_line_ends])
    cuts = sorted(draw(st.lists(anywhere, max_size=8)))
    return [whole[start:end] for start, end in pairwise([0, *cuts, len(whole)])]


def answers(server, sent):
    connection = connect(server)
    for piece in sent:
        connection.sendall(piece)
        time.sleep(0.0005)  # so that it is read alone
    connection.shutdown(socket.SHUT_WR)
    return list(replies(connection))


def essence(reply):
    status, headers, body = reply
    return status, {n: v for n, v in headers.items() if n not in ("date", "connection")}, body


@settings(max_examples=150)
@given(st.lists(requests(), min_size=1, max_size=5), st.none() | st.sampled_from(BROKEN), st.data())
def test_both_paths_give_the_same_answers(ours, plain, valid, broken, data):
    stream = b"".join(
        each.replace(b" HTTP/1.1\r\n", f" HTTP/1.1\r\n{offer}".encode(), 1)
        for each in [*valid, broken or b""]
        for offer in [data.draw(st.sampled_from(OFFERS))]
    )
    found = answers(ours, data.draw(pieces(stream)))
    for request, reply in zip(valid, found, strict=False):
        assert essence(reply) == essence(next(replies(connect(plain, request))))

    status, headers, _ = found[-1]
    if len(found) <= len(valid) and "connection" in headers:  # refused with its body unread
        assert status in (401, 404, 405) or b"GET" in valid[len(found) - 1]
        assert b"chunked" in valid[len(found) - 1] or b"Expect" in valid[len(found) - 1]
    elif broken:
        assert (len(found), status, headers["connection"]) == (len(valid) + 1, 400, "close")
    else:
        assert len(found) == len(valid)


@settings(max_examples=150)
@given(requests(), st.data())
def test_a_damaged_request_gets_one_answer_however_it_is_split(ours, request_, data):
    at = data.draw(st.integers(0, min(len(request_), 250)))
    damage = data.draw(st.sampled_from([b"\r", b"\n", b" ", b":", b"0"]) | st.binary(max_size=2))
    damaged = request_[:at] + damage + request_[at + data.draw(st.integers(0, 2)) :]
    whole, split = (answers(ours, sent)[:1] for sent in ([damaged], data.draw(pieces(damaged))))
    assert [(status, body) for status, _, body in whole] == [(s, body) for s, _, body in split]
    assert all(status < 500 for status, _, _ in whole)
