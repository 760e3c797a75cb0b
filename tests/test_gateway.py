"""The sender and `flag=scam`, through every interface, and the gateway page's recipes."""

import asyncio
import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import httpx
import pandas as pd
import pytest
from xlsxwriter import Workbook

import nearbayes
from operating import connect, in_process, metric, post, replies, wait_for
from support import BENIGN, ROOT, SPAM, free_port, run, serving
from tables import SAMPLES, chances, command, predicted, saved

PAGE = (ROOT / "docs/gateway.md").read_text()
OLDER = ROOT / "tests/released/format-1-tuned"
WHY_REFUSED = "can't tell scams from promotions"

ALERT = "Your card was used for £367. Not you? Call 020 7946 0957"
SCAM = "Your parcel is held. Pay the £1.99 fee at https://parcel-fee.example/uk"
PROMOTION = "20% off all shoes this weekend. Reply STOP to opt out"
CHAT = "Lunch at noon?"
PHONE, SHORT_CODE = "+44 7700 900123", "729751"
SENDERS = [PHONE, SHORT_CODE, "VM-HDFCBK", "alerts@quiet-otter.example"]
MESSAGES = [
    *({"text": ALERT, "sender": sender} for sender in [*SENDERS, "", None]),
    {"text": PROMOTION, "sender": SHORT_CODE},
    {"text": CHAT, "sender": PHONE},
]
LABELLED = [
    ["label", "text", "sender"],
    ["personal", CHAT, PHONE],
    ["promotion", PROMOTION, SHORT_CODE],
    ["scam", SCAM, PHONE],
    ["spam", SCAM, ""],
]


@pytest.fixture(scope="module")
def model():
    return nearbayes.load("sms")


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@pytest.fixture(scope="module")
def gateway(live):
    """A service that flags scams by default, and logs every request."""
    env = {"NEARBAYES_SMS_FLAG": "scam", "NEARBAYES_ACCESS_LOG": "true"}
    with serving("--models", live, env=env) as running:
        yield running


def tensors(messages):
    column = {"datatype": "BYTES", "shape": [len(messages)]}
    return [
        column | {"name": name, "data": [each[name] for each in messages]}
        for name in ("text", "sender")
    ]


def outcomes(answers):
    return [(each["label"], each["probabilities"]["spam"], each["category"]) for each in answers]


def alert_chances(model, *senders):
    return model.predict([{"text": ALERT, "sender": each} for each in senders]).probability


def report_of(*arguments, **options):
    return json.loads(command(*arguments, "--json", **options).stdout)


# One answer on every interface


def by_single_requests(server, flag, _folder):
    query = {"flag": flag} if flag else {}
    return outcomes(
        server.http.post("/predict/sms", params=query, json=each).json() for each in MESSAGES
    )


def by_a_batch(server, flag, _folder):
    query = {"flag": flag} if flag else {}
    reply = server.http.post("/predict/sms/batch", params=query, json={"items": MESSAGES})
    return outcomes(reply.json()["predictions"])


def by_the_inference_protocol(server, flag, _folder):
    body = {"inputs": tensors(MESSAGES), "parameters": {"flag": flag} if flag else {}}
    reply = server.http.post("/v2/models/sms/infer", json=body).json()
    found = {each["name"]: each["data"] for each in reply["outputs"]}
    return list(zip(found["label"], found["probabilities"][1::2], found["category"], strict=True))


def by_the_client(server, flag, _folder):
    with nearbayes.Client(server.url) as client:
        singly = [client.sms(each["text"], sender=each["sender"], flag=flag) for each in MESSAGES]
        assert client.sms_many(pd.DataFrame(MESSAGES), flag=flag) == singly
    return outcomes(map(dict, singly))


def by_the_async_client(server, flag, _folder):
    async def ask():
        async with nearbayes.AsyncClient(server.url) as client:
            first = await client.sms(ALERT, sender=PHONE, flag=flag)
            return [first, *await client.sms_many(MESSAGES[1:], flag=flag)]

    return outcomes(map(dict, asyncio.run(ask())))


def by_a_frame(_server, flag, _folder):
    frame = pd.DataFrame(MESSAGES).rename(columns=str.title)
    return outcomes(nearbayes.load("sms", flag=flag).predict(frame).records())


