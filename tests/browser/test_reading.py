"""The thread as it is shown, the lead's view, and that everyone can use them."""

import pytest
from playwright.sync_api import expect

from ccc_stream.console.accounts import Accounts
from tests.browser.checks import assert_accessible
from tests.stream.console.browser import press
from tests.stream.console.records import decision, routed
from tests.support.events import CALM, RUDE, by, comment, delete, minute

pytestmark = pytest.mark.browser

FORUM = "https://forum.example/t/1"
GAP = "\n\u2800" * 300
THREAD = [
    *(by(f"user{n}", n, n - 1 if n else None, created_at=minute(n)) for n in range(5)),
    by("talker", 5, 4, text="[More](https://a.example/more) " + "words " * 1000, markup="markdown"),
    comment(
        6,
        5,
        text=f"A sensitive topic.{GAP}\n{RUDE} {CALM} ![](https://a.example/x.png)",
        markup="markdown",
        community="kids",
        metadata={"author": "w" * 300, "url": FORUM},
    ),
]


def test_the_thread_is_shown_truly(console, page):
    console.hear(*routed(*THREAD))
    page.goto("/")
    press(page, "r")
    posts = page.locator(".thread li")
    expect(posts.first).to_contain_text("Earlier posts are not shown")
    expect(posts.nth(1)).to_contain_text("user1 2026-12-01 10:01 UTC")
    expect(posts.nth(5)).to_contain_text("It is cut short here")
    expect(page.locator(f".thread a[href='{FORUM}']")).to_have_count(2)
    addresses = ["link: https://a.example/more", "image: https://a.example/x.png"]
    expect(page.locator(".address")).to_have_text(addresses)
    expect(page.locator("a[href*='a.example'], main img")).to_have_count(0)
    expect(page.locator("#post mark")).to_have_text(RUDE)
    expect(page.locator("#post .words")).to_be_in_viewport(ratio=0.99)


def test_an_arabic_post_runs_from_the_right_and_can_be_filtered_for(console, page):
    arabic = "@sam هذا الكلام غير صحيح على الإطلاق!"
    console.hear(decision("a", text=arabic, language="ar"), decision("b", language="en"))
    page.goto("/")
    page.get_by_label("Language").select_option(label="(1) Arabic")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator(".row .excerpt")).to_have_css("direction", "rtl")
    press(page, "r")
    expect(page.locator("#post .words")).to_have_css("direction", "rtl")
    expect(page.locator(".thread .words").first).to_have_css("direction", "ltr")


def test_a_parent_that_was_edited_or_restored_shows_its_new_text(console, page):
    events = [
        comment("parent", text="As it was."),
        comment("reply", "parent", text="A sensitive reply."),
        comment("parent", text="As edited.", action="edit"),
        delete("parent"),
        comment("parent", text="As restored.", action="restore"),
    ]
    console.hear(*routed(*events[:2]))
    page.goto("/")
    press(page, "r")
    for count, shown in enumerate(
        ["As edited.", "It answers a post that was deleted.", "As restored."], 3
    ):
        console.hear(*routed(*events[:count], since=count - 1))
        expect(page.locator(".thread li").first).to_contain_text(shown)


def test_the_figures_keep_up(console, page):
    page.goto("/stats")
    console.hear(decision("a"), decision("b"))
    expect(page.locator(".figure").first).to_have_text("2")


def test_all_of_the_work_can_be_done_by_keyboard_and_axe_finds_nothing_serious(console, page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab does not reach {selector}")

    def check():
        assert_accessible(page)

    Accounts(console.settings.accounts_file).save("Ann", "admin", "a password for tests")
    console.hear(*routed(*THREAD), *(decision(f"c{n}", toxicity=0) for n in range(51)))
    page.goto("/sign-in")
    check()
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("Ann")
    page.keyboard.press("Tab")
    page.keyboard.type("a password for tests")
    press(page, "Enter", "n")
    check()
    press(page, "r")
    check()
    press(page, "t", "q")

    page.keyboard.press("/")
    page.keyboard.type("stupid")
    press(page, "Enter")
    page.keyboard.press("j")
    press(page, "Enter")
    tab_to("textarea")
    page.keyboard.type("On appeal.")
    tab_to("[value=harmless]")
    press(page, "Enter")
    check()
    assert console.verdicts() == [("6", None, "toxic"), ("6", None, "harmless")]

    for selector in (
        "a[href^='/author']",
        "a[href='/stats']",
        "a[href='/export']",
        "a[href='/stats']",
        "a[href='/audit']",
        "a[href='/model']",
        "a[href='/people']",
    ):
        tab_to(selector)
        press(page, "Enter")
        check()
    tab_to("[value=sign-out]")
    press(page, "Enter")
    expect(page.get_by_role("heading")).to_have_text("Sign in")
