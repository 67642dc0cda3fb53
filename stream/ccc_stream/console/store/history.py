"""What has happened to each post that was ever flagged. The audit is read from the same rows."""

import time
from collections.abc import Mapping
from sqlite3 import Row

from ccc_core.records import Decision, RoutingRecord
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store.database import Database

MOST_SHOWN = 200
_ABOUT = {"comment_id", "thread_id", "community", "reason", "rule"}


def add_record(db: Database, record: RoutingRecord) -> None:
    is_flag = isinstance(record, Decision) and (record.route != "allow" or record.sample_weight)
    known = db.execute("SELECT 1 FROM history WHERE comment_id = ?", [record.comment_id])
    if record.reason == "superseded" or not (is_flag or known.fetchone()):
        return
    at = record.decided_at.timestamp()
    if isinstance(record, Decision) and record.appeals:
        appeal = {"event": "appeal", "kind": "appeal", "what": ""}
        _add(db, f"appeal {record.appeals}", at, record.model_dump(include=_ABOUT) | appeal)
    model = record.model if isinstance(record, Decision) else None
    decided = {"kind": record.route, "what": record.reason, "who": model}
    _add(db, record.decision_id, at, {"comment_id": record.comment_id, **decided})


def add_verdict(db: Database, verdict: Verdict, replaces: Verdict | None) -> None:
    event = "retraction" if verdict.verdict == "retracted" else "verdict"
    given = {"event": event, "kind": "verdict", "what": verdict.verdict}
    grounds = _grounds(verdict) | {"replaces": replaces.verdict_id if replaces else None}
    _add(db, verdict.verdict_id, verdict.judged_at.timestamp(), given | grounds)


def add_note(db: Database, verdict: Verdict, note: str) -> None:
    row = verdict.comment_id, verdict.verdict_id, note
    db.execute("INSERT INTO notes (comment_id, verdict_id, note) VALUES (?, ?, ?)", row)


def note_of(db: Database, verdict: Verdict) -> str:
    query = "SELECT note FROM notes WHERE comment_id = ? AND verdict_id = ?"
    return next((n for (n,) in db.execute(query, [verdict.comment_id, verdict.verdict_id])), "")


def add_action(db: Database, action: Action, at: float) -> None:
    event, outcome = "action" if action.verdict else "hold", action.outcome or "delivered"
    done = {"event": event, "kind": action.action, "what": outcome}
    _add(db, f"{action.action_id} {action.outcome}", at, done | _grounds(action))


def add_request(db: Database, comment_id: str, moderator: str | None) -> None:
    asked = {"event": "request", "kind": "request", "what": "", "who": moderator}
    _add(db, f"request {time.time()}", time.time(), {"comment_id": comment_id, **asked})


def of_post(db: Database, comment_id: str) -> list[Row]:
    """The latest first. `lacks` is what a verdict still needs to have reached the forum."""
    return db.execute(
        """SELECT at, event, kind, what, who, broken_rule, lock_thread, replaces, note, CASE
            WHEN kind != 'verdict' OR cause ISNULL OR EXISTS (
                SELECT 1 FROM history AS later WHERE later.comment_id = :comment
                AND later.cause = history.cause AND later.kind != 'verdict'
            ) THEN NULL
            WHEN EXISTS (SELECT 1 FROM outbox WHERE outbox.verdict_id = ref) THEN 'broker'
            ELSE 'action'
        END AS lacks FROM history
        LEFT JOIN notes ON notes.comment_id = history.comment_id AND verdict_id = ref
        WHERE history.comment_id = :comment ORDER BY at DESC, event NOTNULL LIMIT :most""",
        {"comment": comment_id, "most": MOST_SHOWN},
    ).fetchall()


def _grounds(record: Verdict | Action) -> dict[str, object]:
    return record.model_dump(include={*_ABOUT, "lock_thread"}) | {
        "who": record.moderator,
        "cause": record.verdict_id,
        "broken_rule": record.broken_rule and record.broken_rule.name,
    }


def _add(db: Database, ref: str, at: float, others: Mapping[str, object]) -> None:
    columns = {"ref": ref, "at": at, **others}
    names, values = ", ".join(columns), ", :".join(columns)
    db.execute(f"INSERT OR IGNORE INTO history ({names}) VALUES (:{values})", columns)
