"""The stored decisions, and which of them wait for a verdict."""

import time

from ccc_core.events.event import as_name
from ccc_core.records import Decision
from ccc_core.records.decisions import author_key, fingerprint
from ccc_stream.console.store import terms
from ccc_stream.console.store.database import DAY, Database

# From this score on, a post counts as having an attribute.
LIKELY = 0.5
_AS_COLUMNS = {"decision_id", "comment_id", "thread_id", "reports", "appeals", "pile_on"}


def find(db: Database, decision_id: str) -> Decision | None:
    return _one(db, "decision_id = ?", decision_id)


def waiting(db: Database, comment_id: str) -> Decision | None:
    return _one(db, "comment_id = ? AND +waiting", comment_id)


def is_waiting(db: Database, decision_id: str) -> bool:
    query = "SELECT 1 FROM items WHERE decision_id = ? AND +waiting"
    return bool(db.execute(query, [decision_id]).fetchone())


def flagged_at(db: Database, decision_id: str) -> float:
    query = "SELECT flagged_at FROM items WHERE decision_id = ?"
    return float(db.execute(query, [decision_id]).fetchone()[0])


def waits_as_flag(db: Database, comment_id: str) -> bool:
    query = """SELECT 1 FROM items JOIN lanes ON lanes.id = lane
        WHERE comment_id = ? AND +waiting AND route != 'allow'"""
    return bool(db.execute(query, [comment_id]).fetchone())


def standing(db: Database, comment_id: str) -> Decision | None:
    return _one(
        db, "decision_id = (SELECT decision_id FROM standing WHERE comment_id = ?)", comment_id
    )


def newest(db: Database, comment_id: str) -> Decision | None:
    return standing(db, comment_id) or _one(db, "comment_id = ? ORDER BY id DESC", comment_id)


def text_digest(decision: Decision) -> str:
    """The first release's decisions have none."""
    return decision.text_digest or fingerprint(decision.comment_id, decision.text)


def store(db: Database, decision: Decision) -> None:
    if find(db, decision.decision_id):
        replace(db, decision)
        return
    chances = decision.scores.attributes or ()
    attributes = [name for name, chance in chances if chance is not None and chance >= LIKELY]
    lane = _lane(db, decision, attributes)
    columns = {
        **decision.model_dump(include=_AS_COLUMNS),
        "author_key": author_key(as_name(decision.metadata.get("author"))),
        "lane": lane,
        "rank": _rank(decision),
        "decided_at": decision.decided_at.timestamp(),
        "flagged_at": decision.decided_at.timestamp(),
        "text_digest": text_digest(decision),
        "has_parent": decision.context.status == "found",
        "terms": terms.of_decision(decision, attributes),
        "decision": decision.model_dump_json(),
    }
    names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
    db.execute(f"INSERT INTO items ({names}) VALUES ({values})", columns)
    _note_ancestors(db, decision)
    # A lost file is rebuilt verdicts first, so this one never waits here.
    query = "SELECT judged_at FROM verdicts WHERE decision_id = ? ORDER BY number LIMIT 1"
    for (judged_at,) in db.execute(query, [decision.decision_id]).fetchall():
        _note_flow(db, lane, decision.decided_at.timestamp(), 1)
        _note_flow(db, lane, judged_at, -1)


def replace(db: Database, decision: Decision) -> None:
    """For the same decision under another thread."""
    query = "UPDATE items SET decision = ? WHERE decision_id = ?"
    db.execute(query, [decision.model_dump_json(), decision.decision_id])
    _note_ancestors(db, decision)


def requeue(db: Database, comment_id: str, at: float) -> None:
    """The standing decision waits, unless the post's last verdict was given knowing as much."""
    waits = """decision_id IN (SELECT decision_id FROM standing WHERE comment_id = :comment)
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE decision_id = items.decision_id)
        AND NOT EXISTS (
            SELECT 1 FROM verdicts JOIN items AS judged USING (decision_id)
            WHERE number = (SELECT max(number) FROM verdicts WHERE comment_id = :comment)
            AND judged.text_digest = items.text_digest AND judged.has_parent >= items.has_parent
            AND judged.reports >= items.reports AND judged.appeals >= items.appeals
            AND (toxic OR judged.pile_on NOTNULL OR items.pile_on ISNULL)
        )"""
    _set_waiting(db, comment_id, waits, at)
    _set_clock(db, comment_id)


