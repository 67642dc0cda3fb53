"""Signing in and out, and the admins' list of accounts."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from ccc_core.errors import CccError
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.account_forms import PersonForm, SignInForm
from ccc_stream.console.web.guard import for_admins, set_cookie
from ccc_stream.console.web.guesses import TooManyGuesses
from ccc_stream.console.web.logins import SESSION_COOKIE, Logins
from ccc_stream.console.web.rendering import Renderer


@dataclass(frozen=True)
class People:
    logins: Logins
    render: Renderer
    db: Database

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/people", for_admins(self.everyone)),
            web.post("/people", for_admins(self.save)),
            web.get("/sign-in", self.ask_to_sign_in),
            web.post("/sign-in", self.sign_in),
            web.post("/sign-out", self.sign_out),
        ]

    async def ask_to_sign_in(self, request: web.Request) -> web.Response:
        is_asked_for = request.path == "/sign-in"
        back = request.raw_path if request.method == "GET" and not is_asked_for else "/"
        page = self.render(request, "sign_in.html", back=back, problem=None)
        if not is_asked_for:
            page.set_status(401)
            if self.logins.is_only_shared_password:
                page.headers["WWW-Authenticate"] = 'Basic realm="Review console", charset="UTF-8"'
        return page

    async def sign_in(self, request: web.Request) -> web.Response:
        form = SignInForm.read(await request.post())
        status, problem, headers = 401, "That name and password do not fit.", {}
        try:
            if token := await self.logins.sign_in(request, form.name, form.password):
                response = web.Response(status=303, headers={"Location": form.back})
                set_cookie(response, SESSION_COOKIE, token, self.logins.settings)
                return response
        except TooManyGuesses as refusal:
            status, problem, headers = 429, str(refusal), {"Retry-After": str(refusal.seconds)}
        page = self.render(request, "sign_in.html", back=form.back, problem=problem)
        page.set_status(status)
        page.headers.update(headers)
        return page

    async def sign_out(self, request: web.Request) -> web.Response:
        self.logins.accounts.close_session(request.cookies.get(SESSION_COOKIE, ""))
        response = web.Response(status=303, headers={"Location": "/sign-in"})
        response.del_cookie(SESSION_COOKIE)
        return response

    async def everyone(self, request: web.Request, problem: str | None = None) -> web.Response:
        accounts = self.logins.accounts.all()
        return self.render(request, "people.html", accounts=accounts, problem=problem)

    async def save(self, request: web.Request) -> web.Response:
        form, accounts = PersonForm.read(await request.post()), self.logins.accounts
        needs_password = not (self.logins.settings.console_user_header or accounts.find(form.name))
        try:
            if form.role == "removed":
                accounts.remove(form.name)
            else:
                password = form.password if form.password or needs_password else None
                await asyncio.to_thread(accounts.save, form.name, form.role, password)
        except CccError as error:
            page = await self.everyone(request, f"Nothing was changed: {error}.")
            page.set_status(400)
            return page
        raise web.HTTPSeeOther("/people?notice=saved")