def by_a_file(_server, flag, folder):
    path = saved(folder / "a.csv", [["Body", "From"], *(each.values() for each in MESSAGES)])
    rows = predicted("sms", path, "--column", "sender=From", *(["--flag", flag] if flag else []))
    return [(row["prediction"], float(row["probability"]), row["category"]) for row in rows]


@pytest.mark.parametrize("flag", [None, "scam"])
@pytest.mark.parametrize(
    "interface",
    [
        by_single_requests,
        by_a_batch,
        by_the_inference_protocol,
        by_the_client,
        by_the_async_client,
        by_a_frame,
        by_a_file,
    ],
)
def test_every_interface_gives_the_librarys_answer(server, model, tmp_path, interface, flag):
    expected = outcomes(model.predict(MESSAGES, flag=flag).records())
    assert interface(server, flag, tmp_path) == expected


def test_the_messages_above_depend_on_their_senders_and_on_the_flag(model):
    phone, short_code, _, _, empty, null, _, _ = model.predict(MESSAGES).probability
    assert phone > empty == null == model.predict([ALERT]).probability[0] > short_code
    assert model.predict([PROMOTION]).labels == ["spam"]
    assert model.predict([PROMOTION], flag="scam").labels == ["ham"]


def test_the_pipeline_reads_a_frames_senders(model):
    found = nearbayes.load_pipeline("sms").predict_proba(pd.DataFrame(MESSAGES))[:, 1]
    assert found == pytest.approx(model.predict(MESSAGES).probability, abs=1e-6)


# The flag


def test_an_answer_names_the_flag_only_if_one_was_chosen(server, gateway, model):
    def stamps(service, query=""):
        single = service.http.post(f"/predict/sms{query}", json=MESSAGES[0])
        batch = service.http.post(f"/predict/sms/batch{query}", json={"items": MESSAGES})
        v2 = service.http.post(f"/v2/models/sms/infer{query}", json={"inputs": tensors(MESSAGES)})
        answers = single.json(), batch.json(), v2.json()["parameters"]
        return {(each.get("flag", "absent"), each["threshold"]) for each in answers}

    assert stamps(server) == {("absent", model.card.threshold)}
    assert stamps(server, "?flag=scam") == stamps(gateway) == {("scam", model.card.scam_threshold)}
    assert stamps(gateway, "?flag=spam") == {("spam", model.card.threshold)}
    assert stamps(server, "?flag=scam&threshold=0.9") == {("scam", 0.9)}


def test_requests_that_arrive_together_keep_their_own_flags(server):
    queries = ["", "?flag=scam", "?flag=spam"] * 4
    connections = [connect(server) for _ in queries]
    for connection, query in zip(connections, queries, strict=True):
        connection.sendall(post(f"/predict/sms{query}", {"text": PROMOTION}, "connection: close"))
    labels = [json.loads(body)["label"] for each in connections for _, _, body in replies(each)]
    assert labels == ["spam", "ham", "spam"] * 4


def test_a_flag_is_only_for_sms_and_only_spam_or_scam(server, tmp_path):
    for path, body in ("cancer?flag=scam", BENIGN), ("sms?flag=ham", {"text": CHAT}):
        reply = server.http.post(f"/predict/{path}", json=body)
        assert (reply.status_code, reply.json()["detail"][0]["loc"]) == (422, ["query", "flag"])
    documented = [
        path
        for path, operations in server.http.get("/openapi.json").json()["paths"].items()
        for parameter in operations.get("post", {}).get("parameters", ())
        if parameter["name"] == "flag"
    ]
    assert documented == ["/predict/sms", "/predict/sms/batch"]
    samples = saved(tmp_path / "a.csv", SAMPLES)
    assert "--flag is for sms" in command("predict", "cancer", samples, "--flag", "scam").stderr
    assert predicted("cancer", samples, env={"NEARBAYES_SMS_FLAG": "scam"})
    misspelt = command("predict", "sms", "--text", CHAT, env={"NEARBAYES_SMS_FLAG": "scams"})
    assert "NEARBAYES_SMS_FLAG: Input should be 'spam' or 'scam'" in misspelt.stderr


