"""How many allowed replies the random sample stands for. Each reply is one draw."""

from ccc_core.records import Decision
from ccc_stream.console.store import terms
from ccc_stream.console.store.database import DAY, Database


def count(db: Database, decision: Decision) -> None:
    if remember(db, decision):
        _add(db, decision.comment_id, 1)


def remember(db: Database, decision: Decision) -> bool:
    """False if the sample has had it before."""
    day = decision.decided_at.timestamp() // DAY
    added = db.execute(
        "INSERT OR IGNORE INTO draws VALUES (?, ?, ?, ?, ?, 1)",
        [
            decision.comment_id,
            day,
            terms.community(decision),
            decision.model,
            decision.sample_weight,
        ],
    )
    return bool(added.rowcount)


def recount(db: Database, comment_id: str) -> None:
    """A reply that is flagged before it was rated has left the sample."""
    changed = db.execute(
        """UPDATE draws SET is_counted = NOT is_counted
        WHERE comment_id = :comment AND is_counted != (
            SELECT route = 'allow' OR EXISTS (
                SELECT 1 FROM verdicts
                WHERE comment_id = :comment AND json_extract(record, '$.sample_weight')
            ) FROM standing WHERE comment_id = :comment AND route != 'withdrawn'
        ) RETURNING is_counted""",
        {"comment": comment_id},
    )
    for (is_counted,) in changed.fetchall():
        _add(db, comment_id, 1 if is_counted else -1)


def _add(db: Database, comment_id: str, sign: int) -> None:
    db.execute(
        """INSERT INTO sampled SELECT day, community, model, ? * weight FROM draws
        WHERE comment_id = ? ON CONFLICT DO UPDATE SET weight = weight + excluded.weight""",
        [sign, comment_id],
    )
