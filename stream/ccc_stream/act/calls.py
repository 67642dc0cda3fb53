"""One HTTP call to the forum, and what its failure means."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp

from ccc_core.records.actions import Action

Forum = Callable[[Action], Awaitable[None]]
"""Carries an action out, or raises `Unavailable` or `Refused`. A repeat has to be harmless."""

_PASSING = (408, 409, 425, 429)
# A proxy gave up on the forum, which may still be at work.
_UNANSWERED = (502, 504, 524)
# With redirects, what a site answers while it is being deployed.
_ABSENT = (404, 405)
_LONGEST_RETRY_AFTER = 3600


class Unavailable(Exception):
    """The forum may take the action later."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Unanswered(Unavailable):
    """The forum may also have taken it, or may yet do so."""


class Refused(Exception):
    """Only a person can mend this."""

    def __init__(self, cause: str, answer: bytes = b"") -> None:
        super().__init__(cause)
        self.answer = answer


class Absent(Refused):
    """Nothing of the forum's is at that address, which during a deploy mends itself."""


async def call(session: aiohttp.ClientSession, method: str, url: str, **options: Any) -> bytes:
    """The answer's body. A redirect is a refusal, or the secret would go where it points."""
    try:
        async with session.request(method, url, allow_redirects=False, **options) as reply:
            body = await reply.read()
    except (aiohttp.ClientError, TimeoutError) as error:
        kind = Unavailable if isinstance(error, aiohttp.ClientConnectorError) else Unanswered
        raise kind(f"the forum gave no answer ({type(error).__name__})") from None
    status = reply.status
    cause = f"the forum answered {method} with status {status}"
    if status >= 500 or status in _PASSING:
        wait = _seconds(reply.headers.get("Retry-After", ""), reply.headers.get("Date"))
        raise (Unanswered if status in _UNANSWERED else Unavailable)(cause, wait)
    if status >= 300:
        raise (Absent if status < 400 or status in _ABSENT else Refused)(cause, body)
    return body


def _seconds(retry_after: str, date: str | None = None) -> float:
    """A date is read against the forum's own clock, if it gives that."""
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return min(int(retry_after), _LONGEST_RETRY_AFTER)
        now = parsedate_to_datetime(date).timestamp() if date else time.time()
        return min(parsedate_to_datetime(retry_after).timestamp() - now, _LONGEST_RETRY_AFTER)
    return 0
