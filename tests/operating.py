"""What an operator does to a running server. The tests and the load drills share it."""

import json
import shutil
import socket
import time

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


def start_upload(server, path, length, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(f"POST {path} HTTP/1.1\r\ncontent-length: {length}\r\n\r\n".encode() + sent)
    return connection


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.03)
    return result
