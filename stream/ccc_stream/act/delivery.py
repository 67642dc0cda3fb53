"""Sends the actions that wait, several at a time.

Waits are on the monotonic clock, so that setting the time stalls nothing.
"""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from ccc_core.records.actions import Action
from ccc_core.records.decisions import fingerprint
from ccc_stream.act import ledger, metrics, subjects
from ccc_stream.act.calls import Absent, Forum, Refused, Unanswered, Unavailable
from ccc_stream.act.ledger import LATE_SECONDS
from ccc_stream.mirror.database import Database

log = logging.getLogger(__name__)

AT_ONCE = 8
REFUSALS_THAT_LAST = 3
# About ten minutes of the default backoff, which outlasts a deploy.
ABSENCES_THAT_LAST = 20
_LONGEST_BACKOFF = 60
_IDLE_SECONDS = 0.2


class Delivery:
    def __init__(
        self, db: Database, forum: Forum, backoff_seconds: float, action_seconds: float
    ) -> None:
        self._db, self._forum = db, forum
        self._backoff_seconds, self._action_seconds = backoff_seconds, action_seconds
        self._ended = asyncio.Event()
        self._failures_in_a_row = 0
        self._paused_until = 0.0
        self._in_flight = 0
        with db:
            query = "SELECT comment_id, kind FROM actions WHERE outcome IS NULL AND in_flight"
            for comment_id, kind in db.execute(query).fetchall():
                ledger.note_unanswered(db, comment_id, kind)
            db.execute("UPDATE actions SET in_flight = 0, due_at = 0 WHERE outcome IS NULL")

    async def run(self, may_send: Callable[[], bool]) -> None:
        try:
            async with asyncio.TaskGroup() as attempts:
                while True:
                    self._ended.clear()
                    for row in self.take_due() if may_send() else ():
                        attempts.create_task(self.attempt(row))
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._ended.wait(), _IDLE_SECONDS)
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def take_due(self) -> list[Row]:
        """Each needs an `attempt`. The action of a post in the inbox may no longer be wanted."""
        if time.monotonic() < self._paused_until:
            return []
        rows = self._db.execute(
            """SELECT * FROM actions WHERE outcome IS NULL AND due_at <= ? AND NOT in_flight
            AND comment_id NOT IN (SELECT comment_id FROM inbox) ORDER BY due_at, number LIMIT ?""",
            [time.monotonic(), AT_ONCE - self._in_flight],
        ).fetchall()
        with self._db:
            query = "UPDATE actions SET in_flight = 1 WHERE number = ?"
            self._db.executemany(query, [[row["number"]] for row in rows])
        self._in_flight += len(rows)
        return rows

    async def attempt(self, row: Row) -> None:
        action, failure = subjects.with_names(self._db, row["record"]), None
        try:
            await self._forum(action)
        except (Unavailable, Refused) as error:
            failure = error
        with self._db:
            self._db.execute("UPDATE actions SET in_flight = 0 WHERE number = ?", [row["number"]])
            if failure is None:
                self._delivered(row, action)
            elif isinstance(failure, Unavailable):
                self._unavailable(row, failure)
            else:
                self._refused(row, failure)
        self._in_flight -= 1
        self._ended.set()

    def _delivered(self, row: Row, action: Action) -> None:
        self._failures_in_a_row = 0
        ledger.settle(self._db, row["number"], "delivered")
        ledger.has_happened(self._db, action, row["edition"])
        if wait := self._until_repeat(action):
            anew = {"action_id": fingerprint("again", action.action_id), "lock_thread": False}
            again = action.model_copy(update=anew)
            ledger.queue(self._db, again, row["source"], row["edition"], wait)

    def _until_repeat(self, action: Action) -> float | None:
        """While an opposite call may yet undo the action, it is repeated at growing intervals."""
        now, opposite = time.time(), {"hide": "restore", "restore": "hide"}.get(action.action)
        key, its = [action.comment_id, opposite], "comment_id = ? AND kind = ?"
        self._db.execute(f"UPDATE unanswered SET at = min(at, ?) WHERE {its}", [now, *key])
        for (at,) in self._db.execute(f"SELECT at FROM unanswered WHERE {its}", key):
            if now - at < LATE_SECONDS:
                return max(self._action_seconds, min(2 * float(now - at), LATE_SECONDS / 2))
        return None

    def _unavailable(self, row: Row, failure: Unavailable) -> None:
        if isinstance(failure, Unanswered):
            ledger.note_unanswered(self._db, row["comment_id"], row["kind"])
        self._failures_in_a_row += 1
        self._put_off(row, failure, refusals=0, at_least=failure.retry_after)
        # When the whole forum is down or asks for quiet, the other posts wait as well.
        beyond_chance = self._failures_in_a_row // AT_ONCE
        pause = max(failure.retry_after, beyond_chance and self._backoff(beyond_chance - 1))
        self._paused_until = max(self._paused_until, time.monotonic() + pause)

    def _refused(self, row: Row, failure: Refused) -> None:
        most = ABSENCES_THAT_LAST if isinstance(failure, Absent) else REFUSALS_THAT_LAST
        if row["refusals"] + 1 < most:
            self._put_off(row, failure, row["refusals"] + 1)
        else:
            log.warning("action %s is a dead letter: %s", row["action_id"], failure)
            ledger.settle(self._db, row["number"], "refused", str(failure))

    def _backoff(self, failures: int) -> float:
        longest = min(self._backoff_seconds * 2.0 ** min(failures, 30), _LONGEST_BACKOFF)
        return random.uniform(longest / 2, longest)

    def _put_off(self, row: Row, failure: Exception, refusals: int, at_least: float = 0) -> None:
        metrics.FAILURES.inc()
        log.warning("action %s will be tried again: %s", row["action_id"], failure)
        wait = max(self._backoff(row["failures"]), at_least)
        self._db.execute(
            """UPDATE actions SET failures = failures + 1, refusals = ?, due_at = ?,
            unpublished = unpublished OR failures = 0 WHERE number = ?""",
            [refusals, time.monotonic() + wait, row["number"]],
        )
