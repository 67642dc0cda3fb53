"""Verdicts: given here, sent through an outbox, and read back from their topic."""

import json
from collections import Counter
from datetime import datetime
from typing import NamedTuple

from ccc_core.records import Decision
from ccc_core.records.verdicts import Rating, Subject, Verdict
from ccc_stream.console.store import history, items, statistics
from ccc_stream.console.store.database import Database


class Stock(NamedTuple):
    toxic: int
    harmless: int
    new: int


def to_learn_from(db: Database, since: datetime | None) -> Stock:
    """The posts that are still stored, by their last verdict."""
    row = db.execute(
        """SELECT total(toxic), total(NOT toxic), total(at > ?) FROM (
            SELECT max(judged_at) AS at, json_extract(record, '$.verdict') = 'toxic' AS toxic
            FROM verdicts WHERE decision_id IN (SELECT decision_id FROM items) GROUP BY comment_id
        )""",
        [since.timestamp() if since else 0],
    )
    return Stock(*map(int, row.fetchone()))


def on_decision(db: Database, decision_id: str) -> Verdict | None:
    return _one(db, "decision_id = ?", decision_id)


def last_on_post(db: Database, comment_id: str) -> Verdict | None:
    return _one(db, "comment_id = ? ORDER BY judged_at DESC", comment_id)


def on_items(db: Database, ids: list[int]) -> Counter[str | None]:
    """How many of these items' posts have each last verdict."""
    rows = db.execute(
        """SELECT (
            SELECT json_extract(record, '$.verdict') FROM verdicts
            WHERE comment_id = items.comment_id ORDER BY judged_at DESC
        ) FROM items WHERE id IN (SELECT value FROM json_each(?))""",
        [json.dumps(ids)],
    )
    return Counter(verdict for (verdict,) in rows)


def give(db: Database, verdict: Verdict) -> None:
    verdict = apply(db, verdict)
    db.execute(
        "INSERT INTO outbox (verdict_id, decision_id, record) VALUES (?, ?, ?)",
        [verdict.verdict_id, verdict.decision_id, verdict.model_dump_json()],
    )


def retract(db: Database, verdict: Verdict, moderator: str | None) -> None:
    kept = verdict.model_dump(
        exclude={"verdict_id", "verdict", "verdict_alone", "moderator", "judged_at"}
    )
    if decision := items.find(db, verdict.decision_id):
        kept |= dict(Subject.of(decision))
    give(db, Verdict(**kept, verdict="retracted", moderator=moderator))


def change(db: Database, verdict: Verdict, to: Rating, moderator: str | None, note: str) -> None:
    decision = items.find(db, verdict.decision_id)
    assert decision
    changed = Verdict.on(decision, to, moderator, verdict.verdict_alone)
    give(db, changed.model_copy(update={"waited_seconds": verdict.waited_seconds}))
    if note:
        history.add_note(db, changed, note)


def hear(db: Database, verdict: Verdict) -> None:
    """Our own verdict is now known to be published. Any other rebuilds a file that was lost."""
    db.execute("DELETE FROM outbox WHERE verdict_id = ?", [verdict.verdict_id])
    known = "SELECT 1 FROM history WHERE comment_id = ? AND ref = ?"
    newer = "SELECT 1 FROM outbox WHERE decision_id = ?"
    ids = verdict.comment_id, verdict.verdict_id, verdict.decision_id
    if not db.execute(f"{known} UNION {newer}", ids).fetchone():
        apply(db, verdict)


def unsent(db: Database, after: int = 0) -> dict[int, Verdict]:
    rows = db.execute("SELECT id, record FROM outbox WHERE id > ? ORDER BY id", [after])
    return {number: Verdict.model_validate_json(record) for number, record in rows}


def apply(db: Database, verdict: Verdict) -> Verdict:
    """Returns it with what its decision adds."""
    if decision := items.find(db, verdict.decision_id):
        verdict = _completed(verdict, decision)
    if replaced := on_decision(db, verdict.decision_id):
        statistics.count(db, replaced, -1)
        db.execute("DELETE FROM verdicts WHERE decision_id = ?", [verdict.decision_id])
    if verdict.verdict != "retracted":
        statistics.count(db, verdict, 1)
        # A verdict outlives its post, so it is kept without what would name the author.
        record = verdict.model_dump_json(exclude={"author", "url"})
        row = verdict.decision_id, verdict.comment_id, verdict.judged_at.timestamp(), record
        db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?)", row)
    history.add_verdict(db, verdict)
    items.requeue(db, verdict.comment_id)
    return verdict


def _completed(verdict: Verdict, decision: Decision) -> Verdict:
    waited = max(0, verdict.judged_at.timestamp() - decision.decided_at.timestamp())
    known = {"reason": decision.reason, "waited_seconds": round(waited, 3)}
    return verdict.model_copy(
        update={k: v for k, v in known.items() if getattr(verdict, k) is None}
    )


def _one(db: Database, condition: str, value: str) -> Verdict | None:
    row = db.execute(f"SELECT record FROM verdicts WHERE {condition} LIMIT 1", [value]).fetchone()
    return Verdict.model_validate_json(row["record"]) if row else None
