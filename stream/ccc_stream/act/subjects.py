"""How the forum knows a post. Names are kept in one table, and put into an action as it leaves."""

from datetime import datetime

from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Subject
from ccc_stream.mirror.database import Database

NAMES = {"author", "url"}


def note(db: Database, comment_id: str, thread_id: str | None, subject: Subject) -> None:
    """What a record leaves out, such as an edit with no metadata, stays as it was."""
    db.execute(
        """INSERT INTO subjects VALUES (?, ?, ?, ?, ?) ON CONFLICT (comment_id) DO UPDATE SET
        thread_id = coalesce(excluded.thread_id, thread_id),
        native_id = coalesce(excluded.native_id, native_id),
        id_scope = coalesce(excluded.id_scope, id_scope),
        community = coalesce(excluded.community, community)""",
        [comment_id, thread_id, subject.native_id, subject.id_scope, subject.community],
    )


def fill_gaps(db: Database, comment_id: str, thread_id: str, subject: Subject) -> None:
    """For a record that may be older than what is known."""
    known = of(db, comment_id)
    note(db, comment_id, thread_id, subject)
    note(db, comment_id, known.get("thread_id"), Subject.model_validate(known))


def of(db: Database, comment_id: str) -> dict[str, str | None]:
    row = db.execute("SELECT * FROM subjects WHERE comment_id = ?", [comment_id]).fetchone()
    return dict(row or {})


def note_names(db: Database, comment_id: str, subject: Subject, decided_at: float = 0) -> None:
    is_deleted = "SELECT 1 FROM standing WHERE comment_id = ? AND route = 'withdrawn'"
    if (subject.author or subject.url) and not db.execute(is_deleted, [comment_id]).fetchone():
        db.execute(
            """INSERT INTO names (comment_id, decided_at, author, url) VALUES (?, ?, ?, ?)
            ON CONFLICT (comment_id) DO UPDATE SET
            decided_at = max(decided_at, excluded.decided_at),
            author = coalesce(excluded.author, author), url = coalesce(excluded.url, url)""",
            [comment_id, decided_at, subject.author, subject.url],
        )


def author_of(db: Database, comment_id: str) -> str | None:
    row = db.execute("SELECT author FROM names WHERE comment_id = ?", [comment_id]).fetchone()
    return row["author"] if row else None


def with_names(db: Database, record: str) -> Action:
    action = Action.model_validate_json(record)
    row = db.execute("SELECT author, url FROM names WHERE comment_id = ?", [action.comment_id])
    return action.model_copy(update=dict(row.fetchone() or {}))


def forget_names(db: Database, comment_id: str) -> None:
    """An undo may still come, and needs only the forum's id."""
    db.execute("DELETE FROM names WHERE comment_id = ?", [comment_id])


def expire_names(db: Database, before: datetime) -> bool:
    """Workers tell us of an erasure only for the posts that they cache, so no name stays longer."""
    gone = db.execute(
        """DELETE FROM names WHERE decided_at < ?
        AND comment_id NOT IN (SELECT comment_id FROM inbox) AND NOT EXISTS (
            SELECT 1 FROM actions
            WHERE comment_id = names.comment_id AND (outcome ISNULL OR unpublished)
        )""",
        [before.timestamp()],
    )
    return gone.rowcount > 0
