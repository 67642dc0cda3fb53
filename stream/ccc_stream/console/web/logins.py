"""Who is asking: by a proxy's header, a session, or HTTP Basic."""

import asyncio
import hmac
from base64 import b64decode
from contextlib import suppress
from typing import Literal, NamedTuple

from aiohttp import web

from ccc_stream.console.accounts import LONGEST_NAME, Accounts, digest, key_of
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.web.guesses import Guesses

SESSION_COOKIE = "ccc_session"
SIGNED_OUT = "ended"


class User(NamedTuple):
    name: str | None
    """None where the console has no login."""
    is_admin: bool
    login: Literal["account", "shared_password", "proxy"] | None = None


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(digest(given), digest(expected))


class Logins:
    def __init__(self, settings: ConsoleSettings) -> None:
        self.accounts = Accounts(settings.accounts_file)
        self.settings, self._shared_password = settings, settings.password()
        self._guesses = Guesses()
        self._verified: dict[tuple[str, str], str] = {}
        # Each hash takes 64 MiB.
        self._hashing = asyncio.Lock()

    @property
    def is_only_shared_password(self) -> bool:
        return self._shared_password is not None and not self.accounts.all()

    async def user(self, request: web.Request) -> User | None:
        if header := self.settings.console_user_header:
            return self.named(self._from_proxy(request, header))._replace(login="proxy")
        token = request.cookies.get(SESSION_COOKIE, "")
        name, proof = self.accounts.session(token) or ("", "")
        if (credential := name and self._credential(name)) and same(
            proof, digest(token + credential)
        ):
            return self.named(name)
        if not (self._shared_password or self.accounts.all() or self.settings.exposed_hosts()):
            return User(None, is_admin=True)
        # A browser that once learnt a Basic login goes on sending it after its session ends.
        if token:
            return None
        with suppress(ValueError):
            encoded = request.headers.get("Authorization", "").removeprefix("Basic ")
            name, password = b64decode(encoded).decode().split(":", 1)
            if await self.is_right(request, name, password):
                return self.named(name)
        return None

    def open_session(self, name: str) -> str:
        """Gives its token."""
        return self.accounts.open_session(name, self._credential(name) or "")

    def named(self, name: str) -> User:
        """Until there are accounts, there is nobody to be less than an admin."""
        if account := self.accounts.find(name):
            return User(account.name, account.role == "admin", "account")
        return User(name.strip(), not self.accounts.all(), "shared_password")

    def _credential(self, name: str) -> str | None:
        """The shared password never opens an account."""
        return (
            self.accounts.password_hash(name) if self.accounts.find(name) else self._shared_password
        )

    async def is_right(self, request: web.Request, name: str, password: str) -> bool:
        """Raises `TooManyGuesses`."""
        if not (0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()):
            return False
        key, credential = key_of(name), self._credential(name)
        # Basic sends the password with every request, and hashing it each time would be slow.
        proof, address = digest(f"{credential} {password}"), self._address(request)
        if self._verified.get((address, key)) == proof:
            return True
        # One wrong try ends that shortcut, or it would answer any number of guesses.
        self._verified.pop((address, key), None)
        guess = self._guesses.count(key, address)
        if self._shared_password and not self.accounts.find(name):
            is_right = same(password, self._shared_password)
        else:
            async with self._hashing:
                is_right = await asyncio.to_thread(self.accounts.verify, name, password)
        if is_right:
            self._guesses.forgive(guess)
            self._verified[address, key] = proof
        return is_right

    def _address(self, request: web.Request) -> str:
        remote = request.remote or ""
        forwarded = ",".join(request.headers.getall("X-Forwarded-For", [])).rpartition(",")[2]
        return forwarded.strip() if forwarded and self.settings.is_proxy(remote) else remote

    def _from_proxy(self, request: web.Request, header: str) -> str:
        if not self.settings.is_proxy(request.remote or ""):
            cause = f"{request.remote} is not in CCC_CONSOLE_PROXIES"
            raise web.HTTPForbidden(text=f"Open the console through its proxy: {cause}.")
        names = request.headers.getall(header, [])
        if len(names) != 1 or not names[0].strip():
            raise web.HTTPForbidden(text=f"The proxy has to name one user in the header {header}.")
        return names[0].encode(errors="replace").decode()
