"""Workers, new models and shutting down."""

import os
import re
import shutil
import signal
import socket
import threading
import time
from contextlib import suppress

import httpx
import pytest

from operating import log_lines, metric, publish, start_upload, wait_for, worker_pids
from support import BENIGN, run, serving

NO_DRAIN_ENDS = {"NEARBAYES_DRAIN_SECONDS": 600}


def ask(server):
    """On a new connection, which any worker may take."""
    return server.http.post("/predict/cancer", json=BENIGN, headers={"connection": "close"}).json()


def test_a_new_model_is_served_and_a_damaged_or_absent_one_is_not(tmp_path):
    publish(tmp_path, "sms", 0.4)
    with serving("--models", tmp_path, env={"NEARBAYES_CANCER_THRESHOLD": 0.7}) as server:
        version = publish(tmp_path, "cancer", 0.3)  # in place of the bundled one
        wait_for(lambda: ask(server)["model_version"] == version)
        assert ask(server)["threshold"] == 0.7
        assert server.http.get("/models/cancer").json()["version"] == version

        (tmp_path / "cancer/arrays.npz").write_bytes(b"half")
        wait_for(lambda: metric(server, "failed_reloads_total", model="cancer") == 1)
        assert "arrays.npz is damaged" in log_lines(server)[-1]["message"]
        shutil.rmtree(tmp_path / "cancer")
        wait_for(lambda: metric(server, "failed_reloads_total", model="cancer") == 2)
        assert ask(server)["model_version"] == version

        mended = publish(tmp_path / "v2", "cancer", 0.35)
        (tmp_path / "cancer").symlink_to("v2/cancer")
        wait_for(lambda: ask(server)["model_version"] == mended)
        assert metric(server, "failed_reloads_total") == 2
        assert metric(server, "model_workers", model="cancer") == 1


def test_a_table_is_not_served_while_it_is_being_saved_in_place(tmp_path):
    def save_slowly(rows):
        with table.open("w", buffering=1) as file:
            file.write("label,host\n")
            for number in range(rows):
                file.write(f"scam,site{number}.example\n")
                time.sleep(0.05)

    def sizes_served():
        return re.findall(r"Rows: (\d+)", server.log)

    table = tmp_path / "corrections.csv"
    during_start_up = threading.Thread(target=save_slowly, args=[30])
    during_start_up.start()
    with serving("--corrections", table) as server:
        during_start_up.join()
        save_slowly(15)
        wait_for(lambda: "15" in sizes_served())
        assert sizes_served() == ["30", "15"]
        assert metric(server, "failed_reloads_total") == 0


@pytest.mark.parametrize(("only", "other"), [("sms", "cancer"), ("cancer", "sms")])
def test_only_one_model_is_loaded_and_shown(models, only, other):
    (models / other / "card.json").write_text("{")  # Loading it would stop start-up.
    bodies = {"cancer": BENIGN, "sms": {"text": "hi"}}
    with serving("--only", only, "--models", models) as server:
        assert server.http.post(f"/predict/{only}", json=bodies[only]).status_code == 200
        assert list(server.http.get("/models").json()) == [only]
        assert other not in server.http.get("/openapi.json").raise_for_status().text.lower()
        assert f'"{other}"' not in server.http.get("/metrics").raise_for_status().text
        for path in ("/", "/health/ready", "/v2/health/ready", f"/v2/models/{only}/ready"):
            assert server.http.get(path).status_code == 200
        refusals = [
            server.http.post(f"/predict/{other}", json=bodies[other]),
            server.http.post(f"/v2/models/{other}/infer", json={}),
            server.http.get(f"/v2/models/{other}/ready"),
            server.http.get(f"/models/{other}"),
        ]
        assert [(r.status_code, other in r.text) for r in refusals] == [(404, False)] * 4


def test_workers_share_metrics_take_new_models_and_are_replaced(tmp_path):
    models = tmp_path / "models"
    publish(models, "cancer", 0.3)
    env = NO_DRAIN_ENDS | {"TMPDIR": tmp_path}
    with serving("--workers", 2, "--models", models, env=env) as server:
        version = publish(models, "cancer", 0.4)
        wait_for(lambda: metric(server, "model_workers", version=version) == 2)
        assert {ask(server)["model_version"] for _ in range(40)} == {version}
        wait_for(lambda: metric(server, "probability_count") == 40)

        (models / "cancer").rename(models / "sms")  # and no worker may fall back to the bundled one
        os.kill(worker_pids(server)[0], signal.SIGKILL)
        wait_for(lambda: "This worker can't start" in server.log)
        assert ask(server)["model_version"] == version
        (models / "sms").rename(models / "cancer")
        wait_for(lambda: len(worker_pids(server)) == 3)
        wait_for(lambda: metric(server, "model_workers", model="cancer") == 2)
        assert metric(server, "predictions_total") == 41
    assert server.process.returncode == 0
    assert list(tmp_path.iterdir()) == [models]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_damaged_model_stops_start_up(models, workers):
    (models / "cancer/card.json").write_text("{")
    result = run("serve", "--port", 0, "--workers", workers, "--models", models)
    assert result.returncode == 1
    assert "card.json is damaged" in result.stderr
    assert "Traceback" not in result.stderr


def test_sigterm_fails_readiness_then_finishes_what_is_in_flight():
    def refuses_connections():
        try:
            server.http.get("/health/live")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    with (
        serving(env={"NEARBAYES_DRAIN_SECONDS": 2}) as server,
        start_upload(server, "/predict/sms", 13, b'{"text":') as upload,
    ):
        server.process.terminate()
        wait_for(lambda: server.http.get("/health/ready").status_code == 503)
        assert ask(server)["label"] == "benign"
        wait_for(lambda: "connection" in server.http.post("/predict/cancer", json=BENIGN).headers)
        wait_for(refuses_connections)
        upload.sendall(b'"hi"}')
        assert upload.recv(100).startswith(b"HTTP/1.1 200")
        assert server.process.wait(20) == 0


def test_workers_free_the_port_when_their_supervisor_is_killed(tmp_path):
    def port_is_free():
        with suppress(OSError), socket.create_server(("127.0.0.1", server.port)):
            return True

    with serving("--workers", 2, env=NO_DRAIN_ENDS | {"TMPDIR": tmp_path}) as server:
        wait_for(lambda: len(worker_pids(server)) == 2)
        server.process.kill()
        wait_for(port_is_free)
    assert list(tmp_path.iterdir()) == []


def test_sigint_does_not_wait_for_a_drain():
    with serving(env=NO_DRAIN_ENDS) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
        assert {line["level"] for line in log_lines(server)} == {"info"}
