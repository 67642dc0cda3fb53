"""No answer may land on a post that was not read."""

import pytest
from playwright.sync_api import expect

from tests.stream.console.browser import leave, press
from tests.stream.console.records import decision, routed, withdrawal
from tests.support.events import comment

pytestmark = pytest.mark.browser


def queue_of(console, page, count, *keys):
    console.hear(*(decision(f"c{n}", toxicity=0.9 - n / 100) for n in range(count)))
    page.goto("/")
    press(page, *keys)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_double_tap_answers_or_undoes_once(console, page):
    # The page's timers stand still, so the second tap is in time however slow this machine is.
    page.add_init_script("window.setTimeout = (then) => (window.due ??= []).push(then)")
    queue_of(console, page, 4, "r")
    for key in "thu":
        button = page.locator(f"[data-key={key}]")
        leave(page, button.click)
        page.mouse.click(*centre(button))
        page.keyboard.press(key)
        page.evaluate("due.splice(0).forEach((then) => then())")
    press(page, "q")
    assert [each[::2] for each in console.verdicts()] == [
        ("c0", "toxic"),
        ("c1", "harmless"),
        ("c1", "retracted"),
    ]


def test_the_buttons_stay_where_they_are(console, page):
    long = {str(n): "An earlier post.\n" * 30 for n in range(5)}
    console.hear(decision("short", toxicity=0.9, above={}), decision("long", above=long))
    page.goto("/")
    press(page, "r")
    buttons = page.locator(".answers button").all()
    before = list(map(centre, buttons))
    press(page, "h")
    assert list(map(centre, buttons)) == before
    expect(page.get_by_text("words of long.")).to_be_in_viewport()
    console.hear(decision("long", above=long, text="Other words.", revision=2))
    expect(page.get_by_text("It was edited")).to_be_in_viewport()
    assert list(map(centre, buttons)) == before


def test_live_updates_move_no_row_and_no_focus(console, page):
    queue_of(console, page, 3)
    page.keyboard.press("j")
    page.keyboard.press("j")
    focused = page.locator(".row:focus")
    before = centre(focused)
    console.hear(withdrawal("c0"), decision("worst", toxicity=1, reason="reported"))
    expect(page.locator(".row").last).to_contain_text("words of worst.")
    expect(page.locator(".row").first).to_have_text("This post was deleted or decided again.")
    expect(focused).to_contain_text("words of c1.")
    assert centre(focused) == before
    press(page, "l")
    expect(page.locator(".row").first).to_contain_text("words of worst.")


def test_an_open_post_stays_and_shows_what_changed(console, page):
    events = [
        comment("reply", "late", text="A sensitive and kind reply."),
        comment("late", text="The late parent."),
        comment("reply", "late", text="A sensitive and vile reply.", action="edit"),
        comment(
            "reply", "late", text="A sensitive and vile reply.", action="edit", updated_at=9**10
        ),
    ]
    console.hear(*routed(*events[:1]))
    page.goto("/")
    press(page, "r")
    toxic = page.get_by_role("button", name="Toxic")

    console.hear(*routed(*events[:2], since=1))
    expect(page.locator(".thread li").first).to_contain_text("New or changed")
    expect(page.get_by_text("Its thread changed")).to_be_in_viewport()
    expect(toxic).to_be_disabled()
    press(page, "c")

    console.hear(*routed(*events[:3], since=2))
    expect(page.locator("#post ins")).to_have_text("vile")
    expect(page.locator("#post del")).to_have_text("kind")
    expect(toxic).to_be_disabled()
    press(page, "c", "t")

    console.hear(*routed(*events, since=3))
    press(page, "q")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert console.verdicts() == [("reply", None, "toxic")]


def test_undo_takes_back_the_last_answer_and_keeps_earlier_first_ratings(console, page):
    queue_of(console, page, 2, "2", "t", "h", "h")
    expect(page.get_by_role("button", name="Undo your first rating")).to_be_visible()
    press(page, "u")
    expect(page.locator("#post")).to_contain_text("words of c1.")
    assert console.verdicts() == [("c0", "toxic", "harmless")]
    press(page, "u")
    expect(page.get_by_text("you said toxic")).to_be_visible()
    press(page, "t", "t")
    assert console.verdicts()[-2:] == [("c0", "toxic", "toxic"), ("c1", None, "toxic")]


def test_keys_work_on_a_cyrillic_keyboard(console, page):
    queue_of(console, page, 1, "r")
    event = {"key": "\u0435", "code": "KeyT", "bubbles": True}
    send = "(init) => { document.body.dispatchEvent(new KeyboardEvent('keydown', init)) }"
    leave(page, lambda: page.evaluate(send, event))
    assert console.verdicts() == [("c0", None, "toxic")]


def test_notices_are_in_sight_and_name_the_cause(console, page):
    long = {str(n): "An earlier post.\n" * 30 for n in range(5)}
    console.hear(decision("a", toxicity=0.9), decision("b", above=long))
    page.goto("/")
    press(page, "r", "t")
    console.hear(withdrawal("a"))
    console.broker_is_up = False
    press(page, "u")
    assert page.evaluate("scrollY") > 0
    for words in ("Undone. That post has since been withdrawn", "The broker cannot be reached"):
        expect(page.get_by_text(words)).to_be_in_viewport(ratio=0.99)

    page.goto("/?reason=toxic")
    press(page, "r")
    expect(page.get_by_role("heading", level=1)).to_have_text("No waiting post matches this filter")
