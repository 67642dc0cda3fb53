"""Keeps what is old or erased out of the file."""

import time
from datetime import timedelta

from ccc_stream.mirror.database import Database as Database

DAY = 86_400
TRAFFIC_DAYS = 7


def sweep(db: Database, retention: timedelta, markers: timedelta) -> None:
    """Forgets what is old, but never a flagged post that waits, nor a two-step rating."""
    old = [time.time() - retention.total_seconds()]
    db.execute("DELETE FROM traffic WHERE day < ?", [time.time() // DAY - TRAFFIC_DAYS])
    db.execute("DELETE FROM handouts WHERE handed_at < ?", old)
    db.execute(
        """DELETE FROM items WHERE decided_at < :old
        AND (NOT waiting OR lane IN (SELECT id FROM lanes WHERE route = 'allow'))
        AND NOT EXISTS (
            SELECT 1 FROM verdicts WHERE comment_id = items.comment_id
            AND (judged_at >= :old OR json_extract(record, '$.verdict_alone') IS NOT NULL)
        )""",
        {"old": old[0]},
    )
    unshown = "comment_id NOT IN (SELECT comment_id FROM ancestors)"
    db.execute(f"DELETE FROM revised WHERE heard_at < ? AND {unshown}", old)
    has_no_item = "comment_id NOT IN (SELECT comment_id FROM items)"
    db.execute(f"DELETE FROM notes WHERE {has_no_item}")
    forgotten = [time.time() - max(retention, markers).total_seconds()]
    db.execute(f"DELETE FROM standing WHERE heard_at < ? AND {has_no_item}", forgotten)
    db.execute(f"DELETE FROM history WHERE at < ? AND {has_no_item}", forgotten)
