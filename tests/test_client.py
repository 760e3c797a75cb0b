import asyncio
import gc
import inspect
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event
from types import MappingProxyType

import httpx
import numpy as np
import pandas as pd
import pytest

import nearbayes
from nearbayes.core.answers import BadItem
from support import BENIGN, MALIGNANT, SPAM, free_port, serving

TEXTS = [f"{SPAM} {n}" if n % 3 else f"Lunch at {n}?" for n in range(2500)]


class Awaited:
    """An AsyncClient that the same tests can drive."""

    def __init__(self, runner, client):
        self._runner, self._client = runner, client

    def __getattr__(self, name):
        method = getattr(self._client, name)
        assert inspect.iscoroutinefunction(method)
        return lambda *arguments, **options: self._runner.run(method(*arguments, **options))


@pytest.fixture(params=["Client", "AsyncClient"])
def connect(request):
    with ExitStack() as stack:

        def connect(url, **options):
            if request.param == "Client":
                return stack.enter_context(nearbayes.Client(url, **options))
            runner = stack.enter_context(asyncio.Runner())
            client = runner.run(nearbayes.AsyncClient(url, **options).__aenter__())
            stack.callback(runner.run, client.__aexit__())
            return Awaited(runner, client)

        yield connect


@pytest.fixture(scope="module")
def guarded_server():
    settings = {
        "API_KEYS": "open-sesame",
        "ROOT_PATH": "/ml",
        "MAX_BATCH_ITEMS": 70,
        "MAX_BODY_BYTES": 30_000,
    }
    with serving(env={f"NEARBAYES_{name}": value for name, value in settings.items()}) as running:
        yield running


def assert_same_as_in_process(answers, name, inputs, **options):
    expected = nearbayes.load(name).predict(inputs, **options)
    stamp = {"threshold", "model_version", "corrections_version"}
    found = [each.model_dump(exclude=stamp) for each in answers]
    assert found == [each.model_dump() for each in expected]
    stamps = {(each.threshold, each.model_version) for each in answers}
    assert stamps == {(expected.threshold, expected.model.card.version)}


@pytest.mark.parametrize("options", [{}, {"threshold": 0, "explain": True}, {"threshold": None}])
def test_answers_are_the_models_own(connect, server, options):
    client = connect(server.url)
    samples = [BENIGN | {"mitoses": np.int64(2)}, MALIGNANT | {"bare_nuclei": "?"}] * 60
    for name, inputs in ("cancer", samples), ("sms", TEXTS[:120]):
        one, many = getattr(client, name), getattr(client, f"{name}_many")
        assert_same_as_in_process([one(inputs[1], **options)], name, inputs[1:2], **options)
        assert_same_as_in_process(many(iter(inputs), **options), name, inputs, **options)
        assert many([]) == []


def test_series_frames_and_arrays_are_sent_by_row(connect, server):
    client = connect(server.url)
    texts = ["Lunch at noon?", SPAM, "See you soon \ud83d"]
    column = pd.Series(texts, index=[7, 3, 5], dtype=object)
    for inputs in column, np.array(texts), pd.DataFrame({"author": "Ann", "text": column}):
        assert_same_as_in_process(client.sms_many(inputs), "sms", texts)
    samples = [BENIGN, MALIGNANT | {"bare_nuclei": float("nan")}]
    frame = pd.DataFrame(samples)
    for inputs in samples, frame.iloc[:, ::-1], frame.convert_dtypes(), frame.to_numpy():
        assert_same_as_in_process(client.cancer_many(inputs), "cancer", samples)


def test_ids_come_back(connect, server):
    client = connect(server.url)
    assert client.sms({"id": "m1", "text": "hi"}).id == "m1"
    assert client.cancer(BENIGN | {"id": np.int64(0)}).id == 0
    answers = client.sms_many([{"id": "7", "text": "hi"}, "hi", {"id": 2**70, "text": SPAM}])
    assert [answer.id for answer in answers] == ["7", None, 2**70]


def test_partial_puts_each_bad_item_in_its_place_as_the_service_does(connect, server):
    items = [{"id": n, "text": text if n % 700 else None} for n, text in enumerate(TEXTS)]
    answers = connect(server.url).sms_many(items, partial=True)
    direct = server.http.post("/predict/sms/batch?partial=true", json={"items": items}).json()
    stamp = {"threshold", "model_version"}
    found = [each.model_dump(mode="json", exclude=stamp, exclude_unset=True) for each in answers]
    assert found == direct["predictions"]
    assert [each.id for each in answers if isinstance(each, BadItem)] == [0, 700, 1400, 2100]
    assert connect(server.url).cancer_many([{}], partial=True)[0].error[0]["type"] == "missing"


def test_the_garbage_collector_is_never_touched(connect, server, monkeypatch):
    for switch in ("disable", "enable", "freeze", "set_threshold"):
        monkeypatch.delattr(gc, switch)
    assert len(connect(server.url).sms_many(iter(["hi", "there"]))) == 2


def test_model_cards(connect, server):
    assert connect(server.url).models()["cancer"] == nearbayes.load("cancer").card


