"""The page of `ccc serve`."""

import re

import pytest
from playwright.sync_api import expect

from ccc_core.records.decisions import REASONS_IN_WORDS
from ccc_core.rollout.lineup import Lineup
from tests.browser.checks import assert_accessible, in_chromium
from tests.stream.serve.servers import HeldScorer, serve_in_thread

pytestmark = pytest.mark.browser

OFFENCE = "You <b>toxic</b> 🤡 clown."
REPLY = f"😀😀 Hello. {OFFENCE} And so on. {OFFENCE} Bye."


class MarkingScorer(HeldScorer):
    def read(self, text, parent=None):
        spans = tuple(found.span() for found in re.finditer(re.escape(OFFENCE), text))
        return super().read(text, parent)._replace(spans=spans)


@in_chromium
def test_a_reading_is_explained_and_marked_and_goes_with_its_text(page):
    scorer, check = MarkingScorer(), page.get_by_role("button", name="Check")
    alone, thread = page.locator("#alone"), page.locator("#thread")
    with serve_in_thread(Lineup(scorer)) as api:
        page.goto(api.url)
        page.get_by_label("Reply").fill(REPLY)
        check.click()
        expect(alone.locator("mark")).to_have_text([OFFENCE, OFFENCE])
        expect(alone.locator("blockquote")).to_have_text(REPLY)
        expect(alone).to_contain_text("A moderator should look, and can judge the post by itself.")
        expect(alone.locator(".why")).to_have_text(f"{REASONS_IN_WORDS['toxic']}.")
        expect(alone).to_contain_text("Self-harm0.05The chance that its author may be at risk.")
        expect(page.locator("dd.meaning")).to_have_count(page.locator("meter").count())
        assert_accessible(page)

        page.fill("[name=parent]", "Another parent.")
        expect(alone).to_be_hidden()
        expect(thread).to_be_hidden()

        # The text changes while its reading is on the way.
        page.get_by_label("Reply").fill("Please hold, toxic one.")
        check.click()
        assert scorer.holding.wait(60)
        with page.expect_event("requestfailed"):
            page.get_by_label("Reply").fill("Thank you.")
        scorer.release.set()
        expect(alone).to_be_hidden()
        expect(page.get_by_role("alert")).to_be_hidden()
        check.click()
        expect(alone).to_contain_text("No moderator needs to look at it.")
        expect(page.locator("mark")).to_have_count(0)
