"""Keeps what is old out of the file."""

import time
from collections.abc import Iterator, Mapping
from datetime import timedelta

from ccc_stream.console.store.database import DAY, Database
from ccc_stream.console.store.traffic import TRAFFIC_DAYS

_ROWS_PER_STEP = 2_000


def _lacks(other: str, table: str) -> str:
    return f"NOT EXISTS (SELECT 1 FROM {other} WHERE comment_id = {table}.comment_id)"


# Each table, the column by which it is gone through, and which rows go.
_OLD = (
    ("traffic", "day", "day < :first_day"),
    ("handouts", "person", "handed_at < :old"),
    ("exchanges", "place", "person NOT IN (SELECT person FROM handouts WHERE held_until NOTNULL)"),
    ("recalls", "comment_id", "asked_at < :old"),
    (
        "items",
        "id",
        """decided_at < :old
        AND (NOT waiting OR lane IN (SELECT id FROM lanes WHERE route = 'allow'))
        AND NOT EXISTS (
            SELECT 1 FROM verdicts WHERE comment_id = items.comment_id
            AND (judged_at >= :old OR json_extract(record, '$.verdict_alone') IS NOT NULL)
        )""",
    ),
    (
        "revised",
        "rowid",
        f"heard_at < :old AND {_lacks('ancestors', 'revised')} AND {_lacks('items', 'revised')}",
    ),
    ("notes", "rowid", _lacks("items", "notes")),
    ("glimpses", "comment_id", _lacks("items", "glimpses")),
    ("standing", "comment_id", f"heard_at < :forgotten AND {_lacks('items', 'standing')}"),
    (
        "history",
        "comment_id",
        f"iif(event NOTNULL, at < :audited, at < :forgotten AND {_lacks('items', 'history')})",
    ),
    # An erasure finds the audit's rows through their posts.
    (
        "posts",
        "id",
        f"decided_at < :old AND {_lacks('items', 'posts')} AND {_lacks('history', 'posts')}",
    ),
    ("draws", "comment_id", _lacks("posts", "draws")),
    ("authors", "id", "NOT EXISTS (SELECT 1 FROM posts WHERE author = authors.id)"),
)


def sweep(
    db: Database, retention: timedelta, markers: timedelta, audit: timedelta
) -> Iterator[None]:
    """Spares flagged posts that wait, and two-step ratings. It yields between steps."""
    spans = {"old": retention, "forgotten": max(retention, markers), "audited": audit}
    times = {name: time.time() - span.total_seconds() for name, span in spans.items()}
    times["first_day"] = time.time() // DAY - TRAFFIC_DAYS
    for table, column, condition in _OLD:
        yield from _delete(db, table, column, condition, times)


def _delete(
    db: Database, table: str, column: str, condition: str, values: Mapping[str, float]
) -> Iterator[None]:
    (first,) = db.execute(f"SELECT min({column}) FROM {table}").fetchone()
    while first is not None:
        step = f"SELECT {column} AS at FROM {table} WHERE {column} >= ? ORDER BY 1 LIMIT ?"
        (last,) = db.execute(f"SELECT max(at) FROM ({step})", [first, _ROWS_PER_STEP]).fetchone()
        with db:
            db.execute(
                f"DELETE FROM {table} WHERE {column} BETWEEN :first AND :last AND {condition}",
                {**values, "first": first, "last": last},
            )
        yield
        query = f"SELECT min({column}) FROM {table} WHERE {column} > ?"
        (first,) = db.execute(query, [last]).fetchone()
