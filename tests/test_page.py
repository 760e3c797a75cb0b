"""The page and /docs, in Chromium."""

import base64
import csv
import json
import os
import random
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from support import SPAM, run, sample, serving

PHONE = {"width": 390, "height": 664}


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
    settings = {"API_KEYS": "open-sesame", "ROOT_PATH": "/ml"}
    settings |= {"MAX_BATCH_ITEMS": 3, "MAX_BODY_BYTES": 2000}
    with serving(env={f"NEARBAYES_{name}": value for name, value in settings.items()}) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check_message(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    press(page, "Check message")


def check_messages(page, texts):
    page.get_by_label("Messages, one a line").fill("\n".join(texts))
    press(page, "Check messages")


def check_sample(page, *scores):
    for name, score in sample(*scores).items():
        page.locator(f"#{name}").fill(str(score))
    press(page, "Check sample")


def expect_problem(page, field, message):
    """The field has the focus, and both it and its message are in view."""
    expect(page.get_by_role("alert").first).to_have_text(message)
    expect(field).to_have_accessible_description(message)
    expect(field).to_be_focused()
    expect(field).to_be_in_viewport()
    expect(page.get_by_role("alert").first).to_be_in_viewport(ratio=1)


def column(page, number):
    return page.locator(f".results td:nth-child({number})")


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path()


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def drop(page, content):
    files = page.evaluate_handle(
        """base64 => {
            const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
            const transfer = new DataTransfer();
            transfer.items.add(new File([bytes], "messages.txt"));
            return transfer;
        }""",
        base64.b64encode(content).decode(),
    )
    page.dispatch_event("#lines", "drop", {"dataTransfer": files})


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


def test_scores_by_keyboard_send_only_what_was_typed(page, server):
    scores = sample(4, 3, 3, 2, 3, None, 3, 3, 1)
    answer = server.http.post("/predict/cancer?explain=true", json=scores).json()
    page.goto(server.url)
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("not a diagnostic device")).to_be_visible()
    page.keyboard.press("Tab")  # past the link to /docs
    for score in scores.values():
        page.keyboard.press("Tab")
        page.keyboard.type(str(score or ""))
    page.keyboard.press("Enter")

    expect(verdict(page).get_by_role("heading")).to_have_text("Malignant")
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
            "Spanish scam": "Spam",
        },
        "cancer": {"Malignant": "Malignant", "Benign": "Benign", "Incomplete": "Malignant"},
    }
    for model, labels in examples.items():
        page.goto(f"{server.url}/#{model}")
        for example, label in labels.items():
            press(page, example)
            expect(verdict(page).get_by_role("heading")).to_have_text(label)
            assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.goto(f"{server.url}/#many")
    press(page, "Example")
    page.get_by_label("Line 1 is wrong").check()
    expect(verdict(page)).to_have_text("5 messages: 3 spam, 2 not spam")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_empty_form_gets_a_prompt_and_sends_nothing(page, guarded_server):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    for tab, field, prompt in (
        ("sms", "#text", "Enter a message, or try an example."),
        ("many", "#lines", "Enter some messages, or try the example."),
        ("cancer", "#clump_thickness", "Enter the scores, or try an example."),
    ):
        page.goto(f"{guarded_server.url}/ml/#{tab}")
        page.locator(field).fill(" ")
        page.get_by_label("API key").fill("open-sesame")
        page.keyboard.press("Enter")
        expect_problem(page, page.locator(field), prompt)
        expect(verdict(page)).to_be_empty()
    check_sample(page, 1, 1, 1, 1, 1, "", 1, "", 1)
    expect_problem(page, page.locator("#normal_nucleoli"), "Enter a whole number from 1 to 10.")
    assert posts == []


def test_the_label_and_the_command_follow_the_threshold(page, server):
    page.goto(f"{server.url}/#cancer")
    press(page, "Incomplete")
    heading = verdict(page).get_by_role("heading")
    slider = page.get_by_role("slider", name="Threshold")
    expect(heading).to_have_text("Malignant")
    own = run_curl(page)
    for key in "End", "ArrowLeft":
        slider.press(key)
    expect(verdict(page)).to_contain_text("is below the threshold of 99%")
    expect(heading).to_have_text("Benign")
    assert run_curl(page) == own | {"label": "benign", "threshold": 0.99}
    slider.click()  # in its middle
    expect(verdict(page)).to_contain_text("reaches the threshold of 50%")
    press(page, "Reset")
    expect(verdict(page)).to_contain_text(f"threshold of {own['threshold']:.1%}")
    assert run_curl(page) == own