@pytest.fixture(scope="module")
def from_own_rows(tmp_path_factory):
    """A release that learnt only ham and spam, from rows that only their senders tell apart."""
    folder = tmp_path_factory.mktemp("own")
    rows = [["label", "text", "From"]]
    for number in range(20):
        text = f"{'abcdefghij'[number % 10] * 3} {'kl'[number // 10] * 3} see you at the office"
        rows += [["ham", text, PHONE], ["spam", text, SHORT_CODE]]
        rows += [["ham", f"{CHAT} {text}", PHONE], ["spam", f"{SPAM} {text}", SHORT_CODE]]
    data = ("--data", saved(folder / "rows.csv", rows), "--column", "sender=From")
    result = command("train", "sms", "--alone", *data, "--out", folder)
    assert result.exit_code == 0, result.stderr
    return folder


def test_training_learns_from_a_files_senders(from_own_rows):
    """The bundled model holds a phone number against a text, and these rows teach the opposite."""
    text = "aaa kkk see you at the office"
    messages = [{"text": text, "sender": sender} for sender in (PHONE, SHORT_CODE)]
    phone, short_code = nearbayes.load("sms", from_own_rows).predict(messages).probability
    assert phone < short_code


def test_a_model_without_categories_is_refused_with_the_reason(from_own_rows, tmp_path):
    env, models = {"NEARBAYES_SMS_FLAG": "scam"}, ("--models", from_own_rows)
    started = run("serve", "--only", "sms", "--port", free_port(), *models, env=env, timeout=30)
    assert (started.returncode, WHY_REFUSED in started.stderr) == (1, True)
    for result in (
        command("predict", "sms", "--text", CHAT, "--flag", "scam", *models),
        command("promote", from_own_rows, "--to", tmp_path / "live", env=env),
    ):
        assert (result.exit_code, WHY_REFUSED in result.stderr) == (1, True)
    with pytest.raises(nearbayes.InputError, match=WHY_REFUSED):
        nearbayes.load("sms", from_own_rows, flag="scam")


def test_a_request_for_scams_is_told_why_the_model_refuses(from_own_rows, monkeypatch):
    async def ask():
        async with in_process() as http:
            return await http.post("/predict/sms?flag=scam", json=MESSAGES[0])

    monkeypatch.setenv("NEARBAYES_MODELS", str(from_own_rows))
    [problem] = asyncio.run(ask()).json()["detail"]
    assert (problem["loc"], WHY_REFUSED in problem["msg"]) == (["query", "flag"], True)


def test_a_reload_refuses_a_model_without_categories(gateway, live, from_own_rows):
    before = gateway.http.post("/predict/sms", json={"text": PROMOTION}).json()
    (live / "sms").symlink_to(from_own_rows / "sms")
    wait_for(lambda: WHY_REFUSED in gateway.log)
    assert gateway.http.post("/predict/sms", json={"text": PROMOTION}).json() == before


def test_under_scam_a_promotion_is_ham_in_a_files_labels(tmp_path, model):
    path = saved(tmp_path / "a.csv", LABELLED)
    usual = report_of("evaluate", "sms", path)
    assert (usual["confusion"], "flag" in usual) == ([[1, 0], [0, 3]], False)
    scams = report_of("evaluate", "sms", path, "--flag", "scam")
    assert (scams["confusion"], scams["flag"]) == ([[2, 0], [0, 2]], "scam")
    assert scams["threshold"] == model.card.scam_threshold
    env = {"NEARBAYES_SMS_FLAG": "scam", "NEARBAYES_SMS_THRESHOLD": "0"}
    assert report_of("evaluate", "sms", path, env=env)["confusion"] == [[0, 2], [0, 2]]
    compared = report_of("compare", "sms", path, "--flag", "scam", "--models", OLDER)
    assert compared["old"]["confusion"] == compared["new"]["confusion"] == scams["confusion"]


def test_evaluate_and_compare_read_senders(tmp_path, model):
    rows = [["label", "text", "From"], ["scam", ALERT, PHONE], ["service", ALERT, SHORT_CODE]]
    phone, short_code = alert_chances(model, PHONE, SHORT_CODE)
    brier = pytest.approx(((1 - phone) ** 2 + short_code**2) / 2)
    given = "sms", saved(tmp_path / "a.csv", rows), "--column", "sender=From"
    assert report_of("evaluate", *given)["brier"] == brier
    assert report_of("compare", *given, "--models", OLDER)["old"]["brier"] == brier


