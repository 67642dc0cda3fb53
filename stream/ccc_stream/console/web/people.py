"""The admins' pages of accounts. Each form does one thing, to the account that its page names."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from ccc_core.errors import CccError
from ccc_stream.console.accounts import Account, key_of
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.account_forms import AccountForm, Named, NewAccountForm
from ccc_stream.console.web.forms import address
from ccc_stream.console.web.guard import VISITOR, for_admins
from ccc_stream.console.web.logins import Logins
from ccc_stream.console.web.rendering import Renderer
from ccc_stream.console.web.sessions import Sessions


@dataclass(frozen=True)
class People:
    logins: Logins
    render: Renderer
    db: Database

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/people", for_admins(self.everyone)),
            web.post("/people", for_admins(self.add)),
            web.get("/people/account", for_admins(self.account)),
            web.post("/people/account", for_admins(self.change)),
            web.get("/people/remove", for_admins(self.ask_to_remove)),
            web.post("/people/remove", for_admins(self.remove)),
            *self._sessions.routes(),
        ]

    async def ask_to_sign_in(self, request: web.Request) -> web.Response:
        return await self._sessions.ask_who_it_is(request)

    async def everyone(self, request: web.Request) -> web.Response:
        return self._page(request, "people.html", typed=None)

    async def add(self, request: web.Request) -> web.Response:
        form = NewAccountForm.read(await request.post())
        password = form.password if self._has_passwords else None
        try:
            await asyncio.to_thread(self.logins.accounts.save, form.name, form.role, password)
        except CccError as error:
            return self._page(request, "people.html", error, typed=form)
        raise web.HTTPSeeOther("/people?notice=saved")

    async def account(self, request: web.Request) -> web.Response:
        return self._page_of(self._named(request), request, "account.html")

    async def change(self, request: web.Request) -> web.Response:
        account, form = self._named(request), AccountForm.read(await request.post())
        try:
            await asyncio.to_thread(
                self.logins.accounts.change, account.name, role=form.role, password=form.password
            )
        except CccError as error:
            return self._page_of(account, request, "account.html", error)
        steps_down = form.role == "moderator" and _is_own(account, request)
        raise web.HTTPSeeOther(address("/" if steps_down else "/people", notice="saved"))

    async def ask_to_remove(self, request: web.Request) -> web.Response:
        return self._page_of(self._named(request), request, "remove.html")

    async def remove(self, request: web.Request) -> web.Response:
        account = self._named(request)
        try:
            self.logins.accounts.remove(account.name)
        except CccError as error:
            return self._page_of(account, request, "remove.html", error)
        raise web.HTTPSeeOther("/" if _is_own(account, request) else "/people?notice=removed")

    @property
    def _sessions(self) -> Sessions:
        return Sessions(self.logins, self.render, self.db)

    @property
    def _has_passwords(self) -> bool:
        return not self.logins.settings.console_user_header

    def _named(self, request: web.Request) -> Account:
        if account := self.logins.accounts.find(Named.read(request.query).name):
            return account
        raise web.HTTPSeeOther("/people?notice=no_account")

    def _page_of(
        self, account: Account, request: web.Request, template: str, error: CccError | None = None
    ) -> web.Response:
        is_own = _is_own(account, request)
        return self._page(request, template, error, account=account, is_own=is_own)

    def _page(
        self, request: web.Request, template: str, error: CccError | None = None, **facts: object
    ) -> web.Response:
        return self.render(
            request,
            template,
            status=400 if error else 200,
            problem=error and f"Nothing was changed: {error}.",
            accounts=self.logins.accounts.all(),
            has_passwords=self._has_passwords,
            **facts,
        )


def _is_own(account: Account, request: web.Request) -> bool:
    return key_of(account.name) == request[VISITOR].person
