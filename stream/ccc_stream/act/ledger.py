"""The actions that wait, and what each one tells us about its post's state on the forum."""

import time
from sqlite3 import Row

from ccc_core.records.actions import Action, Outcome
from ccc_stream.act.subjects import NAMES
from ccc_stream.mirror.database import Database

# For this long, a call that got no answer may still be carried out.
LATE_SECONDS = 600


def last(db: Database, comment_id: str) -> Row | None:
    """The post's action that waits, or else the last that the forum took or refused."""
    row: Row | None = db.execute(
        """SELECT * FROM actions WHERE comment_id = ? AND outcome IS NOT 'outdated'
        ORDER BY number DESC""",
        [comment_id],
    ).fetchone()
    return row


def add(db: Database, action: Action, source: str, edition: int, wait: float = 0) -> int:
    row = action.action_id, action.comment_id, action.action, edition
    times = time.time(), wait and time.monotonic() + wait, wait > 0
    added = db.execute(
        """INSERT INTO actions (action_id, comment_id, kind, edition, record, source, planned_at,
        due_at, is_precaution) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [*row, action.model_dump_json(exclude=NAMES), source, *times],
    )
    assert added.lastrowid
    return added.lastrowid


def queue(db: Database, action: Action, source: str, edition: int, wait: float = 0) -> int:
    """It takes the place of the post's earlier actions."""
    drop(db, action.comment_id)
    may_have_happened(db, action)
    if action.action == "hide":
        db.execute("UPDATE posts SET hidden_in = NULL WHERE comment_id = ?", [action.comment_id])
    elif action.action == "restore":
        db.execute("UPDATE posts SET may_be_hidden = 1 WHERE comment_id = ?", [action.comment_id])
    return add(db, action, source, edition, wait)


def drop(db: Database, comment_id: str) -> None:
    if (row := last(db, comment_id)) and row["outcome"] is None:
        settle(db, row["number"], "outdated")
    db.execute(
        "DELETE FROM actions WHERE comment_id = ? AND is_echoed AND NOT unpublished", [comment_id]
    )


def settle(db: Database, number: int, outcome: Outcome, cause: str | None = None) -> None:
    query = "UPDATE actions SET outcome = ?, cause = ?, unpublished = 1 WHERE number = ?"
    db.execute(query, [outcome, cause, number])


def may_have_happened(db: Database, action: Action) -> None:
    if action.action == "hide":
        held_for = None if action.verdict else action.decision_id
        db.execute(
            """UPDATE posts SET may_be_hidden = 1, hidden_text = ?, held_for = coalesce(?, held_for)
            WHERE comment_id = ?""",
            [action.text_digest, held_for, action.comment_id],
        )
    elif action.action == "restore":
        db.execute("UPDATE posts SET hidden_in = NULL WHERE comment_id = ?", [action.comment_id])


def has_happened(db: Database, action: Action, edition: int) -> None:
    note_lock(db, action)
    changes = {
        "hide": "hidden_in = :edition",
        "restore": "may_be_hidden = 0, hidden_in = NULL, hidden_text = NULL, held_for = NULL",
    }
    if change := changes.get(action.action):
        db.execute(
            f"""UPDATE posts SET {change}, last_delivered = :action_id
            WHERE comment_id = :comment_id""",
            dict(action) | {"edition": edition},
        )


def note_lock(db: Database, delivered: Action) -> None:
    if delivered.lock_thread:
        db.execute(
            """INSERT INTO locks VALUES (?, ?)
            ON CONFLICT (comment_id) DO UPDATE SET up_to = max(up_to, excluded.up_to)""",
            [delivered.comment_id, delivered.caused_at.timestamp()],
        )


def locked_up_to(db: Database, comment_id: str) -> float:
    row = db.execute("SELECT up_to FROM locks WHERE comment_id = ?", [comment_id]).fetchone()
    return float(row["up_to"]) if row else 0


def note_unanswered(db: Database, comment_id: str, kind: str, at: float | None = None) -> None:
    row = comment_id, kind, time.time() if at is None else at
    db.execute("REPLACE INTO unanswered VALUES (?, ?, ?)", row)


def may_be_undone(db: Database, action: Action) -> bool:
    """By an opposite call that the forum carries out late."""
    query = "SELECT 1 FROM unanswered WHERE comment_id = ? AND kind != ? AND at > ?"
    recent = action.comment_id, action.action, time.time() - LATE_SECONDS
    return bool(db.execute(query, recent).fetchone())