def test_on_a_phone_errors_and_answers_are_in_view(page, guarded_server):
    page.set_viewport_size(PHONE)
    page.goto(f"{guarded_server.url}/ml/#cancer")
    key = page.get_by_label("API key")
    key.fill("wrong")
    check_sample(page, 11, 10, 10, 8, 7, 10, 9, 7, 1)
    expect_problem(page, key, "That API key wasn't accepted.")
    key.fill("open-sesame")
    press(page, "Check sample")
    expect_problem(page, page.locator("#clump_thickness"), "Enter a whole number from 1 to 10.")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    expect(verdict(page).get_by_role("heading", name="Malignant")).to_be_in_viewport(ratio=1)
    expect(verdict(page).get_by_text("not a diagnostic device")).to_be_in_viewport(ratio=1)
    page.get_by_text("Show these samples").click()
    assert page.locator("details").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_an_error_is_in_the_readers_words_and_replaces_the_answer(page, server):
    page.goto(f"{server.url}/#cancer")
    press(page, "Benign")
    expect(page.locator(".tally").first).to_be_visible()
    check_sample(page, 1, 1, 1, 1, 1, "x", 1, 1, 1)
    field = page.get_by_label("Bare nuclei")
    expect_problem(page, field, "Enter a whole number from 1 to 10, or leave it empty.")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(verdict(page)).to_be_empty()
    expect(page.locator(".tally").first).to_be_hidden()
    page.get_by_role("link", name="One message").click()
    check_message(page, "a" * 10_001)
    expect_problem(page, page.locator("#text"), "A message can have at most 10,000 characters.")
    page.context.set_offline(True)
    press(page, "Chat")
    expect(page.get_by_role("alert")).to_contain_text("The service didn't answer")


def test_sliders_choose_any_score_and_close_figures_are_told_apart(page, server):
    page.goto(f"{server.url}/#cancer")
    check_sample(page, 3, 2, 4, 1, 1, 4, 1, 3, 1)
    expect(verdict(page)).to_contain_text(re.compile(r"14\.\d\d+%, which is below"))
    press(page, "Incomplete")
    expect(verdict(page)).to_contain_text("wasn't scored")
    page.locator(".score:has(#bare_nuclei) [type=range]").click(position={"x": 6, "y": 16})
    expect(page.get_by_label("Bare nuclei")).to_have_value("1")
    expect(verdict(page)).not_to_contain_text("wasn't scored")


def test_a_late_answer_never_replaces_a_newer_one(page, server):
    held = []
    page.goto(f"{server.url}/#cancer")
    page.route("**/predict/**", lambda route: held.append(route), times=1)
    press(page, "Benign")
    expect(page.get_by_text("Checking…")).to_be_visible()
    press(page, "Malignant")
    expect(verdict(page).get_by_role("heading")).to_have_text("Malignant")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    assert run_curl(page)["label"] == "malignant"
    expect(verdict(page).get_by_role("heading")).to_have_text("Malignant")
    page.get_by_label("Mitoses").fill("2")
    expect(page.get_by_text("Out of date")).to_be_visible()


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
    expect_problem(page, key, "Enter an API key first.")
    key.fill("ключ")
    key.press("Enter")
    expect_problem(page, key, "An API key has only ASCII characters.")
    page.get_by_role("link", name="Breast cytology").click()
    key.fill("open-sesame")
    press(page, "Benign")
    expect(verdict(page)).to_contain_text("Benign")
    page.get_by_role("link", name="One message").click()
    expect(page.locator(".error")).to_have_count(0)
    key.press("Enter")
    expect(verdict(page)).to_contain_text("Spam")
    assert "open-sesame" not in page.content() + page.url
    assert run_curl(page, API_KEY="open-sesame")["label"] == "spam"
    assert all(path.startswith("/ml") for path in paths)


