"""The record of who did what to which post, when and why."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from sqlite3 import Row
from typing import NamedTuple

from ccc_stream.console.store.database import Database

COLUMNS = {
    "at": "When it happened, in UTC.",
    "event": "A verdict, its retraction, a hold that began or ended by itself, an action that "
    "followed a verdict, an author's appeal, or a moderator's request for an allowed post.",
    "what": "The verdict, or what the forum was asked: hide, restore or keep.",
    "outcome": "Of a hold or an action: delivered, refused, outdated or replay.",
    "moderator": "Who did it. Empty for a hold, an appeal, and a console with no login.",
    "id": "The post's id.",
    "thread_id": "Its thread's id. Empty for a request that no worker answered.",
    "community": "The part of the forum that it is in.",
    "author": "Who wrote it. Empty once the post is deleted or erased.",
    "reason": "Why the post went to review.",
    "rule": "The policy's rule that sent it there.",
    "broken_rule": "The site's rule that the moderator picked.",
    "lock_thread": "1 if the moderator asked to lock the thread.",
    "verdict_id": "The verdict's id, which its action repeats.",
    "replaces": "The id of the verdict on the same text that this one reviews or retracts.",
    "note": "The moderator's note or the appeal's reason, for as long as the post's text is kept.",
}
TOTALS = "event", "what", "outcome", "broken_rule", "count"
_ROWS_PER_STEP = 2_000
_IN_PERIOD = "event NOTNULL AND at >= :since AND at < :until"
_RESULT = """iif(kind = 'verdict', what, iif(event IN ('hold', 'action'), kind, '')) AS asked,
    iif(event IN ('hold', 'action'), what, '') AS outcome"""


class Period(NamedTuple):
    since: float
    until: float


def in_steps(db: Database, period: Period) -> Iterator[list[Sequence[object]]]:
    """A header, then the events, the oldest first. No query is open between two steps."""
    yield [list(COLUMNS)]
    after = {"at": period.since, "comment": "", "ref": ""}
    while rows := db.execute(
        f"""SELECT ref, at, event, {_RESULT}, who, history.comment_id, thread_id, history.community,
        name, reason, rule, broken_rule, lock_thread, iif(kind = 'verdict', ref, cause), replaces,
        note FROM history LEFT JOIN posts USING (comment_id)
        LEFT JOIN authors ON authors.id = author
        LEFT JOIN notes ON notes.comment_id = history.comment_id AND verdict_id = ref
        WHERE event NOTNULL AND (at, history.comment_id, ref) > (:at, :comment, :ref)
        AND at < :until ORDER BY at, history.comment_id, ref LIMIT {_ROWS_PER_STEP}""",
        after | {"until": period.until},
    ).fetchall():
        yield [_as_cells(row) for row in rows]
        after = {"at": rows[-1]["at"], "comment": rows[-1]["comment_id"], "ref": rows[-1]["ref"]}


def totals(db: Database, period: Period) -> list[Row]:
    return db.execute(
        f"""SELECT event, {_RESULT}, coalesce(broken_rule, '') AS broken_rule, count(*) AS count
        FROM history WHERE {_IN_PERIOD} GROUP BY 1, 2, 3, 4 ORDER BY 1 DESC, 2, 3, 4""",
        period._asdict(),
    ).fetchall()


def _as_cells(row: Row) -> Sequence[object]:
    _, at, *others = row
    when = datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
    return when, *("" if each is None else each for each in others)
