"""deploy/nginx.conf, in a real nginx."""

import shutil
from contextlib import closing

import pytest

from proxy import nginx
from support import free_port, serving

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")


def status_of(connect, path, method="GET", **options):
    with closing(connect()) as connection:
        connection.request(method, path, **options)
        return connection.getresponse().status


def test_no_log_holds_a_url_when_requests_fail(tmp_path):
    url, stopped = "/predict/private?text=private", [free_port(), free_port()]
    with nginx(tmp_path, stopped) as connect:
        assert status_of(connect, url, headers={"referer": url}) == 502
        assert status_of(connect, url, "POST", headers={"content-length": "9000000"}) == 413
    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert "private" not in logs
    assert f"127.0.0.1:{stopped[0]}" in logs, "An operator must see which replica failed"


def test_metrics_are_hidden_with_a_prefix_or_without(tmp_path):
    spellings = ("/metrics", "/metrics?a=b", "/metrics/", "/%6detrics", "/metrics%0A")
    with (
        serving(env={"NEARBAYES_ROOT_PATH": "/ml"}) as server,
        nginx(tmp_path, [server.port] * 2) as connect,
    ):
        for prefix in ("", "/ml"):
            assert server.http.get(f"{prefix}/metrics").status_code == 200
            assert status_of(connect, f"{prefix}/models") == 200
            assert {status_of(connect, prefix + path) for path in spellings} == {404}
