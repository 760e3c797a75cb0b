"""The second half of check-image: run an image's files as its configuration says, and ask them."""

import json
import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

files = sys.argv[1]
config = json.loads(Path(sys.argv[2]).read_text())["Docker"]["config"]
user = int(config["User"])
variables = dict(entry.split("=", 1) for entry in config["Env"])
variables["NEARBAYES_WORKERS"] = "2"  # the harder case: workers need somewhere to write

# What `docker run --read-only` sets up.
set_up = """
ip link set lo up
mount --bind -o ro "$0" "$0"
mount -t proc proc "$0/proc"
mount --rbind /dev "$0/dev"
mount -t tmpfs shm "$0/dev/shm"
"""
subprocess.run(["sh", "-ec", set_up, files], check=True)
assert os.statvfs(files).f_flag & os.ST_RDONLY


def start(command, log=subprocess.DEVNULL):
    def enter():
        os.chroot(files)
        os.chdir("/")
        os.setgid(user)
        os.setuid(user)

    return subprocess.Popen(command, env=variables, preexec_fn=enter, stderr=log)


def healthy():
    return start(config["Healthcheck"]["Test"][1:]).wait() == 0


def ask(path, body=None):
    connection = HTTPConnection("127.0.0.1", 8000)
    connection.request("POST" if body else "GET", path, body and json.dumps(body))
    return json.load(connection.getresponse())


assert not healthy()
server = start(config["Cmd"], log=None)
deadline = time.monotonic() + 60
while not healthy():
    assert server.poll() is None and time.monotonic() < deadline, "The image didn't start"
assert Path(f"/proc/{server.pid}").stat().st_uid == user != 0

for name, example, label in [("cancer", "malignant", "malignant"), ("sms", "chat", "ham")]:
    route = ask("/openapi.json")["paths"][f"/predict/{name}"]["post"]
    body = route["requestBody"]["content"]["application/json"]["examples"][example]["value"]
    assert ask(f"/predict/{name}", body)["label"] == label
for library in ("sklearn", "scipy", "nltk", "matplotlib", "joblib", "pip"):
    assert start(["python", "-c", f"import {library}"]).wait() == 1, f"The image has {library}"

server.terminate()
assert server.wait(40) == 0
print(f"The image serves both models as user {user}, read-only and with no network")
