"""Keys, CORS, a path prefix, request ids and logs."""

import asyncio
import re

import pytest

from nearbayes import NearbayesError
from nearbayes.api import status
from nearbayes.api.application import create_app
from nearbayes.api.monitoring.logs import JsonLines
from nearbayes.api.settings import read_settings
from nearbayes.core.predictor import Predictor
from operating import in_process, log_lines, metric, wait_for
from support import run, serving

KEY = {"x-api-key": "first-key"}
ORIGIN = "https://app.example"
TEXT = {"text": "meet me at the clinic"}
OPEN = {
    "/health/live",
    "/health/ready",
    "/metrics",
    "/v2/health/live",
    "/v2/health/ready",
    "/v2/models/sms/ready",
    "/v2/models/sms/versions/1/ready",
}


@pytest.fixture(scope="module")
def guarded():
    env = {
        "NEARBAYES_API_KEYS": "first-key, second-key,",
        "NEARBAYES_CORS_ORIGINS": ORIGIN,
        "NEARBAYES_ROOT_PATH": "/ml/",
        "NEARBAYES_ACCESS_LOG": "true",
    }
    with serving(env=env) as server:
        yield server


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (KEY, 200),
        ({"authorization": "Bearer second-key"}, 200),
        ({"authorization": "bearer first-key", "x-api-key": "a gateway's"}, 200),
        ({}, 401),
        ({"x-api-key": ""}, 401),
        ({"x-api-key": "first"}, 401),
        ({"x-api-key": "é".encode()}, 401),
        ({"authorization": "Bearer"}, 401),
        ({"authorization": "Basic first-key"}, 401),
    ],
)
def test_keys(guarded, headers, expected):
    assert guarded.http.post("/predict/sms", json=TEXT, headers=headers).status_code == expected


def test_a_wrong_key_is_told_apart_from_none(guarded):
    def reason(headers):
        return guarded.http.post("/predict/sms", json=TEXT, headers=headers).json()["detail"]

    for headers in {}, {"x-api-key": ""}, {"authorization": "Basic first-key"}:
        assert reason(headers).startswith("This needs an API key")
    for headers in {"x-api-key": "first"}, {"authorization": "Bearer first"}:
        assert reason(headers) == "This API key isn't one that the service accepts"


@pytest.mark.parametrize("prefix", ["", "/ml"])
def test_only_health_and_metrics_are_open_and_the_document_agrees(guarded, prefix):
    document = guarded.http.get("/openapi.json").json()
    assert len(document["components"]["securitySchemes"]) == 2
    for template, operations in document["paths"].items():
        path = re.sub(r"{.*?}", "sms", re.sub(r"{\w*version}", "1", template))
        for method, operation in operations.items():
            response = guarded.http.request(method, prefix + path)
            assert (response.status_code != 401) == (path in OPEN) == ("security" not in operation)
            code = response.status_code
            assert {str(code), f"{code // 100}XX"} & set(operation["responses"])
            if response.status_code == 401:
                assert response.headers["www-authenticate"] == "Bearer"
                assert list(response.json()) == ["error" if path.startswith("/v2") else "detail"]


@pytest.mark.parametrize("path", ["/v2/models/ready", "/docs/%2e%2e/models", "/page/%2e%2e/models"])
def test_an_open_path_leads_to_no_model(guarded, path):
    assert guarded.http.get(path).status_code in (401, 404)


@pytest.mark.parametrize(("path", "key"), [("/ml/v2/nothing", "error"), ("/ml/nothing", "detail")])
def test_the_routers_errors_have_each_protocols_shape(guarded, path, key):
    response = guarded.http.get(path, headers=KEY)
    assert (response.status_code, list(response.json())) == (404, [key])


def test_docs_work_behind_a_prefix_that_is_stripped_or_not(guarded):
    links = re.findall(
        r"""["'](/[^"']+\.(?:js|css|json|png))["']""", guarded.http.get("/docs").text
    )
    assert len(links) == 4
    for link in links:
        assert link.startswith("/ml/")
        assert guarded.http.get(link).is_success
        assert guarded.http.get(link.removeprefix("/ml")).is_success
    assert guarded.http.get("/ml/openapi.json").json()["servers"] == [{"url": "/ml"}]


def test_a_redirect_keeps_the_prefix_and_the_callers_scheme(guarded):
    response = guarded.http.post("/predict/sms/", json=TEXT, headers=KEY)
    assert (response.status_code, response.headers["location"]) == (307, "/ml/predict/sms")


def test_cors_is_for_listed_origins_only(guarded, server):
    def allowed(service, origin):
        asks = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "x-api-key",
        }
        preflight = service.http.options("/predict/sms", headers={"origin": origin} | asks)
        answer = service.http.post("/predict/sms", json=TEXT, headers={"origin": origin} | KEY)
        return [each.headers.get("access-control-allow-origin") for each in (preflight, answer)]

    assert allowed(guarded, ORIGIN) == [ORIGIN, ORIGIN]
    assert allowed(guarded, "https://other.example") == allowed(server, ORIGIN) == [None, None]


@pytest.mark.parametrize(
    ("sent", "kept"), [("req-1.a", True), ("x" * 129, False), ('"} clinic', False), ("", False)]
)
@pytest.mark.parametrize("path", ["/predict/sms", "/health/live"])
def test_a_request_id_is_checked_returned_and_logged(guarded, path, sent, kept):
    response = guarded.http.post(path, json=TEXT, headers=KEY | {"x-request-id": sent})
    returned = response.headers["x-request-id"]
    assert (returned == sent) == kept
    entry = {"request_id": returned, "route": path, "status": response.status_code}
    wait_for(lambda: any(entry.items() <= line.items() for line in log_lines(guarded)))


