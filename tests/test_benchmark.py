import os
import subprocess
import sys

from support import ROOT

SCRIPT = """
import checkout_scorer
print(checkout_scorer.answer_singles([b'{"text": "Lunch?"}'])[0].decode())
print(checkout_scorer.answer_batch(b'{"items": [{"text": "Lunch?"}]}').decode())
"""


def test_the_peers_over_our_scorer_still_answer_as_the_service_does(server):
    """They call the routes' internals, and the benchmark is too slow to run with the tests."""
    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT],
        cwd=ROOT / "benchmarks/peers",
        env=os.environ | {"BENCHMARK_MODEL": "sms"},
    )
    single = server.http.post("/predict/sms", json={"text": "Lunch?"})
    batch = server.http.post("/predict/sms/batch", json={"items": [{"text": "Lunch?"}]})
    assert printed.splitlines() == [single.content, batch.content]
