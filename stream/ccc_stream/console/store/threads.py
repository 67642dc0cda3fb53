"""A post's thread as it reads now, which may be later than its decision."""

import math
import time

from ccc_core.records import Decision, Withdrawal
from ccc_core.records.decisions import Ancestor, fingerprint
from ccc_stream.console.store import items, posts
from ccc_stream.console.store.database import Database


def is_deleted(db: Database, comment_id: str | None) -> bool:
    query = "SELECT 1 FROM standing WHERE comment_id = ? AND reason = 'deleted'"
    return bool(db.execute(query, [comment_id]).fetchone())


def note_revision(db: Database, record: Withdrawal) -> None:
    assert record.revised
    later = "SELECT 1 FROM standing WHERE comment_id = ? AND coalesce(revision > ?, 1)"
    if not db.execute(later, [record.comment_id, record.revision]).fetchone():
        db.execute(
            """INSERT OR REPLACE INTO revised (comment_id, revision, heard_at, ancestor)
            VALUES (?, ?, ?, ?)""",
            [record.comment_id, record.revision, time.time(), record.revised.model_dump_json()],
        )


def up_to_date(db: Database, decision: Decision) -> Decision:
    context = decision.context
    known = context.ancestors
    if context.status == "deleted":
        known = (Ancestor(id=decision.parent_id, text=None),)
    ancestors = tuple(_newer(db, each.id, decision.revision) or each for each in known)
    if ancestors == known:
        return decision
    changes = {"ancestors": ancestors, "status": "found"}
    return decision.model_copy(update={"context": context.model_copy(update=changes)})


def seen(decision: Decision) -> str:
    """Changes whenever a moderator would have to read the post or its thread again."""
    above = [(each.text, each.links) for each in decision.context.ancestors]
    return fingerprint(items.text_digest(decision), above)


def edited_since(db: Database, decision: Decision) -> Ancestor | None:
    """The post, if it no longer reads as in that decision. Its text is None if it is not kept."""
    newer, own = _newer(db, decision.comment_id, decision.revision), decision.as_ancestor()
    if newer and (newer.text, newer.links) != (own.text, own.links):
        return newer
    return Ancestor(id=own.id, text=None) if posts.reads_otherwise(db, decision) else None


def kept(db: Database, comment_id: str) -> Ancestor | None:
    """The newest text that the file has of a post, be it only above another."""
    if own := _newer(db, comment_id, -math.inf):
        return own
    query = """SELECT decision FROM ancestors JOIN items ON id = item
        WHERE ancestors.comment_id = ? ORDER BY item DESC LIMIT 1"""
    for (stored,) in db.execute(query, [comment_id]):
        above = Decision.model_validate_json(stored).context.ancestors
        return next((each for each in above if each.id == comment_id), None)
    return None


def _newer(db: Database, comment_id: str | None, revision: float) -> Ancestor | None:
    """A thread's posts share a partition, so their revisions can be compared."""
    query = "SELECT revision, ancestor FROM revised WHERE comment_id = ?"
    versions = [(at, Ancestor.model_validate_json(a)) for at, a in db.execute(query, [comment_id])]
    if comment_id and (flagged := items.newest(db, comment_id)):
        versions.append((flagged.revision, flagged.as_ancestor()))
    at, ancestor = max(versions, key=lambda version: version[0], default=(revision, None))
    return ancestor if at > revision else None
