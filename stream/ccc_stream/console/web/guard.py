"""What a request has to show before it is served: its host, its user and its origin."""

import secrets
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from ccc_stream.console.accounts import digest, key_of
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.assignments import Assignments
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.verdicts import person_named
from ccc_stream.console.web.guesses import TooManyGuesses
from ccc_stream.console.web.logins import Logins, User, same
from ccc_stream.server import is_loopback

COOKIE = "ccc_browser"
_FOR_ANYONE = ("/sign-in", "/sign-out")
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Visitor(NamedTuple):
    browser: str
    """A hash of the browser's cookie."""
    user: User | None

    @property
    def person(self) -> str:
        return key_of(self.user.name or "") if self.user else ""

    @property
    def token(self) -> str:
        """What a form has to repeat: the browser and the person that its page was made for."""
        return f"{self.browser}:{self.person}"

    def desk(self, db: Database) -> Assignments:
        """It follows the person. With no login, the browser stands for one."""
        name = self.user.name if self.user else None
        return Assignments(db, person_named(name) if name else self.browser, name)


VISITOR = web.RequestKey("visitor", Visitor)


async def add_safety_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SAFETY_HEADERS)
    # A page in a browser's cache would outlive a delete.
    is_static = request.path.startswith("/static/")
    response.headers["Cache-Control"] = "no-cache" if is_static else "no-store"


def for_admins(handler: Handler) -> Handler:
    async def guarded(request: web.Request) -> web.StreamResponse:
        if not ((user := request[VISITOR].user) and user.is_admin):
            raise web.HTTPForbidden(
                text="This is for admins, and you are signed in as a moderator."
            )
        return await handler(request)

    return guarded


def set_cookie(
    response: web.StreamResponse, name: str, value: str, settings: ConsoleSettings
) -> None:
    secure = bool(settings.console_url and settings.console_url.scheme == "https")
    response.set_cookie(name, value, httponly=True, samesite="Lax", secure=secure)


class Guard:
    def __init__(self, settings: ConsoleSettings, logins: Logins, ask_to_sign_in: Handler) -> None:
        self._settings, self._logins, self._ask_to_sign_in = settings, logins, ask_to_sign_in
        self._public = URL(str(settings.console_url)).origin() if settings.console_url else None

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in ("/healthz", "/readyz"):
            return await handler(request)
        self._check_host(request)
        if request.path.startswith("/static/"):
            return await handler(request)
        cookie = request.cookies.get(COOKIE) or secrets.token_urlsafe()
        try:
            request[VISITOR] = visitor = Visitor(digest(cookie), await self._logins.user(request))
        except TooManyGuesses as refusal:
            wait = {"Retry-After": str(refusal.seconds)}
            raise web.HTTPTooManyRequests(text=str(refusal), headers=wait) from None
        if not await self._is_for(visitor, request):
            handler = self._ask_to_sign_in
        response = await handler(request)
        if cookie != request.cookies.get(COOKIE):
            set_cookie(response, COOKIE, cookie, self._settings)
        return response

    async def _is_for(self, visitor: Visitor, request: web.Request) -> bool:
        """Whether it may be served in the visitor's name. It raises if it is another site's."""
        is_for_anyone = request.path in _FOR_ANYONE
        if request.method in ("GET", "HEAD"):
            return is_for_anyone or visitor.user is not None
        self._check_origin(request)
        if not (visitor.user or is_for_anyone):
            return False
        filled_in_by = await _person_in_token(request, visitor.browser)
        return is_for_anyone or filled_in_by == visitor.person

    def _check_host(self, request: web.Request) -> None:
        """A stranger's page can point its own name at our address, but not send another name."""
        own_address, *_ = request.get_extra_info("sockname")
        with suppress(ValueError):
            host = request.url.raw_host or ""
            if is_loopback(host) or host in (own_address, *self._settings.hosts()):
                return
        raise web.HTTPForbidden(text="The console does not know this host. Set CCC_CONSOLE_URL.")

    def _check_origin(self, request: web.Request) -> None:
        # Another port of this host shares our cookies, so the token alone would not do.
        ours = (None, f"http://{request.host}", str(self._public or f"https://{request.host}"))
        site = request.headers.get("Sec-Fetch-Site", "same-origin")
        if request.headers.get("Origin") not in ours or site != "same-origin":
            raise web.HTTPForbidden(text="This request came from another site.")


async def _person_in_token(request: web.Request, browser: str) -> str:
    with suppress(ValueError, LookupError):
        given, _, person = str((await request.post())["token"]).partition(":")
        if same(given, browser):
            return person
    if COOKIE not in request.cookies:
        raise web.HTTPForbidden(text="The browser sent no cookie. Allow cookies, and reload.")
    raise web.HTTPForbidden(text="This form is not this browser's. Reload the page.")
