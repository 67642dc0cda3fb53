"""Removes and restores posts and comments through version 3 of Lemmy's API."""

from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from ccc_core.records.actions import Action
from ccc_stream.act.bearer_api import BearerApi, check_address
from ccc_stream.act.calls import Refused, Unavailable

# Lemmy answers nearly every failure with status 400.
_PASSING = ("rate_limit_error", "too_many_requests")


class _Post(BaseModel):
    ap_id: str
    removed: bool
    deleted: bool


class _Answer(BaseModel):
    post: _Post = Field(
        validation_alias=AliasChoices(
            AliasPath("comment_view", "comment"), AliasPath("post_view", "post")
        )
    )


class _Failure(BaseModel):
    error: str = Field(pattern=r"^[a-z_]{1,80}$")


class LemmyForum:
    def __init__(self, session: aiohttp.ClientSession, site: str, token: str) -> None:
        self._api = BearerApi(session, site, token, "Lemmy")

    async def __call__(self, action: Action) -> None:
        if action.action == "keep":
            return
        number = int(self._api.native_id(action, "comment:", "post:"))
        kind = action.comment_id.rpartition("/")[2].partition(":")[0]
        post = await self._ask("GET", kind, params={"id": number})
        check_address(action, post.ap_id)
        removed = action.action == "hide"
        # Each call adds a line to the public log. A deleted comment can be neither removed nor
        # restored.
        if post.removed == removed or (post.deleted and kind == "comment"):
            return
        fields = {f"{kind}_id": number, "removed": removed, "reason": _reason(action)}
        await self._ask("POST", f"{kind}/remove", json=fields)

    async def _ask(self, method: str, path: str, **options: Any) -> _Post:
        try:
            return (await self._api.ask(_Answer, method, f"v3/{path}", **options)).post
        except Refused as refusal:
            with suppress(ValidationError):
                code = _Failure.model_validate_json(refusal.answer).error
                failure = Unavailable if code in _PASSING else Refused
                raise failure(f"{refusal}: {code}") from None
            raise


def _reason(action: Action) -> str:
    """Anyone can read it, so it names no moderator."""
    if action.action == "restore":
        return "Restored after review"
    return "Judged toxic by a moderator" if action.verdict else "Held until a moderator has read it"
