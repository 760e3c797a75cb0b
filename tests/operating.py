"""What an operator does to a running server. The tests and the load drills share it."""

import json
import shutil
import socket
import time
from http.client import parse_headers

import httpx
from prometheus_client.parser import text_string_to_metric_families

from nearbayes.api.application import create_app
from nearbayes.core.folder import CARD, read_folder, version_of
from nearbayes.core.loading import BUNDLED


def in_process():
    """A client of an app in this process, for a test that plants a fault in it."""
    return httpx.AsyncClient(transport=httpx.ASGITransport(create_app()), base_url="http://test")


def publish(models, name, threshold):
    """Put a new version of a bundled model in `models`, by two renames. Returns the version."""
    new = shutil.copytree(BUNDLED / name, models / ".new")
    card, arrays = read_folder(new)
    card.threshold, card.version = threshold, version_of(arrays, threshold, card.features)
    (new / CARD).write_text(card.model_dump_json(), encoding="utf-8")
    if (models / name).exists():
        (models / name).rename(models / ".old")
    new.rename(models / name)
    shutil.rmtree(models / ".old", ignore_errors=True)
    return card.version


def edit_card(folder, **fields):
    card = folder / CARD
    card.write_text(json.dumps(json.loads(card.read_bytes()) | fields))


def metric(server, name, **labels):
    """The sum of the samples that have these labels."""
    text = server.http.get("/metrics", headers={"connection": "close"}).text
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == f"nearbayes_{name}" and labels.items() <= sample.labels.items()
    )


def log_lines(server):
    return [json.loads(line) for line in server.log.splitlines()]


def worker_pids(server):
    """Of every worker that has started, oldest first."""
    lines = log_lines(server)
    return [line["pid"] for line in lines if line["message"] == "Application startup complete."]


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(sent)
    return connection


def post(path, content, *headers):
    """A request's bytes."""
    body = json.dumps(content)
    lines = [f"POST {path} HTTP/1.1", "host: test", *headers, f"content-length: {len(body)}"]
    return "\r\n".join([*lines, "", body]).encode()


def replies(connection):
    """The status, headers and body of each reply, until the server closes the connection."""
    with connection, connection.makefile("rb") as stream:
        while line := stream.readline():
            version, status, _ = line.split(maxsplit=2)
            assert version == b"HTTP/1.1"
            headers = {name.lower(): value for name, value in parse_headers(stream).items()}
            if status != b"100":
                yield int(status), headers, stream.read(int(headers["content-length"]))


def statuses(connection):
    return [status for status, _, _ in replies(connection)]


def start_upload(server, path, length, sent=b""):
    head = f"POST {path} HTTP/1.1\r\nhost: test\r\ncontent-length: {length}\r\n\r\n"
    return connect(server, head.encode() + sent)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.03)
    return result
