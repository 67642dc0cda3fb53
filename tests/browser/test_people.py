"""Accounts change only as asked, and a verdict goes under the name that its page showed."""

import pytest
from playwright.sync_api import expect

from ccc_stream.console.accounts import Accounts
from tests.browser.checks import assert_accessible, in_chromium
from tests.stream.console.browser import leave, press
from tests.stream.console.records import decision

pytestmark = pytest.mark.browser

OLD, NEW = "a password for tests", "another password for tests"
LONG_NAME = "Bob" + "o" * 70


@pytest.fixture
def accounts(console):
    accounts = Accounts(console.settings.accounts_file)
    accounts.save("Ann", "admin", OLD)
    return accounts


@pytest.fixture
def shared_password(monkeypatch):
    """A test has to name it before `console`."""
    monkeypatch.setenv("CCC_CONSOLE_PASSWORD", OLD)


def click(page, name, role="button"):
    leave(page, page.get_by_role(role, name=name, exact=True).click)


def send(page, button, **fields):
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    click(page, button)


def sign_in(page, name, path=None, password=OLD):
    if path:
        page.goto(path)
    send(page, "Sign in", name=name, password=password)


def given(console):
    verdicts = console._call(console._console.outbox)
    return [(each.comment_id, each.verdict, each.moderator) for each in verdicts]


@in_chromium
def test_each_form_of_the_people_page_does_one_thing(accounts, page):
    for name, role in ((LONG_NAME, "admin"), ("Cy", "moderator"), ("Di", "moderator")):
        accounts.save(name, role, None)
    before, password_hash = accounts.all(), accounts.password_hash("Ann")
    sign_in(page, "Ann", "/people")

    send(page, "Add", name="ANN", password=NEW)
    expect(page.get_by_role("alert")).to_contain_text("there is already an account")
    expect(page.get_by_label("Name")).to_have_value("ANN")
    assert accounts.password_hash("Ann") == password_hash
    assert_accessible(page)

    click(page, f"Change {LONG_NAME}", "link")
    assert_accessible(page)
    send(page, "Set the password", password=NEW)
    assert accounts.verify(LONG_NAME, NEW) and accounts.all() == before

    def click_twice(target):
        """The second click lands on the next page, as a slow double click does."""
        box = target.bounding_box()
        leave(page, target.click)
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    click_twice(page.get_by_role("link", name="Remove Cy"))
    expect(page.get_by_role("heading")).to_have_text("Remove Cy?")
    assert_accessible(page)
    assert accounts.all() == before
    click_twice(page.get_by_role("button", name="Remove"))
    assert [each.name for each in accounts.all()] == ["Ann", LONG_NAME, "Di"]


@in_chromium
def test_a_moderator_changes_their_own_password(accounts, page):
    accounts.save(LONG_NAME, "moderator", OLD)
    sign_in(page, LONG_NAME, "/")
    click(page, "Change password", "link")
    send(page, "Change it", current_password=OLD, new_password=NEW, repeated_password=NEW + "!")
    expect(page.get_by_role("alert")).to_contain_text("the two new passwords differ")
    assert_accessible(page)
    send(page, "Change it", current_password=OLD, new_password=NEW, repeated_password=NEW)
    expect(page.get_by_role("heading")).to_have_text("Your password is changed")
    assert accounts.verify(LONG_NAME, NEW) and accounts.find(LONG_NAME).role == "moderator"


@in_chromium
def test_colleagues_share_a_browser_and_a_password(shared_password, console, page):
    console.hear(decision("a", toxicity=0.9), decision("b"))
    assert "www-authenticate" not in page.goto("/").headers
    sign_in(page, "Ann")
    press(page, "r")
    expect(page.locator(".user")).to_have_text("Ann")
    expect(page.locator(".user")).to_be_in_viewport(ratio=1)
    assert_accessible(page)

    # The first tab stops refreshing, as a hidden one does.
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    second = page.context.new_page()
    second.goto("/")
    click(second, "Sign out")
    sign_in(second, "Bob")
    press(second, "r")
    expect(second.locator("#post")).to_contain_text("words of a.")

    page.bring_to_front()
    press(page, "t")
    expect(page.get_by_text("it goes under the name Bob")).to_be_visible()
    assert_accessible(page)
    assert given(console) == []
    click(page, "Send it now")
    assert given(console) == [("a", "toxic", "Bob")]

    click(page, "Sign out")
    second.bring_to_front()
    expect(second.locator(".user")).to_be_hidden()
    sign_in(page, "Cy")
    expect(second.get_by_text("Cy", exact=True)).to_be_visible()


def test_what_is_sent_after_the_session_s_end_is_not_lost(accounts, console, page):
    def end_the_session():
        cookies = {each["name"]: each["value"] for each in page.context.cookies()}
        accounts.close_session(cookies["ccc_session"])

    console.hear(decision("a"))
    sign_in(page, "Ann", "/")
    press(page, "r")
    end_the_session()
    press(page, "t")
    expect(page.get_by_role("alert")).to_contain_text("what you sent was not recorded")
    sign_in(page, "Ann")
    assert given(console) == []
    click(page, "Send it now")
    assert given(console) == [("a", "toxic", "Ann")]

    note = 'On appeal: "<b>&amp;</b>" 😀\n\nIt was a joke.'
    page.goto("/post?id=a")
    page.fill("[name=note]", note)
    end_the_session()
    click(page, "Change to harmless")
    expect(page.locator("main")).to_contain_text(note)
    assert_accessible(page)
    sign_in(page, "Ann")
    click(page, "Send it now")
    assert given(console)[-1] == ("a", "harmless", "Ann")
    assert page.locator(".history .note").inner_text() == note