def test_answers_under_each_flag_are_counted_apart(gateway, model):
    series = [
        ("predictions_total", {"label": "ham"}),
        ("predictions_total", {"label": "spam"}),
        ("categories_total", {"category": "promotion"}),
        ("probability_bucket", {"le": "0.5"}),
    ]

    def rises_after(query):
        def counts():
            return [
                (metric(gateway, name, **labels), metric(gateway, name, flag="scam", **labels))
                for name, labels in series
            ]

        before = counts()
        gateway.http.post(f"/predict/sms{query}", json={"text": PROMOTION})
        return [
            (now[0] - was[0], now[1] - was[1]) for now, was in zip(counts(), before, strict=True)
        ]

    assert rises_after("") == [(1, 1), (0, 0), (1, 1), (1, 1)]
    assert rises_after("?flag=spam") == [(0, 0), (1, 0), (1, 0), (0, 0)]
    assert set(re.findall(r'flag="(\w*)"', gateway.http.get("/metrics").text)) == {"scam"}


# Senders in tables


@pytest.mark.parametrize(
    ("cell", "sender"),
    [
        ("447700900123.0", "447700900123"),
        ("729751.0", SHORT_CODE),
        ("4.47701E+11", "447701000000"),
        ("'+44 7700 900123", PHONE),
        ("NULL", None),
        ("nan", None),
        (" ", None),
    ],
)
def test_a_cell_that_a_spreadsheet_wrote_is_read_as_its_sender(model, tmp_path, cell, sender):
    path = saved(tmp_path / "a.csv", [["text", "sender"], [ALERT, cell]])
    assert chances(predicted("sms", path)) == alert_chances(model, sender)


def test_numbers_and_gaps_are_senders_and_none(model, tmp_path):
    cells = [447700900123, 729751.0, None]
    expected = alert_chances(model, PHONE, SHORT_CODE, None)
    for dtype in float, object, "Int64":
        frame = pd.DataFrame({"text": ALERT, "sender": pd.Series(cells, dtype=dtype)})
        assert model.predict(frame).probability == expected
    assert alert_chances(model, float("nan"), pd.NA) == expected[2:] * 2

    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", *[ALERT] * 3])
        sheet.write_column("B1", ["sender", *cells])
    lines = "\n".join(json.dumps({"text": ALERT, "sender": cell}) for cell in cells)
    for path in tmp_path / "a.xlsx", saved(tmp_path / "a.jsonl", lines):
        assert chances(predicted("sms", path)) == expected


def test_a_sender_column_can_be_ignored_and_a_text_can_have_a_sender(model, tmp_path):
    path = saved(tmp_path / "a.csv", [["text", "sender"], [ALERT, PHONE]])
    assert chances(predicted("sms", path, "--column", "sender=")) == alert_chances(model, None)
    assert predicted("sms", "--text", ALERT, "--sender", PHONE) == predicted("sms", path)
    assert command("predict", "sms", path, "--sender", PHONE).exit_code == 2


def test_a_note_beside_a_corrections_text_need_not_be_a_sender(tmp_path):
    table = saved(tmp_path / "a.csv", [["label", "text", "sender"], ["ham", SCAM, "a note " * 50]])
    assert nearbayes.load("sms", corrections=table).predict([SCAM]).labels == ["ham"]


# Privacy

BAD_SENDERS = [PHONE * 20, [PHONE], {PHONE: PHONE}, int(SHORT_CODE)]


def assert_holds_no_sender(text):
    assert not re.search(r"7700.?900123|(?<![\d.])729751|hdfcbk|quiet-otter", text, re.IGNORECASE)


def test_no_sender_reaches_an_answer_an_error_a_log_or_a_metric(gateway):
    def said(status, path, **request):
        reply = gateway.http.post(path, **request)
        assert reply.status_code == status
        assert_holds_no_sender(f"{reply.headers} {reply.text}")

    bad = [{"text": CHAT, "sender": sender} for sender in BAD_SENDERS]
    bad += [{"text": None, "sender": sender} for sender in SENDERS]
    for message in MESSAGES:
        said(200, "/predict/sms?explain=true", json=message)
    for message in bad:
        said(422, "/predict/sms", json=message)
        said(400, "/v2/models/sms/infer", json={"inputs": tensors([message])})
    said(200, "/v2/models/sms/infer", json={"inputs": tensors(MESSAGES)})
    said(422, "/predict/sms/batch", json={"items": MESSAGES + bad})
    said(200, "/predict/sms/batch?partial=true&explain=true", json={"items": MESSAGES + bad})
    said(422, "/predict/sms", params={"sender": PHONE}, json={"text": CHAT})
    said(422, "/predict/sms", data={"From": PHONE, "Body": CHAT})
    said(422, "/predict/sms", content=json.dumps(MESSAGES[0])[:-1])
    assert '"route": "/predict/sms/batch"' in gateway.log
    assert_holds_no_sender(gateway.log + gateway.http.get("/metrics").text)


