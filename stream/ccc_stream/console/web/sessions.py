"""Signing in and out, one's own password, and the forms that arrive in between."""

import asyncio
import re
from dataclasses import dataclass

from aiohttp import web

from ccc_core.errors import CccError
from ccc_stream.console.accounts import key_of
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.account_forms import OwnPasswordForm, SignInForm, Unsent, own_path
from ccc_stream.console.web.guard import VISITOR, set_cookie
from ccc_stream.console.web.guesses import TooManyGuesses
from ccc_stream.console.web.logins import SESSION_COOKIE, SIGNED_OUT, Logins
from ccc_stream.console.web.rendering import Renderer

_CHALLENGE = 'Basic realm="Review console", charset="UTF-8"'


@dataclass(frozen=True)
class Sessions:
    logins: Logins
    render: Renderer
    db: Database

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/sign-in", self.sign_in_page),
            web.post("/sign-in", self.sign_in),
            web.post("/sign-out", self.sign_out),
            web.get("/password", self.password_page),
            web.post("/password", self.change_password),
        ]

    async def ask_who_it_is(self, request: web.Request) -> web.Response:
        """In place of a request from nobody, or of a form from another person's page."""
        unsent = await Unsent.of(request) if request.method == "POST" else None
        back = _referring_page(request) if unsent else request.raw_path
        if unsent and request[VISITOR].user:
            return self._offer(request, unsent, back, status=409)
        page = self._sign_in_page(request, back, unsent, status=401)
        # A browser would remember a Basic login, and has no way to end one.
        if not _is_browser(request):
            page.headers["WWW-Authenticate"] = _CHALLENGE
        return page

    async def sign_in_page(self, request: web.Request) -> web.Response:
        return self._sign_in_page(request, "/", None)

    async def sign_in(self, request: web.Request) -> web.Response:
        form = SignInForm.read(await request.post())
        try:
            is_right = await self.logins.is_right(request, form.name, form.password)
        except TooManyGuesses as refusal:
            page = self._sign_in_page(request, form.back, form.unsent, str(refusal), status=429)
            page.headers["Retry-After"] = str(refusal.seconds)
            return page
        if not is_right:
            problem = "That name and password do not fit."
            return self._sign_in_page(request, form.back, form.unsent, problem, status=401)
        if request[VISITOR].person != key_of(form.name):
            self._let_go(request)
        request[VISITOR] = request[VISITOR]._replace(user=self.logins.named(form.name))
        page = self._offer(request, form.unsent, form.back) if form.unsent else _go(form.back)
        return self._in_session(request, page, self.logins.open_session(form.name))

    async def sign_out(self, request: web.Request) -> web.Response:
        self._let_go(request)
        return self._in_session(request, _go("/sign-in"), SIGNED_OUT)

    async def password_page(self, request: web.Request) -> web.Response:
        self._own_account(request)
        return self.render(request, "password.html", problem=None)

    async def change_password(self, request: web.Request) -> web.Response:
        name, form = self._own_account(request), OwnPasswordForm.read(await request.post())
        try:
            if form.new_password != form.repeated_password:
                raise CccError("the two new passwords differ")
            if not await self.logins.is_right(request, name, form.current_password):
                raise CccError("that is not your current password")
            await asyncio.to_thread(self.logins.accounts.change, name, password=form.new_password)
        except CccError as error:
            problem = f"Nothing was changed: {error}."
            return self.render(request, "password.html", status=400, problem=problem)
        except TooManyGuesses as refusal:
            return self.render(request, "password.html", status=429, problem=str(refusal))
        # The old password's sessions have all ended, this one among them.
        page = _go("/password?notice=new_password")
        return self._in_session(request, page, self.logins.open_session(name))

    def _sign_in_page(
        self,
        request: web.Request,
        back: str,
        unsent: Unsent | None,
        problem: str | None = None,
        status: int = 200,
    ) -> web.Response:
        is_shared = self.logins.is_only_shared_password
        facts = {"back": back, "form": unsent, "problem": problem, "is_shared": is_shared}
        return self.render(request, "sign_in.html", status=status, **facts)

    def _offer(
        self, request: web.Request, unsent: Unsent, back: str, status: int = 200
    ) -> web.Response:
        """It is never sent unasked, since whoever signed in may not be who filled it in."""
        return self.render(request, "unsent.html", status=status, form=unsent, back=back)

    def _in_session(self, request: web.Request, page: web.Response, token: str) -> web.Response:
        """Ends the browser's session, and gives it this one."""
        self.logins.accounts.close_session(request.cookies.get(SESSION_COOKIE, ""))
        set_cookie(page, SESSION_COOKIE, token, self.logins.settings)
        return page

    def _let_go(self, request: web.Request) -> None:
        with self.db:
            request[VISITOR].desk(self.db).let_go()

    def _own_account(self, request: web.Request) -> str:
        user = request[VISITOR].user
        if not (user and user.name and user.login == "account"):
            raise web.HTTPForbidden(text="You did not sign in with a password of your own.")
        return user.name


def _go(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})


def _referring_page(request: web.Request) -> str:
    return own_path(re.sub(r"^https?://[^/]*", "", request.headers.get("Referer", "")))


def _is_browser(request: web.Request) -> bool:
    """Some HTTP libraries send one of the two headers. Browsers send both."""
    agent = request.headers.get("User-Agent", "")
    return agent.startswith("Mozilla/") and "Accept-Language" in request.headers
