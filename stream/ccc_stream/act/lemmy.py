"""Removes, restores and locks through version 3 of Lemmy's API."""

from contextlib import suppress
from typing import Any, TypeVar

import aiohttp
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from ccc_core.records.actions import Action
from ccc_stream.act import reasons
from ccc_stream.act.bearer_api import BearerApi, check_address
from ccc_stream.act.calls import Refused, Unavailable

T = TypeVar("T")

# Lemmy answers nearly every failure with status 400.
_PASSING = ("rate_limit_error", "too_many_requests")


class _Post(BaseModel):
    ap_id: str
    removed: bool
    deleted: bool


class _Thread(BaseModel):
    id: int
    locked: bool = False


class _Answer(BaseModel):
    post: _Post = Field(
        validation_alias=AliasChoices(
            AliasPath("comment_view", "comment"), AliasPath("post_view", "post")
        )
    )
    thread: _Thread = Field(
        validation_alias=AliasChoices(
            AliasPath("comment_view", "post"), AliasPath("post_view", "post")
        )
    )


class _Removal(BaseModel):
    comment_id: int | None = None
    post_id: int | None = None
    reason: str | None = None


class _LogLine(BaseModel):
    removal: _Removal = Field(
        validation_alias=AliasChoices("mod_remove_comment", "mod_remove_post")
    )


class _Log(BaseModel):
    """Newest first."""

    removed_comments: list[_LogLine]
    removed_posts: list[_LogLine]


class _Failure(BaseModel):
    error: str = Field(pattern=r"^[a-z_]{1,80}$")


class LemmyForum:
    def __init__(self, session: aiohttp.ClientSession, site: str, token: str) -> None:
        self._api = BearerApi(session, site, token, "Lemmy")

    async def __call__(self, action: Action) -> None:
        if action.action == "keep" and not action.lock_thread:
            return
        number = int(self._api.native_id(action, "comment:", "post:"))
        kind = action.comment_id.rpartition("/")[2].partition(":")[0]
        view = await self._ask(_Answer, "GET", kind, params={"id": number})
        check_address(action, view.post.ap_id)
        # Each call adds a line to the public log, so none is made that would change nothing.
        if action.action != "keep" and await self._needs(action, kind, number, view.post):
            change = {"removed": action.action == "hide", "reason": reasons.in_public(action)}
            await self._ask(_Answer, "POST", f"{kind}/remove", json={f"{kind}_id": number} | change)
        if action.lock_thread and not view.thread.locked:
            lock = {"post_id": view.thread.id, "locked": True}
            await self._ask(_Answer, "POST", "post/lock", json=lock)

    async def _needs(self, action: Action, kind: str, number: int, post: _Post) -> bool:
        if post.deleted and kind == "comment":
            return False  # It can be neither removed nor restored.
        if post.removed != (action.action == "hide"):
            return True
        if not (post.removed and action.verdict):
            return False
        # A post that we held is removed again, so that the log has the verdict's reason.
        key = f"{kind}_id"
        log = await self._ask(_Log, "GET", "modlog", params={key: number})
        lines = (each.removal for each in log.removed_comments + log.removed_posts)
        last = next((line.reason for line in lines if getattr(line, key) == number), None) or ""
        return last.startswith((reasons.HELD, reasons.JUDGED)) and last != reasons.in_public(action)

    async def _ask(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        try:
            return await self._api.ask(shape, method, f"v3/{path}", **options)
        except Refused as refusal:
            with suppress(ValidationError):
                code = _Failure.model_validate_json(refusal.answer).error
                failure = Unavailable if code in _PASSING else Refused
                raise failure(f"{refusal}: {code}") from None
            raise
