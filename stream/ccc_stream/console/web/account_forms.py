"""What the forms of signing in and of accounts may say."""

import re
from typing import Literal

from pydantic import field_validator

from ccc_stream.console.accounts import Role
from ccc_stream.console.web.forms import Fields

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class SignInForm(Fields, frozen=True):
    name: str
    password: str
    back: str = "/"

    @field_validator("back")
    @classmethod
    def _on_this_site(cls, back: str) -> str:
        return back if _OWN_PATH.fullmatch(back) else "/"


class PersonForm(Fields, frozen=True):
    name: str
    role: Role | Literal["removed"]
    password: str = ""
