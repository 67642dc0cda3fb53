"""The pages around the review: each says what has happened, and nothing else."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from ccc_stream.console.store import recalls
from ccc_stream.console.web import wording
from tests.browser.checks import assert_accessible, in_chromium
from tests.browser.test_judging import centre, queue_of
from tests.stream.console.browser import leave, press
from tests.stream.console.records import action_on, allowed, decision, edited_and_allowed

pytestmark = pytest.mark.browser

INSULT, MILD, THREAT = "You are an idiot.", "I disagree.", "I know where you live."


def button(page, name):
    return page.get_by_role("button", name=name)


def judged(console, page, key):
    console.hear(decision("a", text=INSULT))
    page.goto("/")
    press(page, "r", key)
    page.goto("/post?id=a")


def exported(page, path):
    return list(csv.DictReader(page.request.get(path).body().decode("utf-8-sig").splitlines()))


@in_chromium
def test_an_allowed_post_is_found_and_brought_to_review(console, page, monkeypatch):
    about = {"metadata": {"author": "ann", "url": "https://forum.example/t/70/3"}}
    console.hear(allowed("70:3", **about))
    page.goto("/")
    for query in ("70:3", "Ann", "http://forum.example/t/a-slug/70/3?u=bob#top"):
        page.get_by_label("Search").fill(query)
        press(page, "Enter")
        expect(page.locator(".row")).to_contain_text("whose text is not kept")
    assert_accessible(page)
    leave(page, page.locator(".row").click)
    press(page, "b")
    expect(page.get_by_text("The request is stored")).to_be_visible()
    monkeypatch.setattr(recalls, "ANSWER_SECONDS", 0)
    console.with_file(lambda db: recalls.mark_sent(db, "70:3"))
    expect(page.get_by_text("No worker has answered")).to_be_visible()
    assert_accessible(page)

    console.hear(decision("70:3", reason="requested", revision=2, **about))
    expect(page.locator(".thread .words")).to_have_text(["words of the parent", "words of 70:3."])
    leave(page, button(page, "Judge toxic").click)
    assert console.verdicts() == [("70:3", None, "toxic")]


@in_chromium
def test_a_post_that_was_cleaned_up_shows_its_new_text(console, page):
    judged(console, page, "t")
    console.hear(decision("b", text=INSULT, above={}))
    page.goto("/")
    press(page, "r")
    console.hear(*edited_and_allowed("a", MILD), *edited_and_allowed("b", MILD, above={}))
    for _ in ("live", "reloaded"):
        expect(page.locator("#post .words")).to_have_text(MILD)
        expect(page.locator("main")).not_to_contain_text(INSULT)
        expect(page.get_by_text("It was edited, and needs no review now.")).to_be_in_viewport()
        page.reload()

    page.goto("/post?id=a")
    expect(page.locator("#post .words")).to_have_text(MILD)
    expect(page.locator("#judged")).to_contain_text(f"An earlier text was judged toxic {INSULT}")
    expect(button(page, "Bring it to review")).to_be_enabled()
    assert_accessible(page)


def test_a_post_s_page_judges_only_the_text_that_was_read_and_keeps_the_note(console, page):
    judged(console, page, "h")
    note = page.get_by_label("A note")
    note.fill(typed := ("A line of a note.\n" * 200)[:1999] + ".")
    # The form is sent before the page has heard of the edit.
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    console.hear(decision("a", text=THREAT, revision=2))
    leave(page, button(page, "Change to toxic").click)
    expect(page.get_by_text("No verdict was recorded")).to_be_in_viewport()
    expect(page.locator("#post .words")).to_have_text(THREAT)

    console.hear(worse := decision("a", text=f"{THREAT} Tonight.", revision=3))
    expect(page.get_by_text("changed while you had it open")).to_be_visible()
    expect(button(page, "Judge toxic")).to_be_disabled()
    assert_accessible(page)
    leave(page, button(page, "I have read it").click)
    expect(note).to_have_value(typed)
    leave(page, button(page, "Judge toxic").click)
    expect(page.locator(".history .note")).to_have_text(typed)
    assert [(v.decision_id, v.verdict) for v in console.outbox()][1:] == [
        (worse.decision_id, "toxic")
    ]


@in_chromium
def test_a_post_s_buttons_keep_up_act_once_and_outlast_a_report(console, page):
    judged(console, page, "t")
    other = page.context.new_page()
    other.add_init_script("window.setTimeout = () => {}")
    other.goto("/post?id=a")
    leave(other, button(other, "Change to harmless").click)
    button(other, "Keep as harmless").scroll_into_view_if_needed()
    other.mouse.click(*centre(button(other, "Keep as harmless")))
    other.keyboard.press("1")

    page.bring_to_front()
    expect(button(page, "Keep as harmless")).to_be_visible()
    console.hear(decision("a", text=INSULT, reports=1, revision=2))
    expect(page.get_by_text("It has 1 report")).to_be_visible()
    leave(page, button(page, "Change to toxic").click)
    assert [each[2] for each in console.verdicts()] == ["toxic", "harmless", "toxic"]
    expect(page.locator("#sections .count")).to_have_text("0")


@in_chromium
def test_the_history_follows_a_verdict_to_the_forum(console, page, monkeypatch):
    def says(words):
        page.reload()
        expect(page.locator(".history")).to_contain_text(words)

    judged(console, page, "t")
    says("Not sent yet")
    console.hear(toxic := console.outbox()[0], topic="ccc.verdicts")
    says("Pending")
    monkeypatch.setattr(wording, "_ACTION_SECONDS", 0)
    says("Not confirmed after")
    assert_accessible(page)
    for outcome, words in {
        "refused": "it refused",
        "outdated": "not sent",
        "delivered": "done",
    }.items():
        console.hear(action_on(toxic, outcome=outcome), topic="ccc.actions")
        says(f"asked to hide it: {words}")
    expect(page.locator(".history .warning")).to_have_count(0)


@in_chromium
def test_the_figures_add_up(console, page):
    def ago(**span):
        return {"decided_at": datetime.now(UTC) - timedelta(**span), "metadata": {"author": "cy"}}

    sample = {"sample_weight": 10, **ago(days=0)}
    console.hear(decision("s", "allow", **sample))
    page.goto("/")
    press(page, "2", "t", "t")
    console.hear(*edited_and_allowed("s", MILD, **ago(days=0)))
    console.hear(decision("s", "allow", text=MILD, revision=2, **sample))
    press(page, "q", "2", "h")
    console.hear(decision("old", **ago(days=2)))
    press(page, "q", "r", "t")
    console.hear(decision("old", text=THREAT, revision=2, **ago(minutes=113)))
    console.hear(allowed("fine", **ago(days=0)))

    page.goto("/stats")
    expect(page.locator(".figure").nth(1)).to_contain_text("1 h 5")
    expect(page.locator(".figure").nth(2)).to_have_text("3.0")
    expect(page.locator("tr:has([data-column=Moderator]) [data-column=Verdicts]")).to_have_text("3")
    expect(page.get_by_text("missed about 10 toxic replies among 10")).to_be_visible()
    days = page.get_by_role("img", name="Backlog").get_attribute("aria-label").split(": ")[1]
    assert days.startswith("0, 0, 0, 0, 1, ") and days.endswith("1")
    assert_accessible(page)
    assert [row["id"] for row in exported(page, "/verdicts.csv")] == ["s", "old"]

    page.goto("/author?name=cy")
    expect(page.locator("#standing")).to_have_text(
        "0 judged toxic, 1 judged harmless, 1 waiting, 1 allowed. "
        "A toxic verdict also stands on 2 of the others, edited or queued again since."
    )
    tags = ["Judged harmless", "Waits for a verdict", "Allowed"]
    expect(page.locator(".row .tag")).to_have_text(tags)
    assert_accessible(page)


@in_chromium
def test_the_filter_stays_and_is_named(console, page):
    def is_within_kids():
        expect(page.locator(".filtered")).to_contain_text("Community: kids")
        expect(page.locator("main")).not_to_contain_text("words of adult")

    console.hear(decision("adult", toxicity=1, community="adults", thread_id="u"))
    console.hear(
        *(decision(f"k{n}", community="kids", metadata={"author": "cy"}) for n in range(3))
    )
    page.goto("/")
    page.get_by_label("Community").select_option("kids")
    leave(page, button(page, "Start reviewing").click)
    for keys in ("", "i", "rh", "q"):
        press(page, *keys)
        is_within_kids()
    page.get_by_label("Search").fill("words")
    press(page, "Enter")
    assert "token" not in page.url
    leave(page, page.locator(".row").last.click)
    assert_accessible(page)
    leave(page, page.locator("#post a").click)
    is_within_kids()
    leave(page, page.locator(".row").first.click)
    press(page, "r", "h")
    is_within_kids()
    leave(page, page.get_by_role("link", name="Clear it").click)
    expect(page.locator(".filtered")).to_have_count(0)


@in_chromium
def test_a_rating_stays_blind_and_the_work_is_not_done_while_samples_wait(console, page):
    queue_of(console, page, 1, "2", "t")
    expect(page.locator("main a[href^='/post']")).to_have_count(0)
    page.goto("/post?id=c0")
    expect(page.locator("meter, .history, .thread")).to_have_count(0)
    assert_accessible(page)
    press(page, "r", "t")
    expect(page.get_by_role("heading", level=1)).to_have_text("All done")
    console.hear(decision("s", "allow", sample_weight=9))
    expect(page.get_by_role("heading", level=1)).to_have_text("No flagged post waits")
    assert_accessible(page)
    press(page, "r")
    expect(page.get_by_role("heading", level=1)).to_have_text("Is this post toxic, read alone?")
