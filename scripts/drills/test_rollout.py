"""No request is lost while replicas restart, models change and a worker is killed."""

import json
import os
import signal
import time
from collections import Counter
from contextlib import ExitStack
from itertools import chain

from load import SINGLES, asking

from operating import metric, publish, wait_for, worker_pids
from proxy import nginx
from support import free_port, serving


def test_rollout(tmp_path):
    models, ports = tmp_path / "models", [free_port(), free_port()]
    thresholds = {publish(models, name, 0.5): 0.5 for name in ("cancer", "sms")}
    with ExitStack() as stack:

        def start(port):
            server = stack.enter_context(serving("--workers", 2, "--models", models, port=port))
            wait_for(lambda: len(worker_pids(server)) == 2)
            return server

        def everywhere(**labels):
            return all(metric(each, "model_workers", **labels) == 2 for each in replicas)

        replicas = [start(port) for port in ports]
        with nginx(tmp_path, ports) as connect, asking(connect, SINGLES * 4, 0.002) as callers:
            for index, port in enumerate(ports):
                replicas[index].process.terminate()
                assert replicas[index].process.wait(40) == 0
                replicas[index] = start(port)
                time.sleep(2)  # until nginx tries it again

            for swap in range(20):
                threshold = (swap + 1) / 100
                version = publish(models, ("cancer", "sms")[swap % 2], threshold)
                thresholds[version] = threshold
                wait_for(lambda version=version: everywhere(version=version))

            os.kill(worker_pids(replicas[0])[0], signal.SIGKILL)
            killed = time.monotonic()
            wait_for(lambda: len(worker_pids(replicas[0])) == 3)
            replaced = time.monotonic() - killed
        assert [metric(each, "failed_reloads_total") for each in replicas] == [0, 0]

    outcomes = list(chain(*callers))
    statuses = Counter(outcome.status for outcome in outcomes)
    repeated = sum("," in line for line in (tmp_path / "nearbayes.log").read_text().splitlines())
    print(f"\nrollout: {dict(statuses)}, {repeated} passed on by nginx to the other replica")
    print(f"a killed worker was replaced in {replaced:.1f} s")
    assert list(statuses) == [200]
    answers = (json.loads(outcome.body) for outcome in outcomes)
    assert {(a["model_version"], a["threshold"]) for a in answers} == set(thresholds.items())