@pytest.mark.parametrize(
    ("method", "argument", "options", "message"),
    [
        ("cancer", BENIGN | {"mitoses": 11}, {}, "^mitoses: A score"),
        ("cancer", BENIGN | {"bare_nuclei": float("inf")}, {}, "^bare_nuclei: A score"),
        ("cancer_many", [BENIGN] * 1500 + [{}], {}, r"^1500\.clump_thickness: Field required"),
        ("cancer_many", BENIGN, {}, "Pass a list"),
        ("sms_many", MappingProxyType({"text": "hi"}), {}, "Pass a list"),
        ("cancer_many", pd.DataFrame(np.ones((2, 30))), {}, "Wisconsin Diagnostic"),
        ("sms_many", "one text", {}, "Pass a list"),
        ("sms", None, {}, "^text: "),
        ("sms_many", [b"hi"], {}, r"^0\.text: "),
        ("cancer_many", [BENIGN | {"mitoses": True}], {}, r"^0\.mitoses: A score"),
        ("cancer_many", [BENIGN | {"bare_nuclei": float("inf")}], {}, r"^0\.bare_nuclei: A score"),
        ("cancer_many", [BENIGN | {"id": "\ud83d"}], {}, r"^0\.id: An id is"),
        ("sms_many", [{"text": "hi", "id": 1.5}], {}, r"^0\.id: An id is"),
        ("sms_many", ["hi", "hi"], {"threshold": 2}, r"^query\.threshold: "),
    ],
)
def test_errors_name_the_field(connect, server, method, argument, options, message):
    with pytest.raises(nearbayes.InputError, match=message):
        getattr(connect(server.url), method)(argument, **options)


def test_a_misspelt_option_is_not_ignored(connect, server):
    with pytest.raises(TypeError, match="treshold"):
        connect(server.url).sms("hi", treshold=0.9)


def test_long_texts_are_split_to_fit_the_body_limit(server):
    statuses = []
    hooks = {"response": [lambda response: statuses.append(response.status_code)]}
    with nearbayes.Client(server.url, event_hooks=hooks) as client:
        assert len(client.sms_many(["\0" * 10_000] * 75)) == 75  # 4.5 MB as JSON
    assert set(statuses) == {200}


def test_lower_limits_a_key_and_a_prefix(connect, guarded_server):
    client = connect(f"{guarded_server.url}/ml", api_key="open-sesame\n")
    for texts in TEXTS[:300], [text * 20 for text in TEXTS[:100]]:
        assert_same_as_in_process(client.sms_many(texts), "sms", texts)
    with pytest.raises(nearbayes.ServiceError, match="413: The body is larger"):
        client.sms_many(["hi", "\0" * 10_000])
    with pytest.raises(nearbayes.ServiceError, match="API key") as refusal:
        connect(guarded_server.url, api_key="wrong").sms("hi")
    assert refusal.value.status == 401


def test_a_broken_key_is_not_repeated():
    with pytest.raises(nearbayes.InputError) as error:
        nearbayes.Client(api_key="open\nsesame")
    assert "sesame" not in str(error.value)


def test_a_long_list_survives_a_restart():
    port, sent, killed = free_port(), [], Event()

    def crash_before_the_second_batch(request):
        sent.append(request)
        if len(sent) == 2:
            first.process.kill()
            first.process.wait()
            killed.set()

    hooks = {"request": [crash_before_the_second_batch]}
    with (
        serving(port=port) as first,
        nearbayes.Client(first.url, retries=15, event_hooks=hooks) as client,
        ThreadPoolExecutor() as pool,
    ):
        answers = pool.submit(client.sms_many, TEXTS)
        assert killed.wait(30)
        with serving(port=port):
            assert_same_as_in_process(answers.result(), "sms", TEXTS)
    assert [each.content for each in sent].count(sent[0].content) == 1
    assert sent[2] is sent[1]


def test_a_busy_service_is_tried_again_when_it_says(monkeypatch, server):
    pauses, refusals = [], [httpx.Response(503, headers={"Retry-After": "7"}), httpx.Response(502)]
    monkeypatch.setattr("time.sleep", pauses.append)
    with httpx.HTTPTransport() as real:
        proxy = httpx.MockTransport(
            lambda r: refusals.pop(0) if refusals else real.handle_request(r)
        )
        assert nearbayes.Client(server.url, transport=proxy).sms(SPAM).label == "spam"
    assert [int(pause) for pause in pauses] == [0, 7, 0]


@pytest.mark.parametrize(("status", "attempts"), [(503, 2), (500, 1), (200, 1)])
def test_a_proxys_own_page_is_an_error(connect, server, status, attempts):
    seen = []
    proxy = httpx.MockTransport(lambda r: seen.append(r) or httpx.Response(status, html="<p>"))
    with pytest.raises(nearbayes.ServiceError, match="not from nearbayes") as error:
        connect(server.url, transport=proxy, retries=1).sms("hi")
    assert (error.value.status, len(seen)) == (status, attempts)


def test_a_silent_service_times_out(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = connect(f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}", timeout=0.05)
        with pytest.raises(nearbayes.ServiceError, match="ReadTimeout") as error:
            client.sms("hi")
    assert error.value.status is None
    assert "secret" not in str(error.value)
