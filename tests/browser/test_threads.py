"""The conversation, the rule that was broken, and an appeal."""

import pytest
from playwright.sync_api import expect

from ccc_core.records.decisions import Ancestor, Context
from ccc_stream.console.accounts import Accounts
from tests.browser.checks import assert_accessible, in_chromium
from tests.stream.console.browser import leave, press
from tests.stream.console.records import allowed, decision, heated, routed
from tests.support.events import comment, minute

pytestmark = pytest.mark.browser

PASSWORD = "a password for tests"
# Each post's id, its parent's, its author, its heat, and its text. Model-written.
QUARREL = [
    ("1", None, "maple", 0.08, "Should the council close Mill Lane to cars?"),
    ("2", "1", "wren", 0.12, "Yes. My children cycle to school there."),
    ("3", "1", "otto", 0.05, "Is there a map of the plan?"),
    ("4", "2", "brick", 0.38, "Some of us have jobs to get to."),
    ("5", "4", "wren", 0.55, "Then leave earlier."),
    ("6", "5", "brick", 0.86, "Nobody asked you, you smug little parasite."),
    ("7", "5", "gravel", 0.78, "Typical of her. Always lecturing."),
    ("8", "5", "tarmac", 0.81, "Do us all a favour and move away."),
    ("9", "7", "otto", 0.4, "Can we get back to the plan?"),
]


def quarrel():
    posts = {id: (parent, author, text) for id, parent, author, _, text in QUARREL}

    def line(id):
        return (
            [Ancestor(id=id, author=posts[id][1], text=posts[id][2]), *line(posts[id][0])]
            if id
            else []
        )

    for id, parent, author, heat, text in QUARREL:
        context = Context(status="found" if parent else "root", ancestors=line(parent))
        known = {
            "parent_id": parent,
            "context": context,
            "text": text,
            "written_at": minute(int(id)),
        }
        known |= {"metadata": {"author": author}, "scores": heated(heat, heat)}
        is_flag = id in "678"
        yield (
            decision(id, reason="pile_on", pile_on="p", **known)
            if is_flag
            else allowed(id, **known)
        )


def sign_in(page, name):
    page.context.clear_cookies()
    page.goto("/sign-in")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")


def test_a_pile_on_is_shown_in_its_conversation_and_judged_flag_by_flag(console, page):
    console.hear(*quarrel())
    page.goto("/")
    press(page, "r")
    twigs = page.locator(".twig")
    heats = [8, 12, 38, 55, 86, 78, 40, 81, 5]
    expect(twigs.locator(".heat")).to_have_text([f"Heat {each}%" for each in heats])
    expect(twigs.filter(has_text="Pile-on").locator(".author")).to_have_text(
        ["brick", "gravel", "tarmac"]
    )
    expect(twigs.filter(has_text="Its text is not kept").locator(".author")).to_have_text(
        ["otto"] * 2
    )
    lefts = [each.bounding_box()["x"] for each in twigs.all()]
    assert lefts[0] < lefts[1] == lefts[8] < lefts[4] == lefts[5] < lefts[6]
    expect(page.get_by_text("3 of 3 flags left")).to_be_visible()
    assert_accessible(page)

    page.keyboard.press("l")
    page.keyboard.press("Enter")
    press(page, "1")
    expect(twigs.filter(has_text="Judged toxic")).to_contain_text("smug little parasite")
    expect(page.get_by_label("lock the thread")).not_to_be_checked()
    press(page, "h")
    leave(page, page.get_by_role("button", name="Stay on topic").click)
    given = [
        (v.comment_id, v.broken_rule and v.broken_rule.name, v.lock_thread)
        for v in console.outbox()
    ]
    assert given == [("6", "Be civil", True), ("7", None, False), ("8", "Stay on topic", False)]

    page.goto("/post?id=8")
    leave(page, twigs.last.click)
    expect(page.get_by_role("heading", level=1)).to_have_text("Allowed")


@in_chromium
def test_a_lock_outlasts_an_edit_of_its_post(console, page):
    console.hear(decision("a", toxicity=0.9), decision("b"))
    page.goto("/")
    press(page, "r")
    page.keyboard.press("l")
    console.hear(decision("a", text="Edited.", revision=2))
    expect(page.get_by_role("button", name="I have read it")).to_be_visible()
    press(page, "c", "t", "t")
    assert [each.lock_thread for each in console.outbox()] == [True, False]


@in_chromium
def test_an_appeal_goes_to_a_colleague_and_leaves_the_first_verdict_with_its_giver(console, page):
    for name in ("Ann", "Bob"):
        Accounts(console.settings.accounts_file).save(name, "admin", PASSWORD)
    events = [comment("p"), comment("a", "p", text="A sensitive line.")]
    events += [
        {"action": action, "id": "a", "thread_id": "t", "metadata": {"reason": reason}}
        for action, reason in {"appeal": "It is from a play.", "report": "It scared me."}.items()
    ]
    console.hear(*routed(*events[:2]))
    sign_in(page, "Ann")
    press(page, "2", "t", "2")
    console.hear(*routed(*events, since=2))
    expect(page.get_by_text("appeals against your own verdicts")).to_be_visible()

    sign_in(page, "Bob")
    press(page, "2")
    for words in ("It is from a play.", "It scared me.", "judged toxic by Ann, under “No threats”"):
        expect(page.get_by_text(words)).to_be_visible()
    assert_accessible(page)
    press(page, "h")
    assert console.verdicts() == [("a", "toxic", "toxic"), ("a", None, "harmless")]

    page.goto("/stats")
    expect(page.locator("[data-column=Moderator]")).to_have_text(["Ann", "Bob"])
    expect(page.locator("[data-column=Overturned]")).to_have_text(["1", "0"])
    expect(page.locator("[data-column='Thread changed it']")).to_have_text("0 (0%)")
    page.goto("/audit")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download events").click()
    assert download.value.path().read_text().count('"verdict"') == 2
    assert_accessible(page)
