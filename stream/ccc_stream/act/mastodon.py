"""Reports a status to Mastodon's moderators, and resolves that report on an undo.

Its API cannot hide or delete another account's status. What it can do, such as silencing, hits the
whole account, which a verdict on one post does not call for.
"""

from collections.abc import AsyncIterator

import aiohttp
from pydantic import BaseModel

from ccc_core.formats.mastodon import OWN_REPORT
from ccc_core.records.actions import Action
from ccc_stream.act.bearer_api import BearerApi, check_address
from ccc_stream.act.calls import Absent

_PAGE = 100


class _Entity(BaseModel):
    id: int


class _Status(BaseModel):
    account: _Entity
    url: str | None


class _Report(_Entity):
    comment: str


class MastodonForum:
    def __init__(self, session: aiohttp.ClientSession, site: str, token: str) -> None:
        self._api = BearerApi(session, site, token, "Mastodon")
        self._account: _Entity | None = None

    async def __call__(self, action: Action) -> None:
        if action.action == "keep":
            return
        number = self._api.native_id(action, "")
        subject = f"{OWN_REPORT} status {number} "
        standing = [each async for each in self._reports() if each.comment.startswith(subject)]
        if action.action == "restore":
            for report in standing:
                await self._api.ask(_Entity, "POST", f"v1/admin/reports/{report.id}/resolve")
        elif not standing:
            await self._report(action, number, subject)

    async def _report(self, action: Action, number: str, subject: str) -> None:
        try:
            status = await self._api.ask(_Status, "GET", f"v1/statuses/{number}")
        except Absent as error:
            raise Absent(f"{error}; the status may be deleted, or private") from None
        check_address(action, status.url)
        why = "was judged toxic" if action.verdict else "scored as abuse, and awaits a verdict"
        why += f" under the rule “{action.broken_rule.name}”" if action.broken_rule else ""
        comment = f"{subject}{why} (action {action.action_id})"
        # A moderator may have dealt with the report before this repeat of its action.
        async for report in self._reports(resolved="true", target_account_id=status.account.id):
            if report.comment == comment:
                return
        about = {"account_id": str(status.account.id), "status_ids": [number]}
        fields = about | {"comment": comment, "category": "other", "forward": False}
        await self._api.ask(_Entity, "POST", "v1/reports", json=fields)

    async def _reports(self, **filters: str | int) -> AsyncIterator[_Report]:
        """Our account's, newest first. With no filter they are the open ones."""
        if self._account is None:
            self._account = await self._api.ask(_Entity, "GET", "v1/accounts/verify_credentials")
        query = filters | {"account_id": self._account.id, "limit": _PAGE}
        while True:
            page = await self._api.ask(list[_Report], "GET", "v1/admin/reports", params=query)
            for report in page:
                yield report
            if len(page) < _PAGE:
                return
            query["max_id"] = page[-1].id