def test_nothing_a_caller_writes_reaches_the_log_or_the_labels(guarded):
    before = metric(guarded, "requests_total", route="other")
    for path in ["/predict/sms?text=clinic", "/clinic", "/models/clinic", "/predict/sms/batch"]:
        for headers in (KEY, {"x-api-key": "clinic"}):
            guarded.http.post(path, json=TEXT, headers=headers)
    assert metric(guarded, "requests_total", route="other") == before + 3
    assert not re.search("clinic|first-key", guarded.log + guarded.http.get("/metrics").text)


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", "/predict/sms"), ("POST", "/predict/sms?explain=true"), ("GET", "/metrics")],
)
def test_a_crash_is_a_json_500_logged_without_its_message(monkeypatch, caplog, method, path):
    def crash(*_):
        raise KeyError(TEXT["text"])

    monkeypatch.setattr(Predictor, "score", crash)
    monkeypatch.setattr(status, "generate_latest", crash)
    caplog.handler.setFormatter(JsonLines())
    request = in_process().request(method, path, json=TEXT, headers={"x-request-id": "r7"})
    response = asyncio.run(request)
    assert (response.status_code, list(response.json())) == (500, ["detail"])
    assert all(word in caplog.text for word in ('"r7"', "KeyError", "in crash"))
    assert "clinic" not in caplog.text + response.text


def test_a_key_variable_with_no_key_stops_start_up():
    result = run("serve", "--port", 0, env={"NEARBAYES_API_KEYS": ""})
    assert result.returncode == 1
    assert result.stderr.startswith("Error: NEARBAYES_API_KEYS: it is set but holds no key")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEYS", " , "),
        ("CORS_ORIGINS", "app.example"),
        ("CORS_ORIGINS", "https://app.example/"),
        ("ROOT_PATH", "ml"),
        ("ROOT_PATH", "/predict"),
        ("DRAIN_SECONDS", "-1"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"NEARBAYES_{name}", value)
    with pytest.raises(NearbayesError, match=f"^NEARBAYES_{name}: "):
        create_app()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("NEARBAYES_API_KEY", "API_KEYS"),
        ("NEARBAYES_KEY", "API_KEYS"),
        ("NEARBAYES_APIKEYS", "API_KEYS"),
        ("NEARBAYS_API_KEYS", "API_KEYS"),
        ("NEAR_BAYES_API_KEYS", "API_KEYS"),
        ("nearbayes_api_key", "API_KEYS"),
        ("NEARBAYES_MODEL_DIR", "MODELS"),
        ("NEARBAYES_WORKER", "WORKERS"),
        ("NEARBAYES_SMS_TRESHOLD", "SMS_THRESHOLD"),
        ("nearbayes_sms_threshold", "SMS_THRESHOLD"),
        ("NEARBAYES_THRESHOLD", "CANCER_THRESHOLD or NEARBAYES_SMS_THRESHOLD"),
        ("NEARBAYES_CORRECTION", "CORRECTIONS"),
        ("NEARBAYES_DATADIR", "DATA_DIR"),
    ],
)
def test_a_variable_that_is_nearly_ours_is_refused_and_the_right_one_named(
    monkeypatch, written, meant
):
    monkeypatch.setenv(written, "secret")
    with pytest.raises(NearbayesError, match=f"^{written}: .* NEARBAYES_{meant},") as refused:
        create_app()
    assert "secret" not in str(refused.value)


def test_kubernetes_variables_and_unrelated_ones_are_left_alone(monkeypatch):
    for service in ("NEARBAYES", "NEARBAYES_API", "NEARBAYES_MODELS", "NEARBAYES_2"):
        monkeypatch.setenv(f"{service}_PORT", "tcp://10.0.0.11:80")
        for ending in "SERVICE_HOST SERVICE_PORT SERVICE_PORT_HTTP PORT_80_TCP_PORT".split():
            monkeypatch.setenv(f"{service}_{ending}", "80")
    for name in "URL VERSION IMAGE HOME DATA_DIR CORRECTIONS".split():
        monkeypatch.setenv(f"NEARBAYES_{name}", "")
    monkeypatch.setenv("API_KEY", "another program's")
    assert read_settings().port == 8000


def test_a_fault_in_one_item_spares_the_others_of_its_turn(monkeypatch):
    score, sizes = Predictor.score, []

    def faulty(model, batch, *options):
        sizes.append(len(batch))
        if any(message.text == "3" for message in batch):
            raise KeyError
        return score(model, batch, *options)

    async def ask(client):
        posts = (client.post("/predict/sms", json={"text": str(n)}) for n in range(10))
        return [each.status_code for each in await asyncio.gather(*posts)]

    monkeypatch.setattr(Predictor, "score", faulty)
    assert asyncio.run(ask(in_process())) == [200] * 3 + [500] + [200] * 6
    assert sizes == [10] + [1] * 10


def test_an_empty_threshold_variable_is_unset_for_the_service_and_the_commands():
    env = {"NEARBAYES_SMS_THRESHOLD": ""}
    with serving(env=env) as server:
        assert server.http.post("/predict/sms", json=TEXT).json()["threshold"] > 0
    assert run("predict", "sms", "--text", "Lunch?", env=env).returncode == 0
    for command in (["serve"], ["predict", "sms", "--text", "Lunch?"]):
        assert (
            "NEARBAYES_SMS_THRESHOLD: " in run(*command, env={"NEARBAYES_SMS_THRESHOLD": 2}).stderr
        )
