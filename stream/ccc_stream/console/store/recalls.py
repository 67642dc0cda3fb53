"""Moderators' requests for a post that was allowed, whose text only a worker has."""

import time
from typing import Literal

from ccc_stream.console.store import history
from ccc_stream.console.store.database import Database

ANSWER_SECONDS = 20

Progress = Literal["unsent", "sent", "unanswered"]


def ask(db: Database, comment_id: str, moderator: str | None) -> None:
    if progress(db, comment_id) in (None, "unanswered"):
        db.execute("REPLACE INTO recalls VALUES (?, ?, NULL)", [comment_id, time.time()])
        history.add_request(db, comment_id, moderator)


def unsent(db: Database) -> list[str]:
    query = "SELECT comment_id FROM recalls WHERE sent_at ISNULL ORDER BY asked_at"
    return [each for (each,) in db.execute(query)]


def mark_sent(db: Database, comment_id: str) -> None:
    db.execute("UPDATE recalls SET sent_at = ? WHERE comment_id = ?", [time.time(), comment_id])


def end(db: Database, comment_id: str) -> None:
    db.execute("DELETE FROM recalls WHERE comment_id = ?", [comment_id])


def progress(db: Database, comment_id: str) -> Progress | None:
    """A worker that lacks the post says nothing, so only time tells."""
    for (at,) in db.execute("SELECT sent_at FROM recalls WHERE comment_id = ?", [comment_id]):
        if at is None:
            return "unsent"
        return "sent" if time.time() - at < ANSWER_SECONDS else "unanswered"
    return None
