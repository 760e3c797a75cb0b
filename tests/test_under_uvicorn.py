"""`uvicorn app.main:app` keeps the promises about logs and counts that `nearbayes serve` makes."""

import re

from operating import connect, metric, wait_for
from support import BENIGN, UVICORN, serving

WEBSOCKET = (
    b"GET /?text=clinic HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
    b"sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def predict(server, times):
    for _ in range(times):  # on new connections, so that any worker may answer
        server.http.post("/predict/cancer", json=BENIGN, headers={"connection": "close"})


def test_one_worker_counts_every_request_and_logs_no_url():
    with serving(program=UVICORN, env={"NEARBAYES_ACCESS_LOG": 1}) as server:
        server.http.post("/predict/sms?text=clinic")
        server.http.get("/predict/sms/clinic")
        with connect(server, WEBSOCKET) as connection:
            assert connection.recv(4) == b"HTTP"
        predict(server, 3)
        assert metric(server, "predictions_total") == 3
        assert '"route": "/predict/sms"' in server.log
        assert "clinic" not in server.log


def test_workers_that_cannot_share_their_counts_give_none():
    with serving("--workers", 2, program=UVICORN) as server:
        predict(server, 3)
        text = server.http.get("/metrics").text
        assert "PROMETHEUS_MULTIPROC_DIR" in server.log
    assert re.search("^nearbayes_baseline_probability", text, re.M)
    assert not re.search(r"^nearbayes_\w+_(total|count|workers)\b", text, re.M)


def test_workers_with_a_folder_to_share_count_every_request(tmp_path):
    env = {"PROMETHEUS_MULTIPROC_DIR": tmp_path}
    with serving("--workers", 2, program=UVICORN, env=env) as server:
        wait_for(lambda: metric(server, "model_workers", model="cancer") == 2)
        predict(server, 20)
        wait_for(lambda: metric(server, "predictions_total") == 20)
