"""Opens the file of `ccc act`, and brings an older one up to date."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

from ccc_core.events.envelope import Source
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Subject, Verdict
from ccc_stream.act import authors, intake, ledger, subjects
from ccc_stream.mirror.database import Database, open_mirror

SCHEMA_VERSION = 2
_TABLES_OF_VERSION_1 = "standing", "subjects", "inbox", "rulings", "actions", "published", "holding"
_INDEXES_OF_VERSION_1 = "actions_by_comment", "waiting", "unpublished"


def open_database(path: Path) -> AbstractContextManager[Database]:
    schema = Path(__file__).with_name("schema.sql")
    return open_mirror(path, schema, SCHEMA_VERSION, "`ccc act`", _from_version_1)


def _from_version_1(db: Database, schema: str) -> None:
    """Sets the old tables aside, and stores their rows anew. A kill leaves the file as it was."""
    steps = [f"DROP INDEX {name};" for name in _INDEXES_OF_VERSION_1]
    steps += [f"ALTER TABLE {table} RENAME TO old_{table};" for table in _TABLES_OF_VERSION_1]
    db.executescript(
        f"""BEGIN; {" ".join(steps)} {schema}
        INSERT INTO holding SELECT * FROM old_holding;
        INSERT INTO standing SELECT comment_id, decision_id, revision, route, text_digest, NULL,
            heard_at, NULL, 1, decision_id, revision, CASE WHEN hold NOTNULL THEN 'yes'
            WHEN route = 'allow' THEN 'no' ELSE 'unasked' END, heard_at, NULL, NULL, NULL, 0
            FROM old_standing;
        INSERT INTO rulings SELECT number, comment_id, decision_id, text_digest, hides, NULL
            FROM old_rulings WHERE hold ISNULL;
        -- An action's id was its verdict's key.
        INSERT INTO seen SELECT action_id, 'read', planned_at FROM old_actions
            UNION SELECT action_id, 'answered', heard_at FROM old_published;
        -- Where its actions have been swept, a post is as its last ruling left it.
        INSERT INTO posts (comment_id, is_planned, may_be_hidden, hidden_in, hidden_text, held_for)
            SELECT comment_id, 1, hides, CASE WHEN hides THEN 1 END, text_digest,
            CASE WHEN hold NOTNULL THEN decision_id END FROM old_rulings
            WHERE number IN (SELECT max(number) FROM old_rulings GROUP BY comment_id);"""
    )
    _migrate_subjects(db)
    _migrate_actions(db)
    for comment, verdict, source in db.execute(
        "SELECT comment_id, verdict, source FROM old_inbox ORDER BY number"
    ).fetchall():
        if verdict:
            heard = Verdict.model_validate_json(verdict), Source.model_validate_json(source)
            intake.hear_verdict(db, *heard)
        else:
            intake.to_inbox(db, comment, Source.model_validate_json(source))
    for table in _TABLES_OF_VERSION_1:
        db.execute(f"DROP TABLE old_{table}")


def _migrate_subjects(db: Database) -> None:
    rows = db.execute(
        """SELECT comment_id, subject, heard_at FROM (
            SELECT comment_id, decision_id, subject FROM old_subjects
            UNION ALL SELECT comment_id, decision_id, hold FROM old_rulings WHERE hold NOTNULL
            UNION ALL SELECT comment_id, decision_id, hold FROM old_standing WHERE hold NOTNULL
        ) AS known JOIN old_standing AS standing USING (comment_id)
        ORDER BY known.decision_id = standing.decision_id"""
    )
    for comment, stored, heard_at in rows.fetchall():
        subject = Subject.model_validate_json(stored)
        subjects.note(db, comment, json.loads(stored).get("thread_id"), subject)
        subjects.note_names(db, comment, subject, heard_at)
        # Nothing tells a deleted post from an erased one, and neither has an author by now.
        if intake.is_followed(db, comment):
            authors.note(db, comment, subjects.author_of(db, comment), heard_at)


def _migrate_actions(db: Database) -> None:
    """Each post is then planned for, which mends those that were left in the wrong state."""
    rows = db.execute(
        """SELECT *, action_id IN (SELECT action_id FROM old_published) AS is_echoed
        FROM old_actions ORDER BY number"""
    )
    for row in rows.fetchall():
        action = Action.model_validate_json(row["record"])
        action = action.model_copy(update={"text_digest": row["for_text"]})
        comment, source = action.comment_id, row["source"]
        standing = intake.standing_of(db, comment)
        # Edition 0 is that of an unknown post, and so an earlier one of a known post.
        edition = int(standing is not None and standing["decision_id"] == row["for_decision"])
        subjects.fill_gaps(db, comment, action.thread_id, action)
        subjects.note_names(db, comment, action)
        intake.to_inbox(db, comment, Source.model_validate_json(source))
        authors.note(db, comment, subjects.author_of(db, comment), row["planned_at"])
        db.execute("UPDATE posts SET is_planned = 1 WHERE comment_id = ?", [comment])
        enter = ledger.add if row["outcome"] == "outdated" else ledger.queue
        db.execute(
            """UPDATE actions SET outcome = :outcome, cause = :cause, planned_at = :planned_at,
            unpublished = :unpublished AND :outcome NOTNULL, is_echoed = :is_echoed
            AND :outcome NOTNULL WHERE number = :number""",
            dict(row) | {"number": enter(db, action, source, edition)},
        )
        if row["outcome"] == "delivered":
            ledger.has_happened(db, action, edition)
