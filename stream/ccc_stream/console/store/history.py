"""What has happened to each post that was ever flagged. The audit is read from the same rows."""

import time
from collections.abc import Mapping
from sqlite3 import Row

from ccc_core.records import Decision, RoutingRecord
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store import posts
from ccc_stream.console.store.database import Database

MOST_SHOWN = 200
_ATTEMPTED = "failing", "delivered", "refused"
_ABOUT = {"comment_id", "thread_id", "community", "reason", "rule"}


def add_record(db: Database, record: RoutingRecord) -> None:
    is_flag = isinstance(record, Decision) and (record.route != "allow" or record.sample_weight)
    known = db.execute("SELECT 1 FROM history WHERE comment_id = ?", [record.comment_id])
    if record.reason == "superseded" or not (is_flag or known.fetchone()):
        return
    at = record.decided_at.timestamp()
    if isinstance(record, Decision):
        _add_appeal(db, record)
        _place_requests(db, record)
    model = record.model if isinstance(record, Decision) else None
    decided = {"kind": record.route, "what": record.reason, "who": model}
    _add(db, record.decision_id, at, {"comment_id": record.comment_id, **decided})


def mark_as_nothing_new(db: Database, record: RoutingRecord) -> None:
    """For a flag that an earlier decision's verdict answers, as when an ancestor is erased."""
    db.execute(
        """UPDATE history SET kind = 'again' WHERE comment_id = ? AND ref = ?
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE decision_id = ref)""",
        [record.comment_id, record.decision_id],
    )


def add_verdict(db: Database, verdict: Verdict, replaces: Verdict | None) -> None:
    event = "retraction" if verdict.verdict == "retracted" else "verdict"
    given = {"event": event, "kind": "verdict", "what": verdict.verdict}
    grounds = _grounds(verdict) | {"replaces": replaces.verdict_id if replaces else None}
    _add(db, verdict.verdict_id, verdict.judged_at.timestamp(), given | grounds)


def add_note(db: Database, verdict: Verdict, note: str) -> None:
    _add_note(db, verdict.comment_id, verdict.verdict_id, note)


def note_of(db: Database, verdict: Verdict) -> str:
    query = "SELECT note FROM notes WHERE comment_id = ? AND verdict_id = ?"
    return next((n for (n,) in db.execute(query, [verdict.comment_id, verdict.verdict_id])), "")


def add_action(db: Database, action: Action, at: float) -> None:
    """That an action is failing is no event of the audit, and is shown only while it is true."""
    event, outcome = "action" if action.verdict else "hold", action.outcome or "delivered"
    # One action of a post waits at a time, so an attempt at another ends the first as well.
    db.execute(
        "DELETE FROM history WHERE comment_id = ? AND what = 'failing' AND (ref = ? OR ?)",
        [action.comment_id, f"{action.action_id} failing", outcome in _ATTEMPTED],
    )
    done = {
        "event": None if outcome == "failing" else event,
        "kind": action.action,
        "what": outcome,
    }
    _add(db, f"{action.action_id} {action.outcome}", at, done | _grounds(action))


def add_request(db: Database, comment_id: str, moderator: str | None) -> None:
    post = posts.find(db, comment_id)
    asked = {"event": "request", "kind": "request", "what": "", "who": moderator}
    asked["community"] = post.community if post else None
    _add(db, f"request {time.time()}", time.time(), {"comment_id": comment_id, **asked})


def is_held(db: Database, comment_id: str) -> bool:
    """Whether the last change that the forum confirmed was to hide it with no verdict."""
    last = db.execute(
        """SELECT event, kind FROM history WHERE comment_id = ? AND what = 'delivered'
        AND kind != 'keep' ORDER BY at DESC LIMIT 1""",
        [comment_id],
    )
    return ("hold", "hide") in map(tuple, last)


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


def _add_appeal(db: Database, decision: Decision) -> None:
    if not decision.appeals:
        return
    ref, at = f"appeal {decision.appeals}", decision.decided_at.timestamp()
    appeal = {"event": "appeal", "kind": "appeal", "what": ""}
    if _add(db, ref, at, decision.model_dump(include=_ABOUT) | appeal) and decision.appeal_reason:
        _add_note(db, decision.comment_id, ref, decision.appeal_reason)


def _place_requests(db: Database, decision: Decision) -> None:
    """The index has only a hash of an allowed post's thread, so the answer has to name that."""
    db.execute(
        """UPDATE history SET thread_id = ?, community = ?
        WHERE comment_id = ? AND event = 'request' AND thread_id ISNULL""",
        [decision.thread_id, decision.community, decision.comment_id],
    )


def _add_note(db: Database, comment_id: str, ref: str, note: str) -> None:
    query = "INSERT INTO notes (comment_id, verdict_id, note) VALUES (?, ?, ?)"
    db.execute(query, [comment_id, ref, note])


def _grounds(record: Verdict | Action) -> dict[str, object]:
    return record.model_dump(include={*_ABOUT, "lock_thread"}) | {
        "who": record.moderator,
        "cause": record.verdict_id,
        "broken_rule": record.broken_rule and record.broken_rule.name,
    }


def _add(db: Database, ref: str, at: float, others: Mapping[str, object]) -> bool:
    """False if it is there already."""
    columns = {"ref": ref, "at": at, **others}
    names, values = ", ".join(columns), ", :".join(columns)
    query = f"INSERT OR IGNORE INTO history ({names}) VALUES (:{values})"
    return bool(db.execute(query, columns).rowcount)
