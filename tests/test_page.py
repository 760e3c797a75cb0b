"""The page and /docs, in Chromium."""

import json
import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from support import BENIGN, SPAM, serving


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a breach of the policy or a request to another host."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1:)"),
            lambda route: faults.append(route.request.url) or route.abort(),
        )
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def guarded_server():
    with serving(
        env={"NEARBAYES_API_KEYS": "open-sesame", "NEARBAYES_ROOT_PATH": "/ml"}
    ) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check_message(page, text):
    page.get_by_label("Message").fill(text)
    press(page, "Check message")


def verdict(page):
    return page.get_by_role("status")


def run_curl(page, **variables):
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = page.evaluate("navigator.clipboard.readText()")
    return json.loads(subprocess.check_output(["bash", "-c", command], env=os.environ | variables))


def test_a_message_is_judged_and_its_telling_pieces_marked(page, server):
    text = f"🎉🎉 {SPAM} 👋 see you at lunch"  # each emoji is two UTF-16 units
    answer = server.http.post("/predict/sms?explain=true", json={"text": text}).json()
    page.goto(server.url)
    check_message(page, text)
    expect(verdict(page).get_by_role("heading")).to_have_text("Spam")
    expect(verdict(page)).to_contain_text(answer["category"])
    pieces = sorted(answer["explanation"]["pieces"], key=lambda piece: piece["start"])
    for tone, sign in ("positive", 1), ("negative", -1):
        expected = [piece["text"] for piece in pieces if piece["weight"] * sign > 0]
        assert page.locator(f"mark.{tone}").all_text_contents() == expected
    assert pieces
    expect(page.get_by_label("API key")).to_be_hidden()


def test_scores_by_keyboard_give_a_verdict_a_warning_and_the_vote(page, server):
    sample = BENIGN | {"cell_size_uniformity": 4, "marginal_adhesion": 4, "bare_nuclei": None}
    answer = server.http.post("/predict/cancer?explain=true", json=sample).json()
    page.goto(server.url)
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("not a diagnostic device")).to_be_visible()
    page.keyboard.press("Tab")  # past the link to /docs
    for score in sample.values():
        page.keyboard.press("Tab")
        page.keyboard.press(str(score or "Delete"))
    page.keyboard.press("Enter")

    expect(verdict(page).get_by_role("heading")).to_have_text(answer["label"].title())
    expect(verdict(page)).to_contain_text("Bare nuclei wasn't scored")
    shown = [float(n) / 100 for n in re.findall(r"([\d.]+)%", verdict(page).inner_text())[:2]]
    exact = [answer["probabilities"]["malignant"], answer["threshold"]]
    assert shown == pytest.approx(exact, abs=0.00051)
    dots = [page.locator(f".tally.{tone} i").count() for tone in ("negative", "positive")]
    assert dots == list(answer["explanation"]["votes"].values())
    assert run_curl(page) == answer


def test_every_example_gives_what_it_says_and_fits_a_phone(page, server):
    page.set_viewport_size({"width": 320, "height": 640})
    examples = {
        "sms": {
            "Parcel scam": "Spam",
            "Chat": "Not spam",
            "Promotion": "Spam",
            "Sign-in code": "Not spam",
        },
        "cancer": {"Malignant": "Malignant", "Benign": "Benign", "Incomplete": "Malignant"},
    }
    for model, labels in examples.items():
        page.goto(f"{server.url}/#{model}")
        for example, label in labels.items():
            press(page, example)
            expect(verdict(page).get_by_role("heading")).to_have_text(label)
            assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_error_names_its_field_and_replaces_the_answer(page, server):
    page.goto(f"{server.url}/#cancer")
    page.locator("[type=range]").first.fill("9")
    expect(page.get_by_label("Clump thickness")).to_have_value("9")
    expect(page.locator(".tally")).to_have_count(2)
    page.get_by_label("Mitoses").fill("11")
    press(page, "Check sample")
    expect(verdict(page)).to_have_text("Mitoses: A score is a whole number from 1 to 10")
    expect(page.get_by_label("Mitoses")).to_be_focused()
    expect(page.get_by_label("Mitoses")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".tally")).to_have_count(0)
    page.context.set_offline(True)
    press(page, "Benign")
    expect(verdict(page)).to_contain_text("The service didn't answer")


def test_a_late_answer_never_replaces_a_newer_one(page, server):
    held = []
    page.goto(f"{server.url}/#cancer")
    page.route("**/predict/**", lambda route: held.append(route), times=1)
    press(page, "Benign")
    press(page, "Malignant")
    expect(verdict(page).get_by_role("heading")).to_have_text("Malignant")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    assert run_curl(page)["label"] == "malignant"
    expect(verdict(page).get_by_role("heading")).to_have_text("Malignant")


def test_pasted_markup_stays_text_on_the_page_and_in_the_shell(page, server):
    text = "<script>document.title='won'</script> <img src=x> FREE prize!! it's $(echo a)\n`b` \\"
    response = page.goto(server.url)
    assert response.headers["content-security-policy"].startswith("default-src 'none'")
    check_message(page, text)
    assert page.locator(".message").text_content() == text
    assert (page.locator("main :is(script, img)").count(), page.title()) == (0, "nearbayes")
    assert (
        run_curl(page) == server.http.post("/predict/sms?explain=true", json={"text": text}).json()
    )


def test_a_key_behind_a_prefix(page, guarded_server):
    paths = []
    page.on("request", lambda request: paths.append(request.url.removeprefix(guarded_server.url)))
    page.goto(f"{guarded_server.url}/ml")
    key = page.get_by_label("API key")
    expect(key).to_be_visible()
    check_message(page, SPAM)
    expect(verdict(page)).to_have_text("Enter an API key first.")
    expect(key).to_be_focused()
    for typed, outcome in ("wrong", "wasn't accepted"), ("ключ", "ASCII"), ("open-sesame", "Spam"):
        key.fill(typed)
        key.press("Enter")
        expect(verdict(page)).to_contain_text(outcome)
    assert "open-sesame" not in page.content() + page.url
    assert run_curl(page, API_KEY="open-sesame")["label"] == "spam"
    assert all(path.startswith("/ml") for path in paths)


def test_the_api_reference_works_with_nothing_from_another_host(page, guarded_server):
    page.goto(f"{guarded_server.url}/ml")
    page.get_by_role("link", name="API reference").click()
    page.locator('[data-path="/v2/health/live"]').click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"live": true')
