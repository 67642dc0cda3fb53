import os

import pytest
from playwright.sync_api import expect

from ccc_core.rollout.lineup import Lineup
from tests.stream.console.browser import CHROMIUM, chromium
from tests.stream.serve.servers import KEYS, FullScorer, serve_in_thread


@pytest.mark.skipif(not CHROMIUM and os.environ.get("CI") != "true", reason="needs Chromium")
def test_the_page_asks_for_a_key_and_shows_both_readings():
    lineup = Lineup(FullScorer("<b>model</b>"))
    with serve_in_thread(lineup, api_keys=KEYS[0], format="reddit") as api, chromium() as browser:
        page = browser.new_page()
        page.goto(api.url)
        page.fill("[name=parent]", "Something hateful")
        page.fill("[name=reply]", "Yes, agreed")
        page.click("button")
        page.fill("[name=key]", KEYS[0])
        page.click("button")

        expect(page.locator("#alone")).to_contain_text("Abuse0.10", timeout=60_000)
        expect(page.locator("#alone")).to_contain_text("Self-harm0.05")
        expect(page.locator("#alone .route")).to_have_text("Allowed")
        expect(page.locator("#thread")).to_contain_text("Abuse in context0.90")
        expect(page.locator("#thread .why")).to_contain_text("agrees")
        expect(page.locator("#model")).to_have_text("Read by <b>model</b>.")