def test_many_messages_are_sorted_marked_and_saved(page, server):
    markup, formula = '<img src=x> "Lunch", at noon?', "=1+1 see you"
    page.goto(f"{server.url}/#many")
    check_messages(page, [markup, "", SPAM, "a" * 10_001, formula, SPAM])
    expect(verdict(page)).to_have_text("5 messages: 2 spam, 2 not spam, 1 not checked")
    expect(column(page, 1)).to_have_text(["1", "3", "4", "5", "6"])
    expect(column(page, 2).first).to_have_text(markup)
    expect(column(page, 3).nth(2)).to_have_text("A message can have at most 10,000 characters.")

    for line in 1, 3, 5:
        page.get_by_label(f"Line {line} is wrong").press("Space")
    page.get_by_label("Right label for line 5").select_option("scam")
    for _ in range(2):
        page.get_by_role("button", name="Spam probability").press("Enter")
    expect(column(page, 2).first).to_have_text(SPAM)
    expect(page.get_by_label("Line 6 is wrong")).to_be_checked()  # a copy of line 3
    page.get_by_label("Line 1 is wrong").uncheck()
    assert rows_of(download(page, "Save 2 corrections")) == [
        {"label": "ham", "text": SPAM, "host": ""},
        {"label": "scam", "text": f"'{formula}", "host": ""},
    ]
    *scored, refused = rows_of(download(page, "Download table"))
    chances = [float(row["probability"]) for row in scored]
    assert chances == sorted(chances, reverse=True)
    assert (refused["prediction"], bool(refused["error"])) == ("", True)


def test_an_answer_that_a_correction_decided_says_so(page, server):
    def corrected(route):
        content = route.fetch().json()
        for answer in content.get("predictions", [content]):
            answer["correction"] = "host"
        route.fulfill(json=content)

    page.route("**/predict/**", corrected)
    page.goto(server.url)
    check_message(page, SPAM)
    expect(verdict(page)).to_contain_text("A correction decided this")
    expect(page.get_by_role("slider")).to_have_count(0)
    page.get_by_role("link", name="Many messages").click()
    check_messages(page, [SPAM])
    expect(column(page, 3)).to_contain_text("Corrected by its link")


def test_a_long_list_downloads_as_the_command_line_writes_it(page, server, tmp_path):
    generator = random.Random(0)
    pieces = [*"=+-@'\",; \t.1é🎉", "<b>", "free prize ", "lunch", "你好"]
    texts = ["".join(generator.choices(pieces, k=generator.randint(1, 5))) for _ in range(1200)]
    texts = [text for text in texts if text.strip()]
    listed, table, scored = (tmp_path / name for name in ("in.txt", "in.jsonl", "out.csv"))
    listed.write_bytes("\r\n".join(texts).encode("utf-8-sig"))
    table.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    run("predict", "sms", table, "--output", scored, check=True)

    page.goto(f"{server.url}/#many")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a text file")
    chooser.value.set_files(listed)
    expect(column(page, 1)).to_have_count(200)
    page.get_by_text("Show more").click()
    expect(page.locator(".results tr:nth-child(201) input")).to_be_focused()
    expect(column(page, 1)).to_have_count(400)
    for ours, theirs in zip(
        rows_of(download(page, "Download table")), rows_of(scored), strict=True
    ):
        assert float(ours["probability"]) == pytest.approx(float(theirs.pop("probability")))
        assert ours.items() >= theirs.items()


def test_a_dropped_file_is_sent_within_the_services_limits_or_refused(page, guarded_server):
    texts = [*(f"Lunch at {hour}?" for hour in range(7)), "long " * 500, SPAM]
    page.goto(f"{guarded_server.url}/ml/#many")
    page.get_by_label("API key").fill("open-sesame")
    drop(page, "\n".join(texts).encode())
    expect(verdict(page)).to_have_text("9 messages: 1 spam, 7 not spam, 1 not checked")
    expect(column(page, 2)).to_have_text(texts)
    for content, message in (
        ("Café?".encode("cp1252"), "UTF-8"),
        (b"a\n" * 20_001, "20,000 messages at most"),
        ("Lunch?".encode("utf-16-le"), "UTF-8"),
    ):
        drop(page, content)
        expect(page.get_by_role("alert")).to_contain_text(message)


def test_the_api_reference_works_with_nothing_from_another_host(page, guarded_server):
    page.goto(f"{guarded_server.url}/ml")
    page.get_by_role("link", name="API reference").click()
    page.locator('[data-path="/v2/health/live"]').click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"live": true')
