"""Brings a file of an earlier release up to date, in one transaction."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime

from ccc_core.records import Decision
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store import draws, history, intake, items, posts, threads, verdicts
from ccc_stream.console.store.database import Database

_TABLES_OF_VERSION_1 = "ancestors", "items", "standing", "lanes", "handouts", "verdicts", "outbox"
_NEW_IN_VERSION_4 = "traffic", "posts", "authors", "recalls", "exchanges", "glimpses", "draws"
_CHANGED_IN_VERSION_4 = "verdicts", "tallies", "history"


def migrate(db: Database, schema: str) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == 1:
        _from_version_1(db, schema)
    else:
        _from_version_2_or_3(db, schema, version)
    # Of a post that was allowed, no more than its id was kept.
    db.execute(
        """INSERT OR IGNORE INTO posts (comment_id, decided_at)
        SELECT comment_id, heard_at FROM standing WHERE route = 'allow'"""
    )
    # Nor was it kept which action followed from which verdict.
    db.execute("UPDATE history SET cause = NULL WHERE cause NOT IN (SELECT verdict_id FROM outbox)")


def _creation(schema: str, *names: str) -> str:
    """Of those tables with their indexes, or of those indexes."""
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(schema)
        made = fresh.execute("SELECT name, tbl_name, sql FROM sqlite_master WHERE sql NOTNULL")
        return " ".join(f"{sql};" for name, table, sql in made if name in names or table in names)


def _from_version_2_or_3(db: Database, schema: str, version: int) -> None:
    # Lanes gain a language, and SQLite cannot add to a table's key.
    languages = f"""CREATE TEMP TABLE old_lanes AS SELECT * FROM lanes; DROP TABLE lanes;
        {_creation(schema, "lanes")}
        INSERT INTO lanes SELECT *, '' FROM old_lanes; DROP TABLE old_lanes;"""
    set_aside = (f"ALTER TABLE {name} RENAME TO old_{name};" for name in _CHANGED_IN_VERSION_4)
    db.executescript(
        f"""BEGIN; DROP TRIGGER lane_changed; DROP INDEX verdicts_by_comment;
        {languages * (version == 2)} {" ".join(set_aside)}
        ALTER TABLE items ADD appeals INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE items ADD pile_on TEXT;
        ALTER TABLE items ADD flagged_at REAL NOT NULL DEFAULT 0;
        DROP INDEX queue_by_age; UPDATE items SET flagged_at = decided_at;
        {_creation(schema, *_NEW_IN_VERSION_4, *_CHANGED_IN_VERSION_4)}
        {_creation(schema, "items_by_pile_on", "appeals_waiting", "queue_by_age")}"""
    )
    for decision in _decisions(db, "items"):
        posts.note(db, decision)
        if decision.sample_weight:
            draws.remember(db, decision)
    # An allowed text may have followed, and its digest is unknown.
    db.execute(
        """UPDATE posts SET wording = NULL WHERE NOT EXISTS (
            SELECT 1 FROM standing JOIN items USING (decision_id)
            WHERE standing.comment_id = posts.comment_id
        )"""
    )
    for (record,) in db.execute("SELECT record FROM old_verdicts ORDER BY judged_at"):
        for verdict in _with_those_replaced(db, Verdict.model_validate_json(record)):
            verdicts.enter(db, verdict)
    db.execute(
        """INSERT OR IGNORE INTO history (comment_id, ref, at, kind, what, who, event)
        SELECT *, CASE
            WHEN what = 'retracted' THEN 'retraction' WHEN kind = 'verdict' THEN 'verdict'
            WHEN kind IN ('hide', 'restore') THEN 'action'
        END FROM old_history"""
    )
    for table in _CHANGED_IN_VERSION_4:
        db.execute(f"DROP TABLE old_{table}")


def _with_those_replaced(db: Database, verdict: Verdict) -> list[Verdict]:
    """A change on a post's page took the verdict's place, and only the history has the first."""
    rows = db.execute(
        """SELECT ref, at, what, who FROM old_history WHERE comment_id = :comment_id
        AND kind = 'verdict' AND at < :at AND at > (
            SELECT coalesce(max(at), 0) FROM (
                SELECT at FROM old_history WHERE comment_id = :comment_id
                AND (what = 'retracted' OR ref = :decision_id)
                UNION ALL SELECT judged_at FROM old_verdicts WHERE comment_id = :comment_id
            ) WHERE at < :at
        ) ORDER BY at""",
        dict(verdict) | {"at": verdict.judged_at.timestamp()},
    )
    earlier = [
        {"verdict_id": ref, "judged_at": datetime.fromtimestamp(at, UTC)}
        | {"verdict": what, "moderator": who}
        for ref, at, what, who in rows.fetchall()
    ]
    return [*(verdict.model_copy(update=each) for each in earlier), verdict]


def _from_version_1(db: Database, schema: str) -> None:
    """Sets the old tables aside, and stores their rows anew."""
    extras = (
        "SELECT type, name FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql NOTNULL"
    )
    steps = [f"DROP {kind} {name};" for kind, name in db.execute(extras).fetchall()]
    steps += [f"ALTER TABLE {table} RENAME TO old_{table};" for table in _TABLES_OF_VERSION_1]
    db.executescript(f"BEGIN; {' '.join(steps)} {schema}")

    db.execute("INSERT INTO standing SELECT * FROM old_standing")
    db.execute("INSERT INTO outbox SELECT * FROM old_outbox")
    for decision in _decisions(db, "old_items"):
        intake.keep(db, decision)
        history.add_record(db, decision)
        items.requeue(db, decision.comment_id, decision.decided_at.timestamp())
    stored = db.execute("SELECT record FROM old_verdicts")
    given = [Verdict.model_validate_json(record) for (record,) in stored]
    for verdict in sorted(given, key=lambda each: each.judged_at):
        verdicts.apply(db, verdict)
    _migrate_handouts(db)
    for table in _TABLES_OF_VERSION_1:
        db.execute(f"DROP TABLE old_{table}")


def _decisions(db: Database, table: str) -> Iterator[Decision]:
    for (stored,) in db.execute(f"SELECT decision FROM {table} ORDER BY id"):
        yield Decision.model_validate_json(stored)


def _migrate_handouts(db: Database) -> None:
    rows = db.execute(
        """SELECT old_handouts.*, record FROM old_handouts
        LEFT JOIN verdicts USING (decision_id) ORDER BY handed_at"""
    )
    for row in rows.fetchall():
        if decision := items.find(db, row["decision_id"]):
            added = {
                "comment_id": decision.comment_id,
                "seen": threads.seen(decision),
                "verdict_id": json.loads(row["record"] or "{}").get("verdict_id"),
            }
            db.execute(
                """INSERT OR REPLACE INTO handouts VALUES (:browser, :comment_id, :decision_id,
                :seen, :two_step, :handed_at, :held_until, :alone, :outcome, :verdict_id,
                :acted_at)""",
                dict(row) | added,
            )
