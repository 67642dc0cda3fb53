"""What the pages say of a post that has had more than one decision."""

from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.decisions import Context
from ccc_core.records.verdicts import Verdict
from tests.stream.console.records import action_on, decision, edited_and_allowed, withdrawal

BY_CY = {"metadata": {"author": "cy"}}


def ago(hours):
    return datetime.now(UTC) - timedelta(hours=hours)


def test_a_report_does_not_restart_the_clock(console):
    console.hear(decision("a", "review_post", decided_at=ago(5)))
    console.hear(later := decision("b", decided_at=ago(2), above={}))
    console.hear(withdrawal("a", 2, "superseded"), reported := decision("a", reports=1, revision=2))
    moderator = console.moderator("/?sort=oldest")
    assert moderator.page.rows == [reported.decision_id, later.decision_id]
    assert "5 h" in moderator.page.text and "Oldest item 5 h" in moderator.request("/stats").text
    moderator.press("r", "t")
    assert console.outbox()[0].waited_seconds == pytest.approx(5 * 3600, abs=600)


@pytest.mark.parametrize("was_judged", [False, True])
def test_a_text_that_is_only_open_somewhere_is_neither_listed_nor_found(console, was_judged):
    moderator = console.moderator()
    if was_judged:
        console.hear(decision("a", text="First.", revision=0, **BY_CY))
        moderator.press("r", "h")
    console.hear(decision("a", text="A threat.", **BY_CY))
    moderator.open().press("r")
    console.hear(*edited_and_allowed("a", "Mild.", **BY_CY))
    for path in ("/author?name=cy", "/?q=cy"):
        text = moderator.request(path).text
        assert "A threat." not in text
        assert ("First. Judged harmless Edited since" if was_judged else "Mild. Allowed cy") in text
    assert moderator.request("/?q=threat").posts == []


def test_an_appeal_on_a_cleaned_up_post_leaves_the_first_verdict_standing(console):
    console.hear(decision("a", **BY_CY))
    console.moderator().press("r", "t")
    console.hear(decision("a", text="Mild.", reason="appeal", appeals=1, revision=2, **BY_CY))
    other = console.moderator()
    assert "What queued it again: a new text, an appeal." in other.press("r").text
    other.press("h")
    assert "A toxic verdict also stands on 1 of" in other.request("/author?name=cy").text
    other.open("/post?id=a").press("harmless")
    text = other.request("/stats").text
    assert "Appeals and other second looks 2" in text and "has appealed" not in text


def test_an_ancestor_s_erasure_is_no_new_flag(console):
    console.hear(decision("a"))
    moderator = console.moderator()
    moderator.press("r", "t")
    console.hear(decision("a", "review_post", revision=2, context=Context(status="deleted")))
    text = moderator.request("/post?id=a").text
    assert "nothing new to review" in text and "Post review:" not in text
    console.hear(decision("a", revision=3, reports=1))
    assert "What queued it again: new reports." in moderator.open().press("r").text


def test_the_review_page_says_when_a_hold_hides_the_post(console):
    console.hear(post := decision("a"))
    moderator = console.moderator()
    moderator.press("r")
    for kind, outcome in (("hide", "failing"), ("hide", "delivered"), ("restore", "delivered")):
        hold = action_on(Verdict.on(post, "toxic"), kind, outcome, verdict=None, verdict_id=None)
        console.hear(hold, topic="ccc.actions")
        is_hidden = (kind, outcome) == ("hide", "delivered")
        assert ("A hold has hidden it" in moderator.request("/review").text) == is_hidden
