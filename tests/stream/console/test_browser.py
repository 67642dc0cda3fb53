import os

import pytest
from playwright.sync_api import expect

from tests.stream.console.browser import CHROMIUM, chromium, press
from tests.stream.console.running import published, start
from tests.support import eventually
from tests.support.events import CALM, comment, delete

expect.set_options(timeout=120_000)

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"


@pytest.fixture
def browser():
    if not CHROMIUM:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("there is no chromium on the PATH")
    with chromium() as browser:
        yield browser


def test_from_a_published_thread_to_a_verdict_by_keyboard(forum, browser):
    forum.worker(review_budget=1, toxicity_threshold=1)
    address = f"http://127.0.0.1:{start(forum).port}"
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(address)
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    metadata = {"url": "javascript:document.title='run'", "author": MARKUP}
    forum.publish([comment("root"), comment("reply", "root", text=MARKUP, metadata=metadata)])
    expect(page.locator(".row .text")).to_have_text([MARKUP])
    page.keyboard.press("j")
    forum.publish([comment("wide", "reply", text="w" * 3000, metadata={"author": "w" * 300})])
    expect(page.locator(".row")).to_have_count(2)
    expect(page.locator(".row:focus .text")).to_have_text(MARKUP)

    press(page, "Enter")
    expect(page.locator(".thread .text")).to_have_text([CALM, MARKUP])
    assert page.title() != "run" and page.locator("main a:not([href^='/']), main img").count() == 0
    press(page, "t", "u", "h")
    eventually(lambda: len(published(forum)) == 3)
    reply = forum.standing()["reply"]
    assert [(verdict.decision_id, verdict.verdict) for verdict in published(forum)] == [
        (reply.decision_id, answer) for answer in ("toxic", "retracted", "harmless")
    ]

    # The open page drops what is deleted, and fits a phone whatever it holds.
    forum.publish([delete("reply")])
    expect(page.locator(".thread .text")).to_have_text(["w" * 3000])
    press(page, "c")
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 18, 24)")
    expect(page.get_by_role("button", name="Toxic")).to_be_in_viewport(ratio=1)
    for path in ("/review", "/", "/stats"):
        page.goto(address + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
    assert complaints == []

    # The same server under another name is another origin, with our own form and token.
    page.goto(address + "/review")
    form = page.locator("form.answers").evaluate("form => form.outerHTML")
    elsewhere = address.replace("127.0.0.1", "localhost") + "/elsewhere"
    body = form.replace('action="', f'action="{address}')
    page.route(elsewhere, lambda route: route.fulfill(content_type="text/html", body=body))
    page.goto(elsewhere)
    page.get_by_role("button", name="Toxic").click()
    expect(page.get_by_text("came from another site")).to_be_visible()
    page.goto(address)
    expect(page.locator(".row")).to_have_count(1)
