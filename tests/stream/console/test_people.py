import asyncio
import time
import urllib.request

import pytest

from ccc_stream.console.accounts import Accounts
from ccc_stream.console.web.guesses import FOR_A_NAME, FROM_AN_ADDRESS, WINDOW_SECONDS
from tests.stream.console.records import decision
from tests.stream.console.test_safety import MARKUP, PASSWORD, login
from tests.support import ccc, one_line_error

OWN = "a password of one's own"


def with_accounts(console):
    console.accounts = Accounts(console.settings.accounts_file)
    console.accounts.save("Ann", "admin", OWN)
    console.accounts.save("Bob", "moderator", OWN)
    return console


def sign_in(console, name, password=OWN, path="/"):
    visitor = console.visitor()
    visitor.page = visitor.request(path)
    assert visitor.page.status == 401 and "words of" not in visitor.page.source
    visitor.send("sign-in", name=name, password=password)
    return visitor


def test_a_post_in_hand_follows_the_person_and_signing_out_ends_the_session(console):
    with_accounts(console).hear(decision("a"), decision("b"))
    desk = sign_in(console, "bob")
    item = desk.press("2", "t").item
    phone = sign_in(console, "BOB", path="/review")
    assert phone.page.item == item and "you said toxic" in phone.page.text
    phone.press("h")
    assert [(each.moderator, each.verdict_alone) for each in console.outbox()] == [("Bob", "toxic")]

    cookie = {"Cookie": f"ccc_session={phone.cookie('ccc_session')}"}
    assert console.visitor(cookie).request("/").status == 200
    phone.press("sign-out")
    assert console.visitor(cookie).request("/").status == 401 and desk.request("/").status == 200
    on_disk = console.bytes_on_disk()
    assert b"$argon2id$" in on_disk and OWN.encode() not in on_disk


def test_only_an_admin_sees_figures_exports_and_people(console):
    ann, bob = sign_in(with_accounts(console), "Ann"), sign_in(console, "Bob")
    for path in ("/stats", "/export", "/export.csv", "/verdicts.csv", "/people"):
        assert (ann.request(path).status, bob.request(path).status) == (200, 403)
    assert "for admins" in (refused := bob.request("/stats")).text and "q" in refused.keys
    token = bob.page.keys["r"][1]
    assert bob.request("/people", token | {"name": "Bob", "role": "admin"}).status == 403

    for path in ("/people/account?name=Ann", "/people/remove?name=Ann"):
        assert bob.request(path).status == bob.request(path, token).status == 403


def test_a_change_to_an_account_holds_at_once(console):
    ann, bob = sign_in(with_accounts(console), "Ann"), sign_in(console, "Bob")
    assert "no admin" in ann.open("/people/account?name=Ann").send("role", role="moderator").text
    assert "no admin" in ann.open("/people/remove?name=Ann").send("remove").text
    ann.open("/people/account?name=Bob").send("role", role="admin")
    assert bob.request("/stats").status == 200
    ann.open("/people/account?name=Bob").send("password", password=PASSWORD)
    assert bob.request("/").status == 401
    bob = sign_in(console, "Bob", PASSWORD)
    assert bob.request("/stats").status == 200
    removal = ann.open("/people/remove?name=Bob").page.keys["remove"]
    assert "is removed" in ann.request(*removal).text
    assert "no longer exists" in ann.request(*removal).text
    assert bob.request("/").status == 401


def test_guesses_at_one_s_own_password_are_limited_too(console):
    bob = sign_in(with_accounts(console), "Bob").open("/password")
    new = {"new_password": PASSWORD, "repeated_password": PASSWORD}
    tries = [bob.send("change", current_password="wrong", **new) for _ in range(FOR_A_NAME + 1)]
    assert [page.status for page in tries] == [400] * FOR_A_NAME + [429]
    assert console.accounts.verify("Bob", OWN)


def test_a_form_waits_through_signing_in_without_its_password(console):
    ann = sign_in(with_accounts(console), "Ann", path="/people")
    action, fields = ann.page.keys["add"]
    fields |= {"name": MARKUP, "role": "admin", "password": PASSWORD}
    console.accounts.close_session(ann.cookie("ccc_session"))
    assert ann.request(action, fields, headers={"Origin": "http://127.0.0.1:1"}).status == 403

    pages = [ann.send("add", **fields)]
    pages += [ann.send("sign-in", name="Ann", password=each) for each in ("wrong", OWN)]
    assert [page.status for page in pages] == [401, 401, 200]
    assert all(MARKUP in page.text and PASSWORD not in page.source for page in pages)
    assert console.accounts.find(MARKUP) is None
    ann.send("send", password=PASSWORD)
    assert console.accounts.find(MARKUP).role == "admin"


