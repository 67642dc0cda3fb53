"""Opens the console's file, and brings an older one up to date."""

import json
import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.records import Decision
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store import history, items, threads, verdicts
from ccc_stream.console.store.database import Database
from ccc_stream.mirror.database import open_mirror

SCHEMA_VERSION = 4
_OLDEST_SQLITE = 3, 35  # For RETURNING, and ON CONFLICT with no target.
_TABLES_OF_VERSION_1 = "ancestors", "items", "standing", "lanes", "handouts", "verdicts", "outbox"


def open_database(path: Path) -> AbstractContextManager[Database]:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise CccError(
            f"the console needs SQLite {needed} or later, and this Python has "
            f"{sqlite3.sqlite_version}; use a newer build of Python, or the Docker image"
        )
    schema = Path(__file__).with_name("schema.sql")
    return open_mirror(path, schema, SCHEMA_VERSION, "console", _migrate)


def _migrate(db: Database, schema: str) -> None:
    """A kill leaves the file as it was."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == 1:
        _from_version_1(db, schema)
        return
    steps = {
        # Lanes gain a language, and SQLite cannot add to a table's key.
        2: f"""CREATE TEMP TABLE old_lanes AS SELECT * FROM lanes; DROP TABLE lanes;
            {_creation("lanes", schema)}
            INSERT INTO lanes SELECT *, '' FROM old_lanes; DROP TABLE old_lanes;""",
        3: _creation("traffic", schema),
    }
    db.executescript(f"BEGIN; {' '.join(steps[each] for each in range(version, SCHEMA_VERSION))}")


def _creation(table: str, schema: str) -> str:
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(schema)
        query = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOTNULL"
        return " ".join(f"{statement};" for (statement,) in fresh.execute(query, [table]))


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
    for (stored,) in db.execute("SELECT decision FROM old_items ORDER BY id"):
        decision = Decision.model_validate_json(stored)
        items.store(db, decision)
        history.add_record(db, decision)
        items.requeue(db, decision.comment_id)
    for (record,) in db.execute("SELECT record FROM old_verdicts"):
        verdicts.apply(db, Verdict.model_validate_json(record))
    _migrate_handouts(db)
    for table in _TABLES_OF_VERSION_1:
        db.execute(f"DROP TABLE old_{table}")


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
