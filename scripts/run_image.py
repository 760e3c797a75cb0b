"""The second half of check-image: run an image's files as the compose file says, and use them."""

import json
import os
import shlex
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import yaml

files, inspected, host = map(Path, sys.argv[1:])
config = json.loads(inspected.read_text())["Docker"]["config"]
service = yaml.safe_load(Path("docker-compose.yml").read_text())["services"]["nearbayes"]
user = int(config["User"])
TEXT = "Lunch at the usual place, then?"
# Two workers are the harder case, as they need somewhere to write.
SHELL = {"NEARBAYES_WORKERS": "2", "NEARBAYES_CORRECTIONS": "live/corrections.csv"}


def mount_as_docker_would():
    [volume] = service["volumes"]
    source, target, mode = volume.split(":")
    mount_point = files / target.lstrip("/")
    mount_point.mkdir()
    (host / source).mkdir(parents=True)
    for command in [
        ["ip", "link", "set", "lo", "up"],
        ["mount", "--bind", "-o", "ro", files, files],
        ["mount", "--bind", "-o", mode, host / source, mount_point],
        ["mount", "-t", "proc", "proc", files / "proc"],
        ["mount", "--rbind", "/dev", files / "dev"],
        ["mount", "-t", "tmpfs", "shm", files / "dev/shm"],
    ]:
        subprocess.run(command, check=True)
    assert all(os.statvfs(path).f_flag & os.ST_RDONLY for path in (files, mount_point))


def start(command, log=subprocess.DEVNULL):
    def enter():
        os.chroot(files)
        os.chdir("/")
        os.setgid(user)
        os.setuid(user)

    entries = config["Env"] + service["environment"]
    variables = dict(entry.split("=", 1) for entry in entries if "=" in entry)
    variables |= {name: value for name, value in SHELL.items() if name in entries}
    return subprocess.Popen(command, env=variables, preexec_fn=enter, stderr=log)


def healthy():
    return start(config["Healthcheck"]["Test"][1:]).wait() == 0


def ask(path, body=None):
    connection = HTTPConnection("127.0.0.1", 8000)
    connection.request("POST" if body else "GET", path, body and json.dumps(body))
    return json.load(connection.getresponse())


def wait_for(condition, failure):
    deadline = time.monotonic() + 60
    while not condition():
        assert server.poll() is None and time.monotonic() < deadline, failure
        time.sleep(0.1)


def on_host(command):
    return subprocess.check_output(shlex.split(command), cwd=host, text=True)


def check_the_bundled_models():
    for name, example, label in [("cancer", "malignant", "malignant"), ("sms", "chat", "ham")]:
        route = ask("/openapi.json")["paths"][f"/predict/{name}"]["post"]
        body = route["requestBody"]["content"]["application/json"]["examples"][example]["value"]
        assert ask(f"/predict/{name}", body)["label"] == label


def check_the_walk_through():
    """Correct, retrain, compare, promote and roll back, all on the host and with no restart."""

    def answer():
        return ask("/predict/sms", {"text": TEXT})

    first = answer()
    assert first["label"] == "ham"
    (host / "edited.csv").write_text(f'label,text\nscam,"{TEXT}"\n')
    (host / "edited.csv").replace(table)
    wait_for(lambda: answer()["label"] == "spam", "The correction wasn't served")

    on_host("nearbayes train sms --corrections live/corrections.csv --out releases/march")
    on_host("nearbayes compare sms live/corrections.csv --models releases/march --against live")
    rollback = on_host("nearbayes promote releases/march --to live").split("To roll back: ")[1]
    new = json.loads((host / "releases/march/sms/card.json").read_text())["version"]
    assert new != first["model_version"]
    wait_for(lambda: answer()["model_version"] == new, "The new model wasn't served")

    on_host(rollback)
    wait_for(lambda: answer()["model_version"] == first["model_version"], "It didn't roll back")


mount_as_docker_would()
table = host / SHELL["NEARBAYES_CORRECTIONS"]
table.write_text("label,text\n")
assert not healthy()
server = start(config["Cmd"], log=None)
wait_for(healthy, "The image didn't start")
assert Path(f"/proc/{server.pid}").stat().st_uid == user != 0
check_the_bundled_models()
check_the_walk_through()
for library in ("sklearn", "scipy", "nltk", "matplotlib", "joblib", "pip"):
    assert start(["python", "-c", f"import {library}"]).wait() == 1, f"The image has {library}"

server.terminate()
assert server.wait(40) == 0
print(f"The image follows a mounted live folder as user {user}, read-only and with no network")
