"""A forum's JSON API behind a bearer token."""

from typing import Any, TypeVar

import aiohttp
from pydantic import TypeAdapter, ValidationError

from ccc_core.errors import CccError
from ccc_core.formats.common import site_of
from ccc_core.records.actions import Action
from ccc_stream.act.calls import Absent, Refused, call

T = TypeVar("T")


class BearerApi:
    def __init__(self, session: aiohttp.ClientSession, site: str, token: str, name: str) -> None:
        if not (token.isascii() and token.isprintable()):
            raise CccError(f"CCC_ACTION_SECRET should be an account's token on {name}")
        self._session, self._site, self._name = session, site.rstrip("/"), name
        self._headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}

    async def ask(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        url = f"{self._site}/api/{path}"
        body = await call(self._session, method, url, headers=self._headers, **options)
        try:
            return TypeAdapter(shape).validate_json(body)
        except ValidationError:
            raise Absent(f"the answer is not one of {self._name}'s; check CCC_ACTION_URL") from None

    def native_id(self, action: Action, *prefixes: str) -> str:
        """The post's number, which its `comment_id` has to give too, after one of `prefixes`."""
        number, (scope, _, name) = action.native_id or "", action.comment_id.rpartition("/")
        is_number = number.isascii() and number.isdecimal()
        if not (is_number and name in [prefix + number for prefix in prefixes]):
            raise Refused(f"the post's event gave no native_id that {self._name} would know")
        if scope and site_of(scope) != site_of(self._site):
            raise Refused("the post is on another site than CCC_ACTION_URL")
        return number


def check_address(action: Action, address: str | None) -> None:
    """Each server numbers posts for itself, and only the address is the same on all."""
    if action.url and action.url != address:
        raise Refused("the forum's post with this id is another post; check CCC_ACTION_URL")
