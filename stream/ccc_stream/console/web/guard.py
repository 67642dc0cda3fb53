"""What a request has to show before it is served: its host, its user and its origin."""

import hashlib
import hmac
import secrets
from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from ccc_stream.console.settings import ConsoleSettings, is_loopback

COOKIE = "ccc_browser"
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
    """`browser` is a hash of the cookie. It names the desk, and is the token of its forms."""

    browser: str
    name: str | None


VISITOR = web.RequestKey("visitor", Visitor)


async def add_safety_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SAFETY_HEADERS)
    # A page in a browser's cache would outlive a delete.
    is_static = request.path.startswith("/static/")
    response.headers["Cache-Control"] = "no-cache" if is_static else "no-store"


class Guard:
    def __init__(self, settings: ConsoleSettings) -> None:
        self._settings = settings
        self._password = settings.password()
        self._public = URL(str(settings.console_url)).origin() if settings.console_url else None

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/healthz":
            return await handler(request)
        self._check_host(request)
        cookie = request.cookies.get(COOKIE) or secrets.token_urlsafe()
        browser = hashlib.sha256(_as_bytes(cookie)).hexdigest()
        request[VISITOR] = Visitor(browser, self._user(request))
        if request.method not in ("GET", "HEAD"):
            await self._check_origin(request, browser)
        response = await handler(request)
        if cookie != request.cookies.get(COOKIE):
            secure = bool(self._public and self._public.scheme == "https")
            response.set_cookie(COOKIE, cookie, httponly=True, samesite="Lax", secure=secure)
        return response

    def _check_host(self, request: web.Request) -> None:
        """A stranger's page can point its own name at our address, but not send another name."""
        own_address, *_ = request.get_extra_info("sockname")
        with suppress(ValueError):
            host = request.url.raw_host or ""
            if is_loopback(host) or host in (own_address, *self._settings.hosts()):
                return
        raise web.HTTPForbidden(text="The console does not know this host. Set CCC_CONSOLE_URL.")

    def _user(self, request: web.Request) -> str | None:
        if header := self._settings.console_user_header:
            names = request.headers.getall(header, [])
            if len(names) == 1 and names[0] and self._settings.is_proxy(request.remote or ""):
                return _as_bytes(names[0]).decode(errors="replace")
            raise web.HTTPForbidden(text="Open the console through its proxy.")
        if self._password is None:
            return None
        with suppress(ValueError):
            encoded = request.headers.get("Authorization", "").removeprefix("Basic ")
            name, password = b64decode(encoded).decode().split(":", 1)
            if name and _same(password, self._password):
                return name
        raise web.HTTPUnauthorized(
            text="Log in with your name and the console's password.",
            headers={"WWW-Authenticate": 'Basic realm="Review console", charset="UTF-8"'},
        )

    async def _check_origin(self, request: web.Request, token: str) -> None:
        # Another port of this host shares our cookies, so the token alone would not do.
        ours = (None, f"http://{request.host}", str(self._public or f"https://{request.host}"))
        site = request.headers.get("Sec-Fetch-Site", "same-origin")
        if request.headers.get("Origin") not in ours or site != "same-origin":
            raise web.HTTPForbidden(text="This request came from another site.")
        with suppress(ValueError, LookupError):
            if _same(str((await request.post())["token"]), token):
                return
        raise web.HTTPForbidden(text="This form is out of date. Allow cookies, and reload.")


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_as_bytes(given), _as_bytes(expected))
