"""The Grafana dashboard's queries, put to a real Prometheus that scrapes a running service."""

import json
import math
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from operating import edit_card
from support import BENIGN, MALIGNANT, ROOT, SPAM, free_port, serving

pytestmark = pytest.mark.skipif(not shutil.which("prometheus"), reason="needs Prometheus")
DASHBOARD = ROOT / "deploy/grafana/dashboards/nearbayes.json"


@contextmanager
def prometheus(folder, server):
    """With the shipped configuration and rules, sped up. Yields a way to query it."""
    config = shutil.copytree(ROOT / "deploy/prometheus", folder / "config") / "prometheus.yml"
    config.write_text(
        config.read_text()
        .replace("nearbayes:8000", f"127.0.0.1:{server.port}")
        .replace("15s", "500ms")
    )
    address = f"127.0.0.1:{free_port()}"

    def has_data(query):
        query = query.replace("$__rate_interval", "1m")
        with suppress(httpx.ConnectError):
            reply = http.get("/api/v1/query", params={"query": query})
            assert reply.status_code in (200, 503), reply.text  # 503 while it starts
            series = reply.json()["data"]["result"] if reply.is_success else []
            return any(math.isfinite(float(each["value"][1])) for each in series)

    command = ["prometheus", f"--config.file={config}", f"--web.listen-address={address}"]
    with (
        httpx.Client(base_url=f"http://{address}") as http,
        subprocess.Popen(command, cwd=folder) as process,
    ):
        try:
            yield has_data
        finally:
            process.kill()


def test_every_query_returns_data(tmp_path, models):
    panels = json.loads(DASHBOARD.read_text())["panels"]
    empty = [target["expr"] for panel in panels for target in panel["targets"]]
    assert len(empty) >= len(panels) > 0
    traffic = {
        "cancer": [BENIGN, MALIGNANT | {"bare_nuclei": None}],
        "sms": [{"text": SPAM}, {"text": "Lunch at noon?"}],
    }
    edit_card(models / "sms", trained_at="2026-01-01T00:00:00Z")
    corrections = tmp_path / "corrections.csv"
    corrections.write_text("label,text\nham,Lunch at noon?\n")
    with (
        serving("--workers", 2, "--models", models, "--corrections", corrections) as server,
        prometheus(tmp_path, server) as has_data,
    ):
        deadline = time.monotonic() + 60
        while empty and time.monotonic() < deadline:
            for name, items in traffic.items():
                server.http.post(f"/predict/{name}/batch", json={"items": items * 50})
            time.sleep(0.3)
            empty = [query for query in empty if not has_data(query)]
    assert empty == []
