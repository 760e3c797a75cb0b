"""The page and /docs, in Chromium."""

import base64
import codecs
import csv
import json
import os
import random
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from nearbayes.files.corrections import read_corrections
from operating import wait_for
from support import SPAM, run, sample, serving

PHONE = {"width": 390, "height": 664}
PERSIAN = "Snapp: کد تخفیف شما OFF30 است"
PROMOTION = "Weekend sale! 40% off all shoes until Sunday. Reply STOP to opt out"
CHROMIUM_OPTIONS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
is_on_another_host = re.compile(r"https?://(?!127\.0\.0\.1:)").match


@pytest.fixture(scope="module")
def context():
    """The tests can share one, which is quicker, because the page stores nothing."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def page(context):
    """Fails its test on a script error, a breach of the policy or a request to another host."""
    faults = []
    with context.new_page() as page:
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: is_on_another_host(sent.url) and faults.append(sent.url))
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


def texts_in_table(page):
    return page.locator(".results .text")


def to_be_saved(page):
    return page.get_by_role("form", name="Corrections to save").get_by_role("listitem")


def open_file(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path()


def rows_of(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def drop(page, content, name="messages.txt", on="#lines"):
    files = page.evaluate_handle(
        """([base64, name]) => {
            const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
            const transfer = new DataTransfer();
            transfer.items.add(new File([bytes], name));
            return transfer;
        }""",
        [base64.b64encode(content).decode(), name],
    )
    page.dispatch_event(on, "drop", {"dataTransfer": files})


def verdict(page):
    return page.get_by_role("status")


def overflows(locator):
    return locator.evaluate_all("all => all.some((each) => each.scrollWidth > each.clientWidth)")


def asks_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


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
    assert not overflows(page.locator("details"))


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
    page.get_by_label("Sender").fill("a" * 255)
    check_message(page, SPAM)
    expect_problem(page, page.locator("#sender"), "A sender can have at most 254 characters.")
    page.route("**/predict/**", lambda route: route.fulfill(status=502, body="<h1>"), times=1)
    press(page, "Chat")
    expect(page.get_by_role("alert")).to_contain_text("A proxy couldn't reach the service")
    page.route("**/predict/**", lambda route: route.abort())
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
    expect(texts_in_table(page).first).to_have_text(markup)
    expect(column(page, 3).nth(2)).to_have_text("A message can have at most 10,000 characters.")

    for line in 1, 3, 5:
        page.get_by_label(f"Line {line} is wrong").press("Space")
    page.get_by_label("Right label for line 5").select_option("scam")
    for _ in range(2):
        page.get_by_role("button", name="Spam probability").press("Enter")
    expect(texts_in_table(page).first).to_have_text(SPAM)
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


def test_marks_are_shown_and_removed_and_leaving_with_unsaved_ones_asks(page, server):
    page.goto(f"{server.url}/#many")
    press(page, "Example")
    page.get_by_label("Line 1 is wrong").check()
    check_messages(page, [SPAM])
    expect(verdict(page)).to_have_text("1 message: 1 spam, 0 not spam")
    page.get_by_label("Line 1 is wrong").check()
    expect(to_be_saved(page)).to_contain_text([SPAM, "Your parcel is held"])
    page.get_by_role("button", name="Remove Your parcel").click()
    assert rows_of(download(page, "Save 1 correction")) == [
        {"label": "ham", "text": SPAM, "host": ""}
    ]
    assert not asks_before_leaving(page)
    press(page, f"Remove {SPAM}")
    expect(page.get_by_label("Line 1 is wrong")).not_to_be_checked()
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_saved_corrections_are_served_opened_again_and_added_to(page, tmp_path):
    lunch, table = "=1+1 Lunch at noon,\nthen?", tmp_path / "corrections.csv"
    table.write_text("label,text\n")

    def save_and_serve(button):
        before = server.http.get("/models/sms").json()["corrections_version"]
        shutil.move(download(page, button), tmp_path / "new.csv").replace(table)
        wait_for(lambda: server.http.get("/models/sms").json()["corrections_version"] != before)

    with serving("--only", "sms", "--corrections", table) as server:
        page.goto(f"{server.url}/#cancer")
        expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
            ["One message", "Many messages"]
        )
        expect(page.get_by_label("Mitoses")).to_be_hidden()
        page.get_by_role("link", name="Many messages").click()
        check_messages(page, [SPAM])
        page.get_by_label("Line 1 is wrong").check()
        save_and_serve("Save 1 correction")
        press(page, "Check messages")
        expect(column(page, 3)).to_contain_text("Corrected by its text")
        expect(page.get_by_label("Line 1 is wrong")).not_to_be_checked()
        expect(to_be_saved(page)).to_have_count(1)

        page.reload()
        drop(page, f'text\n"{lunch}"'.encode(), "inbox.csv")
        page.get_by_label("Line 2 is wrong").check()
        warning = page.get_by_text("This service already has corrections")
        expect(warning).to_be_visible()
        open_file(page, "Open your corrections", table)
        expect(warning).to_be_hidden()
        save_and_serve("Save 2 corrections")
        for text, label in (SPAM, "ham"), (lunch, "spam"):
            answer = server.http.post("/predict/sms", json={"text": text}).json()
            assert (answer["label"], answer["correction"]) == (label, "text")

        page.get_by_role("link", name="One message").click()
        check_message(page, SPAM)
        expect(verdict(page)).to_contain_text("A correction decided this")
        expect(page.get_by_role("slider")).to_have_count(0)


def test_every_row_and_column_of_an_opened_file_is_saved_again(page, server, tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text(
        "Note;Label;Message;host;link;phone;sender\r\n"
        f'"Ann said ""no"";\ntwice";1;{SPAM};;;;Bank\r\n'
        "<img src=x>;service;;relay-app.example;;;\r\n"
        "=1+1;Smishing;;;bit.ly/3RmK2ls;;\r\n"
        ";scam;;;;+44 20 7946 0957;\r\n"
        "é;service;;;;;'@Relay\r\n",
        encoding="utf-8",
    )
    page.goto(f"{server.url}/#many")
    open_file(page, "Open your corrections", table)
    expect(to_be_saved(page)).to_contain_text(["@Relay", "+44 20", "bit.ly", "relay-app", SPAM])
    assert not asks_before_leaving(page)
    drop(page, b"name,age\nAnn,3", "other.csv", on=".corrections")
    expect(page.get_by_role("alert")).to_contain_text("with the column label")
    saved = download(page, "Save 5 corrections")
    assert read_corrections(saved.rename(tmp_path / "saved.csv")) == read_corrections(table)

    check_messages(page, [SPAM])
    page.get_by_label("Line 1 is wrong").check()
    expected = rows_of(table, ";")
    expected[0]["Label"] = "ham"
    expected[2]["Note"] = "'=1+1"
    expected[3]["phone"] = "'+44 20 7946 0957"
    assert rows_of(download(page, "Save 5 corrections"), ";") == expected

    drop(page, b"label,sender\nservice,Relay", "senders.csv", on=".corrections")
    assert rows_of(download(page, "Save 2 corrections")) == [
        {"label": "service", "sender": "Relay", "text": ""},
        {"label": "ham", "sender": "", "text": SPAM},
    ]


def test_a_saved_text_whose_lines_look_like_rows_can_be_served(page, server, tmp_path):
    text = "恭喜,您中奖了\n请点击链接,领取奖金,回T退订"
    page.goto(f"{server.url}/#many")
    drop(page, f'text\tid\r\n"{text}"\t1\r\n'.encode(), "inbox.txt")
    page.get_by_label("Line 2 is wrong").check()
    saved = download(page, "Save 1 correction").rename(tmp_path / "saved.csv")
    assert [row.value for row in read_corrections(saved).rows] == [text]


def test_a_csv_file_is_read_as_a_table_with_reasons_and_a_threshold(page, server):
    message = {"text": f'{SPAM}\n"Today",\nonly', "sender": "+447700900123"}
    answer = server.http.post("/predict/sms?explain=true", json=message).json()
    quoted = message["text"].replace('"', '""')
    content = f'id,Body,Sender\r\n1,"{quoted}",{message["sender"]}\r\n2,Lunch at noon?,\r\n'
    page.goto(f"{server.url}/#many")
    drop(page, content.encode("utf-8-sig"), "inbox.csv")
    expect(verdict(page)).to_have_text("2 messages: 1 spam, 1 not spam")
    page.get_by_label("Reasons for line 2").click()
    pieces = sorted(answer["explanation"]["pieces"], key=lambda piece: piece["start"])
    expect(page.locator(".results mark")).to_have_text([piece["text"] for piece in pieces])
    saved = download(page, "Download table")
    assert saved.read_bytes().startswith(codecs.BOM_UTF8)
    first, _ = rows_of(saved)
    assert first.items() >= message.items()
    assert float(first["probability"]) == pytest.approx(answer["probabilities"]["spam"])

    slider = page.get_by_role("slider", name="Threshold")
    shown = float(slider.get_attribute("aria-valuetext").removesuffix("%"))
    assert shown / 100 == pytest.approx(answer["threshold"], abs=0.00051)
    slider.press("Home")
    expect(verdict(page)).to_have_text("2 messages: 2 spam, 0 not spam")


def test_texts_in_any_script_read_their_own_way_and_whole_on_a_phone(page, server):
    english = "Dinner at مطعم tonight? " + "We can walk there from the station. " * 3
    page.set_viewport_size(PHONE)
    page.goto(server.url)
    for text, direction in (
        (PERSIAN, "rtl"),
        ("恭喜您获得一等奖，请立即点击链接领取您的奖金", "ltr"),
        ("คุณได้รับสิทธิ์กู้เงินด่วน คลิกเลย", "ltr"),
        ("Pay at parcel-redelivery-fee-payment.example/track/0123456789abcdef", "ltr"),
    ):
        check_message(page, text)
        expect(page.locator(".message")).to_have_text(text)
        for shown in "#text", ".message":
            expect(page.locator(shown)).to_have_css("direction", direction)
        assert page.locator(".pieces bdi").count() > 1
        assert not overflows(page.locator(".pieces :is(li, bdi)"))

    page.get_by_role("link", name="Many messages").click()
    check_messages(page, [SPAM, PERSIAN, "سلام دوست من " * 20, english])
    for place, direction in enumerate(["ltr", "rtl", "rtl", "ltr"]):
        expect(texts_in_table(page).nth(place)).to_have_css("direction", direction)
    assert not overflows(page.locator("#lines, .results .text"))
    page.get_by_label("Line 1 is wrong").check()
    choice = page.get_by_label("Right label for line 1")
    width_given = choice.bounding_box()["width"]
    choice.evaluate("box => box.style.width = box.style.maxWidth = 'max-content'")
    assert width_given >= choice.bounding_box()["width"]


def test_the_sender_counts_and_scams_only_lets_a_promotion_pass(page, server):
    message = {"text": PROMOTION, "sender": "80800"}
    answer = server.http.post("/predict/sms?explain=true", json=message).json()
    page.goto(server.url)
    page.get_by_label("Sender").fill(message["sender"])
    check_message(page, PROMOTION)
    expect(verdict(page).get_by_role("heading")).to_have_text("Spam")
    share = page.get_by_role("listitem").filter(has_text="From a short code")
    shown = float(share.locator(".weight").inner_text().replace("−", "-"))
    assert shown == pytest.approx(answer["explanation"]["sender"]["weight"], abs=0.0051)

    page.get_by_role("checkbox", name="Scams only").check()
    expect(verdict(page).get_by_role("heading")).to_have_text("Not a scam")
    expect(verdict(page)).to_contain_text("The probability that it is a scam")
    answer = server.http.post("/predict/sms?explain=true&flag=scam", json=message).json()
    assert run_curl(page) == answer

    page.get_by_role("link", name="Many messages").click()
    expect(page.locator("#lines")).to_be_visible()
    page.get_by_role("checkbox", name="Scams only").check()
    check_messages(page, [PROMOTION])
    expect(verdict(page)).to_have_text("1 message: 0 scams, 1 other")
    page.get_by_label("Line 1 is wrong").check()
    expect(page.get_by_label("Right label for line 1")).to_have_value("scam")
    page.get_by_role("checkbox", name="Scams only").uncheck()
    expect(verdict(page)).to_have_text("1 message: 1 spam, 0 not spam")


def test_a_service_of_one_model_offers_only_its_form_even_before_a_key(page):
    with serving("--only", "cancer", env={"NEARBAYES_API_KEYS": "open-sesame"}) as server:
        page.goto(server.url)
        expect(page.get_by_label("Mitoses")).to_be_visible()
        expect(page.get_by_label("Message", exact=True)).to_be_hidden()
        expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Breast cytology"])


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
    open_file(page, "Open messages", listed)
    expect(column(page, 1)).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".results tr:nth-child(201) summary")).to_be_focused()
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
    expect(texts_in_table(page)).to_have_text(texts)
    for name, content, advice in (
        ("a.txt", "Café?".encode("cp1252"), "UTF-8"),
        ("a.txt", b"a\n" * 20_001, "20,000 messages at most"),
        ("a.txt", "Lunch?".encode("utf-16-le"), "UTF-8"),
        ("a.csv", b"ham,Lunch?", "with one named text"),
        ("a.csv", b'id,text\n1,"Soon\n2,Lunch\n3,TV is 42"\n', "Row 2 has quotes around"),
        ("a.csv", b"+447700900123,SMS,Hi\n+447700900124,SMS,Bye", "must name the columns"),
        ("a.csv", b"id,date,text\n1,hello there\n2,x,ok", "Row 2 has fewer cells"),
        ("a.txt", b"id\tnote\r\n1\tLunch?", "must name the columns"),
        ("a.csv", b"text,body\na,b", "Several columns could be the text"),
        ("a.csv", b'text\nHi\n"Lunch?\nYes', "Row 3 has a stray quote"),
        ("a.csv", b"id,text\n1,Lunch, then?", "Row 2 has more cells than the header"),
        ("a.csv", b"text\n", "no messages"),
        ("a.jsonl", b'{"text": "Lunch?"}', "nearbayes predict"),
    ):
        drop(page, content, name)
        expect(page.get_by_role("alert")).to_contain_text(advice)


def test_the_api_reference_works_with_nothing_from_another_host(page, guarded_server):
    page.goto(f"{guarded_server.url}/ml")
    page.get_by_role("link", name="API reference").click()
    page.locator('[data-path="/v2/health/live"]').click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"live": true')