def remove(db: Database, comment_id: str, at: float) -> None:
    _set_waiting(db, comment_id, "0", at)
    db.execute("DELETE FROM items WHERE comment_id = ?", [comment_id])


def drop_superseded(db: Database, comment_id: str) -> None:
    """A version stays if a verdict is about it, or if someone is looking at it."""
    db.execute(
        """DELETE FROM items WHERE comment_id = :comment AND decision_id NOT IN (
            SELECT decision_id FROM standing WHERE comment_id = :comment
            UNION SELECT decision_id FROM verdicts WHERE comment_id = :comment
            UNION SELECT decision_id FROM handouts
            WHERE comment_id = :comment AND held_until NOTNULL
        )""",
        {"comment": comment_id},
    )


def _one(db: Database, condition: str, value: str) -> Decision | None:
    row = db.execute(f"SELECT decision FROM items WHERE {condition} LIMIT 1", [value]).fetchone()
    return Decision.model_validate_json(row["decision"]) if row else None


def _lane(db: Database, decision: Decision, attributes: list[str]) -> int:
    kind = decision.route, decision.reason, terms.community(decision), " ".join(attributes)
    (lane,) = db.execute(
        """INSERT INTO lanes (route, reason, community, attributes, language) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET route = route RETURNING id""",
        [*kind, decision.language or ""],
    ).fetchone()
    return int(lane)


def _rank(decision: Decision) -> float:
    """Lowest first: the post that is likeliest to be abusive once it is read in its thread."""
    if decision.route == "allow":
        return 0  # An order by score would bias the sample.
    return -decision.scores.in_thread


def _note_ancestors(db: Database, decision: Decision) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO ancestors SELECT id, ?, ? FROM items WHERE decision_id = ?",
        [
            (each.id, author_key(each.author), decision.decision_id)
            for each in decision.context.ancestors
            if each.id is not None
        ],
    )


def _set_waiting(db: Database, comment_id: str, condition: str, at: float) -> None:
    """`at` is the time of the cause, which may be long before the console hears of it."""
    moved = db.execute(
        f"""UPDATE items SET waiting = NOT waiting
        WHERE comment_id = :comment AND waiting != ({condition})
        RETURNING lane, waiting, decided_at""",
        {"comment": comment_id},
    )
    for lane, waits, decided_at in moved.fetchall():
        _note_flow(db, lane, max(at, decided_at), 1 if waits else -1)


def _set_clock(db: Database, comment_id: str) -> None:
    """A post has waited since its first flag after it was last judged, allowed or deleted."""
    since = """min(decided_at, coalesce((
        SELECT min(at) FROM history WHERE comment_id = :comment
        AND kind IN ('review_thread', 'review_post') AND at > (
            SELECT coalesce(max(ended), 0) FROM (
                SELECT judged_at AS ended FROM verdicts WHERE comment_id = :comment
                UNION ALL SELECT at FROM history
                WHERE comment_id = :comment AND kind IN ('allow', 'withdrawn')
            )
        )
    ), decided_at))"""
    db.execute(
        f"""UPDATE items SET flagged_at = {since}
        WHERE comment_id = :comment AND +waiting AND flagged_at != {since}""",
        {"comment": comment_id},
    )


def _note_flow(db: Database, lane: int, at: float, change: int) -> None:
    db.execute(
        """INSERT INTO flow SELECT ?, community, ? FROM lanes WHERE id = ? AND route != 'allow'
        ON CONFLICT DO UPDATE SET change = change + excluded.change""",
        [min(at, time.time()) // DAY, change, lane],
    )