def test_a_script_is_asked_for_the_shared_password_by_basic(start_console, runner):
    url = f"http://127.0.0.1:{start_console(console_password=PASSWORD).port}/verdicts.csv"
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, url, "nightly export", PASSWORD)
    opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords))
    with runner.run(asyncio.to_thread(opener.open, url)) as reply:
        assert reply.headers.get_content_type() == "text/csv"


def test_signing_out_holds_against_a_basic_login_that_the_browser_remembers(start_console):
    browser = start_console(console_password=PASSWORD).moderator(headers=login("night shift"))
    browser.press("sign-out")
    assert browser.request("/").status == 401
    assert "day shift" in browser.send("sign-in", name="day shift", password=PASSWORD).text


def test_the_shared_password_works_beside_accounts_and_opens_none_of_them(start_console):
    console = with_accounts(start_console(console_password=PASSWORD))
    assert sign_in(console, "night shift", PASSWORD).page.status == 200
    asked = {("cy", PASSWORD): (200, 403), ("ann", PASSWORD): (401, 401), ("ann", OWN): (200, 200)}
    for credentials, statuses in asked.items():
        visitor = console.visitor(login(*credentials))
        assert (visitor.request("/").status, visitor.request("/stats").status) == statuses


def test_a_proxy_s_user_has_the_role_of_their_account(start_console):
    console = with_accounts(start_console(console_user_header="X-User"))
    statuses = [
        console.visitor({"X-User": n}).request("/stats").status for n in ("ann", "bob", "cy")
    ]
    assert statuses == [200, 403, 403]


def test_guesses_at_a_name_are_limited_for_a_while(console, monkeypatch):
    before = sign_in(with_accounts(console), "Ann")
    assert {sign_in(console, "Ann", "wrong").page.status for _ in range(FOR_A_NAME)} == {401}
    assert "Too many wrong passwords" in sign_in(console, "ann").page.text
    assert before.request("/").status == sign_in(console, "Bob").page.status == 200
    later = time.time() + WINDOW_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert sign_in(console, "Ann").page.status == 200


def test_guesses_at_the_shared_password_are_limited_whatever_the_name(start_console):
    console = start_console(console_password=PASSWORD)
    tries = [login(f"name {n}", "wrong") for n in range(FROM_AN_ADDRESS)] + [login("another")]
    statuses = [console.visitor(each).request("/").status for each in tries]
    assert statuses == [401] * FROM_AN_ADDRESS + [429]


@pytest.mark.parametrize(
    "back", ["//elsewhere.example", "/\\elsewhere.example", "https://x.example"]
)
def test_signing_in_leads_nowhere_else(console, back):
    visitor = with_accounts(console).moderator("/sign-in")
    action, fields = visitor.page.keys["sign-in"]
    fields |= {"name": "Ann", "password": OWN, "back": back}
    assert visitor.request(action, fields, allow_redirects=False).headers["Location"] == "/"


def test_an_exposed_console_stays_shut_when_its_last_account_goes(start_console, tmp_path):
    accounts = Accounts(tmp_path / "state" / "ccc.accounts.sqlite3")
    accounts.save("Ann", "admin", OWN)
    console = start_console(console_url="https://review.example.org")
    accounts.remove("Ann")
    assert console.visitor().request("/").status == 401


def test_the_command_works_beside_a_running_console(console):
    def accounts(*words, **options):
        return ccc("accounts", *words, state_dir=console.settings.state_dir, **options)

    assert "no admin" in one_line_error(accounts("add", "Bob", stdin=OWN, check=False))
    accounts("add", "Ann", "--admin", stdin=f"{OWN}\r\n")
    again = accounts("add", "ANN", stdin=PASSWORD, check=False)
    assert "already an account" in one_line_error(again)
    assert sign_in(console, "Ann").page.status == 200
    accounts("password", "ann", stdin=PASSWORD)
    assert accounts("show").stdout.split() == ["admin", "Ann"]
    assert sign_in(console, "Ann", PASSWORD).page.status == 200


@pytest.mark.parametrize("words", ["role bob admin", "add bob --admin --no-password"])
def test_the_command_changes_a_role_and_keeps_the_password(console, words):
    accounts = with_accounts(console).accounts
    ccc("accounts", *words.split(), state_dir=console.settings.state_dir)
    assert accounts.find("Bob") == ("Bob", "admin") and accounts.verify("Bob", OWN)
