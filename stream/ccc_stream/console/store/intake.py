"""From routing records to items, by the consumer's rule."""

import time

from ccc_core.records import Decision, RoutingRecord, Withdrawal
from ccc_stream.console.store import (
    draws,
    exchanges,
    history,
    items,
    posts,
    recalls,
    threads,
    traffic,
)
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.erasure import (
    erase_all,
    erase_nameless_parent,
    erase_post,
    erase_report_reasons,
    without_ancestors,
)
from ccc_stream.mirror.standing import is_overtaken


def take_in(db: Database, record: RoutingRecord) -> None:
    comment, at = record.comment_id, record.decided_at.timestamp()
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
        erase_post(db, comment, at)
        return
    if isinstance(record, Decision):
        # An edit may overtake the decision that says `deleted`, and then reads as a root.
        if record.context.status != "found" and not record.parent_id:
            erase_nameless_parent(db, comment)
        if record.reports:
            erase_report_reasons(db, record)
        keep(db, record)
    items.requeue(db, comment, at)
    items.drop_superseded(db, comment)
    draws.recount(db, comment)
    if record.route in ("allow", "withdrawn"):
        return
    if items.waits_as_flag(db, comment):
        exchanges.take_in(db, comment)
    else:
        history.mark_as_nothing_new(db, record)


def keep(db: Database, decision: Decision) -> None:
    """Every post is indexed, and one that is flagged or sampled is stored whole."""
    posts.note(db, decision)
    if decision.route == "allow" and not decision.sample_weight:
        return
    if decision.sample_weight:
        draws.count(db, decision)
    above = (each.id for each in decision.context.ancestors)
    deleted = {each for each in above if threads.is_deleted(db, each)}
    items.store(db, without_ancestors(decision, deleted))
    recalls.end(db, decision.comment_id)
