"""What the forms of signing in and of accounts may say."""

import re
from typing import Annotated, Self

from aiohttp import web
from pydantic import AfterValidator, Json

from ccc_stream.console.accounts import Role
from ccc_stream.console.web.forms import Fields

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def own_path(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


OwnPath = Annotated[str, AfterValidator(own_path)]


class Unsent(Fields, frozen=True):
    """A form that was not acted on. It travels in the page, until someone sends it again."""

    action: OwnPath
    fields: dict[str, str]
    passwords: tuple[str, ...]
    """The names of its password fields. No page repeats what was typed there."""

    @classmethod
    async def of(cls, request: web.Request) -> Self:
        try:
            posted = await request.post()
        except (ValueError, LookupError):
            raise web.HTTPBadRequest(text="The form cannot be read.") from None
        fields = {name: str(value) for name, value in posted.items() if name != "token"}
        passwords = [name for name in fields if name.endswith("password")]
        kept = {name: value for name, value in fields.items() if name not in passwords}
        return cls.read({"action": request.raw_path, "fields": kept, "passwords": passwords})


class SignInForm(Fields, frozen=True):
    name: str
    password: str
    back: OwnPath = "/"
    unsent: Json[Unsent] | None = None


class Named(Fields, frozen=True):
    name: str


class NewAccountForm(Fields, frozen=True):
    name: str
    role: Role
    password: str = ""


class AccountForm(Fields, frozen=True):
    """What it does not name stays as it is."""

    role: Role | None = None
    password: str | None = None


class OwnPasswordForm(Fields, frozen=True):
    current_password: str
    new_password: str
    repeated_password: str
