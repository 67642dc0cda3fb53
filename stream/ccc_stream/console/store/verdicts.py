"""Verdicts: given here, sent through an outbox, and read back from their topic.

One that follows another on the same text is a second look, whether it answers an appeal in the
queue or is given on the post's page. It leaves the first with its moderator.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from ccc_core.records import Decision
from ccc_core.records.verdicts import Subject, Verdict
from ccc_stream.console.accounts import key_of
from ccc_stream.console.store import draws, history, items, statistics
from ccc_stream.console.store.database import Database

LAST_OF_EACH_POST = """verdicts JOIN items USING (decision_id)
    WHERE number IN (SELECT max(number) FROM verdicts GROUP BY comment_id)"""
_NOT_RETRACTED_WITH_IT = {
    *("verdict_id", "verdict", "verdict_alone", "moderator", "judged_at"),
    *("broken_rule", "lock_thread"),
}


class Stock(NamedTuple):
    toxic: int
    harmless: int
    new: int


def person_named(name: str) -> str:
    return f"name:{key_of(name)}"


def to_learn_from(db: Database, since: datetime | None) -> Stock:
    """The posts that are still stored, by their last verdict."""
    row = db.execute(
        f"SELECT total(toxic), total(NOT toxic), total(judged_at > ?) FROM {LAST_OF_EACH_POST}",
        [since.timestamp() if since else 0],
    )
    return Stock(*map(int, row.fetchone()))


def on_decision(db: Database, decision_id: str) -> Verdict | None:
    return _last(db, "decision_id = ?", decision_id)


def last_on_post(db: Database, comment_id: str) -> Verdict | None:
    return _last(db, "comment_id = ?", comment_id)


def on_text(db: Database, decision: Decision) -> Verdict | None:
    ids = decision.comment_id, decision.decision_id, items.text_digest(decision)
    return _last(db, "comment_id = ? AND (+decision_id = ? OR text_digest = ?)", *ids)


def is_upheld(db: Database, comment_id: str) -> bool:
    """Whether the last verdict on any of its texts is toxic, as `author_upheld` counts."""
    query = "SELECT toxic, max(number) FROM verdicts WHERE comment_id = ? GROUP BY text_digest"
    return any(toxic for toxic, _ in db.execute(query, [comment_id]))


def is_reviewed(db: Database, verdict_id: str | None) -> bool:
    """Whether it is no longer the last word on its text."""
    query = """SELECT 1 FROM verdicts AS own WHERE verdict_id = ? AND NOT EXISTS (
        SELECT 1 FROM verdicts WHERE comment_id = own.comment_id AND number > own.number
        AND text_digest = own.text_digest
    )"""
    return not db.execute(query, [verdict_id]).fetchone()


def under_appeal(db: Database) -> dict[str, str | None]:
    """The posts that wait with an appeal against their last verdict, and whose that is."""
    rows = db.execute(
        """SELECT items.comment_id, person FROM items INDEXED BY appeals_waiting
        JOIN verdicts ON number = (
            SELECT max(number) FROM verdicts WHERE comment_id = items.comment_id
        ) LEFT JOIN items AS judged ON judged.decision_id = verdicts.decision_id
        WHERE items.waiting AND items.appeals AND items.appeals > coalesce(judged.appeals, 0)"""
    )
    return dict(rows.fetchall())


def give(db: Database, verdict: Verdict, person: str | None = None, note: str = "") -> None:
    verdict = apply(db, verdict, person)
    db.execute(
        "INSERT INTO outbox (verdict_id, decision_id, record) VALUES (?, ?, ?)",
        [verdict.verdict_id, verdict.decision_id, verdict.model_dump_json()],
    )
    if note:
        history.add_note(db, verdict, note)


def retract(db: Database, verdict: Verdict, moderator: str | None) -> None:
    kept = verdict.model_dump(exclude=_NOT_RETRACTED_WITH_IT)
    if decision := items.find(db, verdict.decision_id):
        kept |= dict(Subject.of(decision))
    give(db, Verdict(**kept, verdict="retracted", moderator=moderator))


def hear(db: Database, verdict: Verdict) -> None:
    """Our own verdict is now known to be published. Any other rebuilds a file that was lost."""
    db.execute("DELETE FROM outbox WHERE verdict_id = ?", [verdict.verdict_id])
    known = db.execute(
        """SELECT 1 FROM history WHERE comment_id = :comment_id AND ref = :verdict_id
        UNION SELECT 1 FROM verdicts WHERE verdict_id = :verdict_id
        UNION SELECT 1 FROM outbox WHERE decision_id = :decision_id""",
        dict(verdict),
    )
    if not known.fetchone():
        apply(db, verdict)


def unsent(db: Database, after: int = 0) -> dict[int, Verdict]:
    rows = db.execute("SELECT id, record FROM outbox WHERE id > ? ORDER BY id", [after])
    return {number: Verdict.model_validate_json(record) for number, record in rows}


def apply(db: Database, verdict: Verdict, person: str | None = None) -> Verdict:
    """Returns it with what its decision adds."""
    verdict = enter(db, verdict, person)
    items.requeue(db, verdict.comment_id, verdict.judged_at.timestamp())
    draws.recount(db, verdict.comment_id)
    return verdict


def enter(db: Database, verdict: Verdict, person: str | None = None) -> Verdict:
    """All of `apply` but its effect on the queue."""
    decision, replaced = items.find(db, verdict.decision_id), on_decision(db, verdict.decision_id)
    if decision:
        verdict = _completed(db, verdict, decision, replaced)
    digest = items.text_digest(decision) if decision else verdict.text_digest or verdict.decision_id
    last = "number = (SELECT max(number) FROM verdicts WHERE comment_id = ?) AND text_digest = ?"
    history.add_verdict(db, verdict, replaced or _last(db, last, verdict.comment_id, digest))
    with _counted_anew(db, verdict.comment_id):
        if verdict.verdict == "retracted":
            db.execute("DELETE FROM verdicts WHERE decision_id = ?", [verdict.decision_id])
            return verdict
        # Earlier releases copied the first moderator's rating into the verdict that changed it.
        own = verdict.model_copy(update={"verdict_alone": None}) if replaced else verdict
        db.execute(
            "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(own.verdict_id, own.decision_id, own.comment_id, digest),
                *(own.judged_at.timestamp(), own.verdict == "toxic"),
                person or (own.moderator and person_named(own.moderator)),
                # A verdict outlives its post, so it is kept without what would name the author.
                own.model_dump_json(exclude={"author", "url"}),
            ],
        )
    return verdict


@contextmanager
def _counted_anew(db: Database, comment_id: str) -> Iterator[None]:
    """What a verdict adds to the statistics depends on its post's others."""

    def count(sign: int) -> None:
        query = "SELECT text_digest, record FROM verdicts WHERE comment_id = ? ORDER BY number"
        rows = db.execute(query, [comment_id]).fetchall()
        statistics.count(db, [(text, Verdict.model_validate_json(v)) for text, v in rows], sign)

    count(-1)
    yield
    count(1)


def _completed(
    db: Database, verdict: Verdict, decision: Decision, replaced: Verdict | None
) -> Verdict:
    flagged_at = items.flagged_at(db, decision.decision_id)
    waited = round(max(0, verdict.judged_at.timestamp() - flagged_at), 3)
    known = {
        "reason": decision.reason,
        "waited_seconds": replaced.waited_seconds if replaced else waited,
    }
    return verdict.model_copy(
        update={k: v for k, v in known.items() if getattr(verdict, k) is None}
    )


def _last(db: Database, condition: str, *values: str) -> Verdict | None:
    query = f"SELECT record FROM verdicts WHERE {condition} ORDER BY number DESC LIMIT 1"
    row = db.execute(query, values).fetchone()
    return Verdict.model_validate_json(row["record"]) if row else None
