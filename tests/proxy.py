"""The shipped nginx configuration, run on loopback. The tests and the load drills share it."""

import ssl
import subprocess
from contextlib import contextmanager
from http.client import HTTPSConnection

from operating import wait_for
from support import ROOT, free_port

CERTIFY = """openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=drill -days 1
    -addext subjectAltName=IP:127.0.0.1 -keyout nearbayes.key -out nearbayes.crt"""


@contextmanager
def nginx(folder, ports):
    """Before two replicas on `ports`, with its logs in `folder`. Yields a way to connect."""
    port = free_port()
    site = (ROOT / "deploy/nginx.conf").read_text()
    moves = {":8001": f":{ports[0]}", ":8002": f":{ports[1]}", "/var/log/nginx": str(folder)}
    for old, new in (moves | {"listen 443": f"listen 127.0.0.1:{port}"}).items():
        assert old in site
        site = site.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    main = f"daemon off; pid nginx.pid; events {{}} http {{ {scratch}\n{site} }}"
    (folder / "nginx.conf").write_text(main)
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=folder / "nearbayes.crt")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            wait_for((folder / "nginx.pid").exists)
            yield lambda: HTTPSConnection("127.0.0.1", port, context=trust, timeout=30)
        finally:
            proxy.terminate()
