from base64 import b64encode
from urllib.parse import urlencode

import pytest
from yarl import URL

from ccc_core.errors import CccError
from ccc_stream.console.settings import ConsoleSettings
from tests.stream.console.records import decision

MARKUP = "\"'></p></button><script>document.title=1</script><img src=x onerror=alert(1)>{{7*7}}"
PASSWORD = "a password for tests, with é"


def login(name, password=PASSWORD):
    return {"Authorization": "Basic " + b64encode(f"{name}:{password}".encode()).decode()}


def test_markup_in_any_field_stays_text(console):
    metadata = {"author": MARKUP, "url": f"https://forum.example.org/{MARKUP}", MARKUP: [MARKUP]}
    hostile = decision(
        MARKUP,
        text=MARKUP,
        above={MARKUP: MARKUP},
        thread_id=MARKUP,
        model=MARKUP,
        community=MARKUP,
        links=[MARKUP],
        metadata=metadata,
    )
    console.hear(hostile.model_copy(update={"decision_id": MARKUP}))
    moderator = console.moderator()
    pages = [moderator.page, moderator.press(MARKUP), moderator.press("t")]
    pages += [
        moderator.open(str(URL(path).with_query(dict.fromkeys(names.split(), MARKUP)))).page
        for path, names in {
            "/stats": "x",
            "/author": "name",
            "/post": "id",
            "/": "q notice",
        }.items()
    ]
    pages.append(moderator.open("/post?" + urlencode({"id": MARKUP})).send("harmless", note=MARKUP))

    assert [MARKUP in page.text for page in pages] == [True, True, False, *[True] * 5]
    for page in pages:
        assert [given for tag, given in page.tags if tag in ("script", "img")] == [
            {"type": "module", "src": "/static/console.js"},
            {"src": "/static/icon.svg", "alt": "", "width": "24", "height": "24"},
        ]
        assert not any(name.startswith("on") for _, given in page.tags for name in given)
        assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
        assert page.headers["Cache-Control"] == "no-store"
    assert console.outbox()[0].decision_id == MARKUP


def test_only_http_and_https_become_links(console):
    urls = ["javascript:alert(1)", " JaVa\tScript://example.org/%0Aalert(1)", "data:text/html,x"]
    urls += ["//example.org", "/export.csv", "http://[", "", None, 7, ["https://example.org"]]
    console.hear(*(decision(f"c{n}", metadata={"url": url}) for n, url in enumerate(urls)))
    moderator = console.moderator()
    for key in "r" + "s" * (len(urls) - 1):
        page = moderator.press(key)
        assert page.item
        paths = {given["href"].partition("?")[0] for tag, given in page.tags if tag == "a"}
        assert paths == {"/", "/stats", "/model", "/people", "/post"}


def test_formulas_stay_text_in_the_export(console):
    console.hear(decision("=1+1", text='@SUM(A1),"x"\n=2', above={"p": "\t-2+3"}))
    moderator = console.moderator()
    moderator.press("2", "t", "h")
    (row,) = moderator.export()
    assert (row["id"], row["text"], row["parent"]) == ("'=1+1", '\'@SUM(A1),"x"\n=2', "'\t-2+3")


def test_a_request_from_another_origin_changes_nothing(console):
    console.hear(decision("a"), decision("b"))
    moderator, stranger = console.moderator(), console.moderator()
    forms = [moderator.page.keys["r"], *map(moderator.press("r", "t").keys.get, "hu")]
    before = list(console.db.iterdump())
    for action, fields in forms:
        refused = [
            moderator.request(action, fields, headers={"Origin": "http://elsewhere.example"}),
            moderator.request(action, fields, headers={"Origin": "http://127.0.0.1:1"}),
            moderator.request(action, fields, headers={"Origin": "null"}),
            moderator.request(action, fields, headers={"Sec-Fetch-Site": "same-site"}),
            moderator.request(action, fields | {"token": "é"}),
            moderator.request(action, {k: v for k, v in fields.items() if k != "token"}),
            moderator.request(action, b"\xff"),
            stranger.request(action, fields),
        ]
        assert {page.status for page in refused} == {403}
        assert moderator.request(action, params=fields).status == 405
    for path in ("/", "/review", "/stats", "/export.csv"):
        stranger.open(path)
    assert list(console.db.iterdump()) == before


def test_only_known_hosts_are_served(start_console):
    console = start_console(console_url="https://review.example.org", console_password=PASSWORD)
    expected = {"localhost:1": 200, "[::1]:1": 200, "review.example.org": 200}
    expected |= {"elsewhere.example": 403, "127.0.0.1.elsewhere.example": 403, "[:x": 403}
    visitor = console.visitor(login("night shift"))
    pages = {host: visitor.request("/", headers={"Host": host}) for host in expected}
    assert {host: page.status for host, page in pages.items()} == expected
    assert "HttpOnly; Path=/; SameSite=Lax; Secure" in pages["localhost:1"].headers["Set-Cookie"]


def test_bad_input_is_named(console):
    moderator = console.moderator()
    action, fields = moderator.page.keys["r"]
    for path, form in [("/?route=allow", None), (f"/?page={2**70}", None), ("/answer", fields)]:
        page = moderator.request(path, form)
        assert (page.status, page.headers["Content-Type"]) == (400, "text/html; charset=utf-8")
    assert "item is missing; step is missing; answer is missing" in page.text
    assert moderator.request(action, fields | {"item": "x" * 100_000}).status == 413


def test_a_login_guards_every_page_and_names_the_moderator(start_console):
    console = start_console(console_password=PASSWORD)
    console.hear(decision("a"))
    for headers in ({}, login("x", "wrong"), login(""), {"Authorization": "Basic é"}):
        visitor = console.visitor(headers)
        assert {visitor.request(path).status for path in ("/", "/export.csv")} == {401}
        assert visitor.request("/healthz").status == 200
    console.moderator(headers=login("night shift")).press("r", "t")
    assert console.outbox()[0].moderator == "night shift"


def test_a_users_header_counts_only_from_the_proxy(start_console):
    header = {"X-Forwarded-User": "night shift"}
    console = start_console(console_user_header="X-Forwarded-User")
    console.hear(decision("a"))
    assert console.visitor().request("/").status == 403
    console.moderator(headers=header).press("r", "t")
    assert console.outbox()[0].moderator == "night shift"

    elsewhere = start_console(
        prefix="other", console_user_header="X-Forwarded-User", console_proxies="127.0.0.2/31"
    )
    refusal = elsewhere.visitor(header).request("/")
    assert refusal.status == 403 and "not in CCC_CONSOLE_PROXIES" in refusal.source


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"http_host": "0.0.0.0"}, "0.0.0.0 is not loopback"),
        ({"http_host": ""}, "is not loopback"),
        ({"console_url": "https://review.example.org"}, "review.example.org is not loopback"),
        ({"console_url": "http://localhost/console"}, "should have no path"),
        ({"console_password": "short"}, "12 characters"),
        ({"console_password": PASSWORD, "console_user_header": "X-User"}, "not both"),
        ({"console_proxies": "gateway"}, "CCC_CONSOLE_PROXIES"),
    ],
)
def test_settings_that_would_let_strangers_in_are_refused(given, cause):
    with pytest.raises(CccError, match=cause):
        ConsoleSettings.load(**given)
