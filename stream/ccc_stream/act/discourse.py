"""Hides and restores posts, and closes topics, through Discourse's API.

It has a route that unhides a post, and none that hides one. A flag from staff that takes action
does so. Deleting would send us a delete, and so take the post out of the console.
"""

from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError

from ccc_core.errors import CccError
from ccc_core.formats.common import site_of
from ccc_core.records.actions import Action
from ccc_stream.act import reasons
from ccc_stream.act.calls import Absent, Refused, call

_INAPPROPRIATE = "4"


class _Notice(BaseModel):
    raw: str = ""


class _Post(BaseModel):
    topic_id: int
    post_number: int
    hidden: bool = False
    deleted_at: str | None = None
    notice: _Notice | None = None


class DiscourseForum:
    def __init__(self, session: aiohttp.ClientSession, site: str, key: str, user: str) -> None:
        if not (key.isascii() and key.isprintable()):
            raise CccError("CCC_ACTION_SECRET should be one of Discourse's API keys")
        self._session, self._site = session, site.rstrip("/")
        self._headers = {"Api-Key": key, "Api-Username": user, "Accept": "application/json"}

    async def __call__(self, action: Action) -> None:
        if action.action == "keep" and not action.lock_thread:
            return
        number = self._native_id(action)
        post = _read(await self._call("GET", f"posts/{number}.json"))
        if action.comment_id.rpartition("/")[2] != f"{post.topic_id}:{post.post_number}":
            raise Refused("the forum's post with this id has moved, or is another post")
        try:
            if action.action != "keep" and not post.deleted_at:
                if post.hidden != (action.action == "hide"):
                    await self._change(action, number)
                await self._explain(action, number, post.notice)
        finally:
            # Discourse often refuses a second flag, which must not keep the topic open.
            if action.lock_thread:
                closed = {"status": "closed", "enabled": "true"}
                await self._call("PUT", f"t/{post.topic_id}/status.json", data=closed)

    async def _explain(self, action: Action, number: str, notice: _Notice | None) -> None:
        """A flag takes no reason, so that goes into the staff notice, unless staff wrote one."""
        shown = notice.raw if notice else ""
        wanted = reasons.in_public(action) if action.broken_rule else ""
        if shown != wanted and (not shown or shown.startswith(reasons.JUDGED)):
            await self._call("PUT", f"posts/{number}/notice.json", data={"notice": wanted})

    async def _change(self, action: Action, number: str) -> None:
        flag = {"id": number, "post_action_type_id": _INAPPROPRIATE}
        if action.action == "hide":
            answer = await self._call(
                "POST", "post_actions.json", data=flag | {"take_action": "true"}
            )
            if not _read(answer).hidden:
                raise Refused("the post was flagged and not hidden; CCC_ACTION_USER must be staff")
        else:
            await self._call("PUT", f"posts/{number}/unhide.json")
            # An account cannot flag a post twice, and may take a flag back only for some minutes.
            with suppress(Refused):
                await self._call("DELETE", f"post_actions/{number}.json", params=flag)

    def _native_id(self, action: Action) -> str:
        if not (action.native_id and action.native_id.isascii() and action.native_id.isdecimal()):
            raise Refused("the post's event gave no native_id that Discourse would know")
        if not self._is_ours(action):
            raise Refused("the post is on another site than CCC_ACTION_URL")
        return action.native_id

    def _is_ours(self, action: Action) -> bool:
        """Sites may differ only in their port or their folder."""
        ours = site_of(self._site)
        if action.url:
            return site_of(action.url).startswith((f"{ours}/t/", f"{ours}/p/"))
        return site_of(action.id_scope or action.comment_id.rpartition("/")[0]) in ("", ours)

    async def _call(self, method: str, path: str, **options: Any) -> bytes:
        url = f"{self._site}/{path}"
        return await call(self._session, method, url, headers=self._headers, **options)


def _read(body: bytes) -> _Post:
    try:
        return _Post.model_validate_json(body)
    except ValidationError:
        raise Absent("the answer is not a post of Discourse's; check CCC_ACTION_URL") from None
