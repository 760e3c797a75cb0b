"""Corrections on a running server: every route, and reloading."""

from nearbayes import Client
from operating import metric, publish, wait_for
from support import run, serving

LUNCH = "Lunch at noon?"
TABLE = "label,text,host\nscam,,parcel-fee.example\n"
TEXTS = ["Hi parcel-fee.example/a", LUNCH]
TENSORS = {"inputs": [{"name": "text", "datatype": "BYTES", "shape": [2], "data": TEXTS}]}


def replace(path, content):
    path.with_suffix(".new").write_text(content)
    path.with_suffix(".new").replace(path)


def test_every_route_obeys_the_table_and_names_its_version(tmp_path):
    replace(table := tmp_path / "corrections.csv", TABLE)
    with serving("--corrections", table) as server, Client(server.url) as client:
        cards = server.http.get("/models").json()
        version = cards["sms"]["corrections_version"]
        assert server.http.get("/models/sms").json() == cards["sms"]
        assert "corrections_version" not in cards["cancer"]

        for answers in ([client.sms(text) for text in TEXTS], client.sms_many(TEXTS)):
            assert [(a.label, a.category, a.correction) for a in answers] == [
                ("spam", "scam", "host"),
                ("ham", "personal", None),
            ]
            assert {answer.corrections_version for answer in answers} == {version}
        assert "correction" not in server.http.post("/predict/sms", json={"text": LUNCH}).json()

        inferred = server.http.post("/v2/models/sms/infer", json=TENSORS).json()
        outputs = {output["name"]: output["data"] for output in inferred["outputs"]}
        assert (outputs["label"], outputs["correction"]) == (["spam", "ham"], ["host", ""])
        assert inferred["parameters"]["corrections_version"] == version
        described = server.http.get("/v2/models/sms").json()["outputs"]
        assert [output["name"] for output in described] == list(outputs)
        assert "parcel-fee" not in server.http.get("/metrics").text + str(cards) + server.log


def test_a_service_without_a_table_has_none_of_the_fields(server):
    replies = [
        server.http.post("/predict/sms", json={"text": LUNCH}),
        server.http.post("/predict/sms/batch", json={"items": [{"text": LUNCH}]}),
        server.http.post("/v2/models/sms/infer", json=TENSORS),
        server.http.get("/v2/models/sms"),
        server.http.get("/models"),
    ]
    assert [(r.status_code, '"correction' in r.text) for r in replies] == [(200, False)] * 5


def test_the_last_good_table_outlives_a_damaged_one_and_a_new_model(tmp_path, models):
    replace(table := tmp_path / "corrections.csv", TABLE)
    with serving("--models", models, env={"NEARBAYES_CORRECTIONS": table}) as server:

        def answer():
            return server.http.post("/predict/sms", json={"text": LUNCH}).json()

        first = answer()
        replace(table, f"{TABLE}spam,{LUNCH},\n")
        wait_for(lambda: answer()["label"] == "spam")
        good = answer()
        assert good["corrections_version"] != first["corrections_version"]

        replace(table, f"{TABLE}sapm,{LUNCH},\n")
        wait_for(lambda: metric(server, "failed_reloads_total", model="corrections") == 1)
        assert f"The corrections stay at {good['corrections_version']}" in server.log
        assert "row 3" in server.log
        assert "Lunch" not in server.log
        assert answer() == good

        version = publish(models, "sms", 0.4)
        wait_for(lambda: answer()["model_version"] == version)
        assert answer() == good | {"model_version": version, "threshold": 0.4}

        replace(table, TABLE)
        wait_for(lambda: answer()["corrections_version"] == first["corrections_version"])
        assert answer()["label"] == "ham"


def test_a_damaged_table_stops_start_up(tmp_path):
    replace(table := tmp_path / "corrections.csv", f"{TABLE}ham,,\n")
    ended = run("serve", "--port", 0, "--corrections", table)
    assert ended.returncode == 1
    assert "corrections.csv: row 3" in ended.stderr
    assert "Traceback" not in ended.stderr
