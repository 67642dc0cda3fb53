"""From routing records to items, by the consumer's rule."""

import time

from ccc_core.records import Decision, RoutingRecord, Withdrawal
from ccc_stream.console.store import history, items, threads, traffic
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.erasure import (
    erase_all,
    erase_nameless_parent,
    erase_post,
    without_ancestors,
)
from ccc_stream.mirror.standing import is_overtaken


def take_in(db: Database, record: RoutingRecord) -> None:
    comment = record.comment_id
    if isinstance(record, Withdrawal) and record.erased:
        erase_all(db, record.erased)
        return
    if isinstance(record, Withdrawal) and record.revised:
        threads.note_revision(db, record)
    if is_overtaken(db, record):
        return
    known = db.execute("SELECT 1 FROM standing WHERE comment_id = ?", [comment])
    if isinstance(record, Decision) and not known.fetchone():
        traffic.count(db, record)
    db.execute(
        "INSERT OR REPLACE INTO standing VALUES (?, ?, ?, ?, ?, ?)",
        [comment, record.decision_id, record.revision, record.route, record.reason, time.time()],
    )
    history.add_record(db, record)
    if record.reason == "deleted":
        erase_post(db, comment)
        return
    if isinstance(record, Decision) and record.context.status == "deleted" and not record.parent_id:
        erase_nameless_parent(db, comment)
    if isinstance(record, Decision) and (record.route != "allow" or record.sample_weight):
        above = (each.id for each in record.context.ancestors)
        deleted = {each for each in above if threads.is_deleted(db, each)}
        items.store(db, without_ancestors(record, deleted))
    items.drop_superseded(db, comment)
    items.requeue(db, comment)
