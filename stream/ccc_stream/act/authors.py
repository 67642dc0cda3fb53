"""How many of an author's posts stand judged toxic.

A post's author is kept as a hash, which outlasts a delete of the post and not an erasure of the
author.
"""

import time

from ccc_core.records.decisions import Withdrawal, author_key
from ccc_stream.act import subjects
from ccc_stream.mirror.database import Database


def note(
    db: Database,
    comment_id: str,
    author: str | None,
    seen_at: float,
    *,
    is_from_decision: bool = True,
) -> None:
    if author:
        db.execute(
            """INSERT INTO authors VALUES (?, ?, ?, ?, ?) ON CONFLICT (comment_id) DO UPDATE SET
            site = max(site, excluded.site), since = min(since, excluded.since),
            is_from_decision = max(is_from_decision, excluded.is_from_decision)""",
            [comment_id, author_key(author), _site_of(db, comment_id), seen_at, is_from_decision],
        )
        forget_if_erased(db, comment_id)


def upheld(db: Database, comment_id: str) -> int | None:
    """For this post's author. Of the verdicts on one text of a post, the last stands."""
    query = "SELECT author_key, site FROM authors WHERE comment_id = ?"
    if not (author := db.execute(query, [comment_id]).fetchone()):
        if not (name := subjects.author_of(db, comment_id)):
            return None
        author = author_key(name), _site_of(db, comment_id)
    counted = db.execute(
        """SELECT count(DISTINCT comment_id) FROM (
            SELECT comment_id, hides, max(number) FROM authors JOIN rulings USING (comment_id)
            WHERE author_key = ? AND site = ?
            GROUP BY comment_id, coalesce(text_digest, decision_id)
        ) WHERE hides""",
        tuple(author),
    )
    return int(counted.fetchone()[0])


def hear_erasure(db: Database, notice: Withdrawal) -> None:
    """It is remembered, because the verdicts that it reaches may be read later."""
    if (erased := notice.erased) and erased.author_key:
        whose = erased.author_key, erased.id_scope, erased.prefixed
        times = erased.before.timestamp(), notice.decided_at.timestamp(), time.time()
        query = "INSERT OR IGNORE INTO erasures VALUES (?, ?, ?, ?, ?, ?, ?)"
        db.execute(query, [notice.decision_id, *whose, *times])
        db.execute(f"DELETE FROM authors WHERE author_key = ? AND {_ERASED}", [erased.author_key])


def forget_if_erased(db: Database, comment_id: str) -> None:
    db.execute(f"DELETE FROM authors WHERE comment_id = ? AND {_ERASED}", [comment_id])


# Workers that lag decide a post after the time of its erasure. They then withdraw it.
_ERASED = """EXISTS (
    SELECT 1 FROM erasures WHERE erasures.author_key = authors.author_key
    AND (site = id_scope OR (site = '' AND NOT prefixed))
    AND (since < before OR ((since < applied_at OR NOT is_from_decision) AND EXISTS (
        SELECT 1 FROM standing WHERE comment_id = authors.comment_id AND route = 'withdrawn'
    )))
)"""


def _site_of(db: Database, comment_id: str) -> str:
    """Empty for the installation's own, whose ids are bare."""
    scope = subjects.of(db, comment_id).get("id_scope")
    return scope if scope and comment_id.startswith(f"{scope}/") else ""