@pytest.mark.parametrize("sender", BAD_SENDERS[:3], ids=["long", "list", "mapping"])
def test_no_sender_reaches_an_error_in_python_or_from_a_command(server, model, tmp_path, sender):
    message = {"text": CHAT, "sender": sender}
    with nearbayes.Client(server.url) as client:
        for call in (
            lambda: client.sms(CHAT, sender=sender),
            lambda: client.sms_many([message]),
            lambda: model.predict(pd.DataFrame([message])),
        ):
            with pytest.raises(nearbayes.InputError, match="sender: ") as raised:
                call()
            assert_holds_no_sender(repr(raised.value))
    lines = (json.dumps(each | {"label": "ham"}) for each in (message, MESSAGES[0]))
    path = saved(tmp_path / "a.jsonl", "\n".join(lines))
    bad, good = predicted("sms", path, status=1)
    assert (bad["error"].startswith("sender: "), good["error"]) == (True, "")
    assert_holds_no_sender(bad["error"] + command("evaluate", "sms", path).output)


def test_a_number_in_the_labels_column_is_not_repeated(tmp_path):
    path = saved(tmp_path / "a.csv", [*LABELLED, ["+447700900123", CHAT, "ham"]])
    problem = command("evaluate", "sms", path).stderr
    assert "no sure meaning" in problem
    assert_holds_no_sender(problem)


# The recipes in docs/gateway.md


def test_the_pages_commands_choose_a_threshold_and_replay_unlabelled_traffic(
    model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "live").mkdir()
    shutil.copytree(OLDER, tmp_path / "releases/april")
    saved(tmp_path / "labelled.csv", LABELLED)
    pd.DataFrame(MESSAGES).to_csv("yesterday.csv", index=False)
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).replace("\\\n", "")
    evaluated, *_ = [command(*shlex.split(line)[1:]) for line in script.splitlines()]
    assert "counting only scams" in evaluated.stdout

    old = model.predict(MESSAGES, flag="scam").labels
    new = nearbayes.load("sms", OLDER, flag="scam").predict(MESSAGES).labels
    changed = [row for row, (was, now) in enumerate(zip(old, new, strict=True), 1) if was != now]
    assert pd.read_csv("changed.csv")["row"].tolist() == changed != []


@pytest.fixture
def adapter(server):
    """The page's code, as a module's names."""
    [code] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}"), names := {})
    return names


def handlers_for(adapter, *messages):
    """Where the adapter sends each text and sender, if anywhere."""

    async def ask():
        transport = httpx.ASGITransport(adapter["app"])
        async with adapter["client"], httpx.AsyncClient(transport=transport) as http:
            forms = [{"MessageSid": "SM1", "From": by, "Body": text} for text, by in messages]
            return [await http.post("http://test/incoming", data=form) for form in forms]

    answers = [ElementTree.fromstring(reply.text) for reply in asyncio.run(ask())]
    urls = [answer.findtext("Redirect") for answer in answers]
    return [url and url.removeprefix("https://app.example/sms/") for url in urls]


def test_the_adapter_drops_scams_and_routes_the_rest(adapter):
    messages = (SCAM, PHONE), (PROMOTION, SHORT_CODE), (CHAT, PHONE), ("", "")
    assert handlers_for(adapter, *messages) == [None, "promotions", "inbox", "inbox"]


def test_the_adapter_holds_what_is_unsure_by_its_sender(adapter, model):
    senders = SENDERS[3], SHORT_CODE
    email, short_code = model.predict([{"text": CHAT, "sender": by} for by in senders], flag="scam")
    adapter["REVIEW_FROM"] = (email.probabilities["spam"] + short_code.probabilities["spam"]) / 2
    assert handlers_for(adapter, *((CHAT, by) for by in senders)) == ["review", "inbox"]


def test_the_adapter_delivers_when_the_service_fails(adapter, server):
    adapter["client"] = nearbayes.AsyncClient(f"{server.url}/nothing-here", retries=0)
    assert handlers_for(adapter, (SCAM, PHONE)) == ["inbox"]
