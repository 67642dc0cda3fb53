"""What is kept of each record that is read. The topics may be read in any order."""

import time
from datetime import timedelta
from sqlite3 import Row
from typing import Any, Literal

from ccc_core.events.envelope import Source
from ccc_core.records import Decision, RoutingRecord
from ccc_core.records.actions import Action
from ccc_core.records.decisions import fingerprint
from ccc_core.records.verdicts import Subject, Verdict
from ccc_stream.act import authors, ledger, subjects
from ccc_stream.mirror.database import Database
from ccc_stream.mirror.standing import is_overtaken

Hold = Literal["yes", "no", "recalled", "too_early", "unasked"]
"""Whether a decision calls for a hold. The last two neither begin one nor end one, and `recalled`
ends only one that was for another text."""

_LIKELY_AT_RISK = 0.5


def set_holding(db: Database, is_on: bool) -> None:
    if not is_on:
        db.execute("DELETE FROM holding WHERE since NOTNULL")  # A bare DELETE always writes.
    elif not db.execute("SELECT 1 FROM holding").fetchone():
        db.execute("INSERT INTO holding VALUES (?)", [time.time()])
    # A clock that was set back must not put the beginning in the future.
    db.execute("UPDATE holding SET since = :now WHERE since > :now", {"now": time.time()})


def standing_of(db: Database, comment_id: str) -> Row | None:
    query = "SELECT * FROM standing WHERE comment_id = ?"
    row: Row | None = db.execute(query, [comment_id]).fetchone()
    return row


def is_followed(db: Database, comment_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM posts WHERE comment_id = ?", [comment_id]).fetchone())


def verdict_key(verdict_id: str) -> str:
    return fingerprint("verdict", verdict_id)


def hear_verdict(db: Database, verdict: Verdict, source: Source) -> None:
    comment, standing = verdict.comment_id, standing_of(db, verdict.comment_id)
    if not _see(db, verdict.verdict_id, "read"):
        return  # A redelivery.
    subjects.fill_gaps(db, comment, verdict.thread_id, verdict)
    subjects.note_names(db, comment, verdict)
    author = verdict.author or subjects.author_of(db, comment)
    if standing and standing["route"] != "withdrawn":
        authors.note(db, comment, author, _first_seen(standing))
    else:
        authors.note(db, comment, author, verdict.judged_at.timestamp(), is_from_decision=False)
    digest, stored = verdict.text_digest, verdict.model_dump_json(exclude=subjects.NAMES)
    if standing and standing["decision_id"] == verdict.decision_id:
        digest = digest or standing["text_digest"]
    key, hides = [comment, verdict.decision_id], verdict.verdict == "toxic"
    replaced = db.execute("DELETE FROM rulings WHERE comment_id = ? AND decision_id = ?", key)
    # An undo may come after the verdict that it is about has left the topic.
    undoes_unknown = verdict.verdict == "retracted" and not replaced.rowcount
    if verdict.verdict != "retracted":
        db.execute(
            "INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?, ?)", [*key, digest, hides, stored]
        )
    to_inbox(db, comment, source, afresh=True)
    db.execute(
        "UPDATE posts SET verdict = ?, may_be_hidden = may_be_hidden OR ? WHERE comment_id = ?",
        [stored, hides or undoes_unknown, comment],
    )


def hear_record(
    db: Database, record: RoutingRecord, source: Source, hold_above: float | None, is_live: bool
) -> None:
    """Unless it `is_live`, compaction may have taken the records before it."""
    # The decision that supersedes is on its way, and says more.
    if record.reason == "superseded":
        return
    comment, before = record.comment_id, standing_of(db, record.comment_id)
    row, followed = _as_row(db, record, hold_above), is_followed(db, comment)
    if is_news := not is_overtaken(db, record):
        row["hold"] = _hold_after(before, row, record)
        if before and not _may_be_edit(before, row, is_live):
            row |= {name: before[name] for name in ("edition", "first_decision", "first_revision")}
        else:
            row["edition"] = before["edition"] + 1 if before else 1
        values = ", ".join(f":{name}" for name in row)
        db.execute(f"REPLACE INTO standing ({', '.join(row)}) VALUES ({values})", row)
        matters = not before or any(before[name] != row[name] for name in ("edition", "hold"))
    elif matters := bool(before and _shows_missed_edit(before, row)):
        db.execute(
            """UPDATE standing SET edition = edition + 1, first_decision = decision_id,
            first_revision = revision WHERE comment_id = ?""",
            [comment],
        )
    if isinstance(record, Decision):
        _hear_subject(db, record, is_news, followed)
        if followed:
            authors.note(db, comment, Subject.of(record).author, _first_seen(row))
    elif is_news:
        subjects.forget_names(db, comment)
        authors.forget_if_erased(db, comment)
    if matters and (followed or row["hold"] == "yes"):
        to_inbox(db, comment, source)
    if row["hold"] == "yes":
        db.execute("UPDATE posts SET was_held = 1 WHERE comment_id = ?", [comment])


def hear_action(db: Database, action: Action, source: Source) -> None:
    comment = action.comment_id
    if action.outcome == "failing":
        return  # It answers no verdict, and says nothing of the post's state.
    if action.outcome == "replay":
        _replay(db, action, source)
        return
    if action.verdict_id:
        _see(db, action.verdict_id, "answered")
    if action.outcome == "delivered":
        ledger.note_lock(db, action)
    is_ours = db.execute(
        """UPDATE actions SET is_echoed = 1
        WHERE comment_id = ? AND action_id = ? AND outcome = ? AND NOT is_echoed""",
        [comment, action.action_id, action.outcome],
    ).rowcount
    if is_ours or action.action == "keep":
        return
    # It is from before our file was lost, or from another `ccc act`.
    subjects.fill_gaps(db, comment, action.thread_id, action)
    to_inbox(db, comment, source, afresh=True)
    ledger.may_have_happened(db, action)
    is_new_to_us = db.execute(
        """UPDATE posts SET last_published = ?, was_held = was_held OR held_for NOTNULL
        WHERE comment_id = ? AND NOT is_planned""",
        [action.model_dump_json(exclude=subjects.NAMES), comment],
    ).rowcount
    if is_new_to_us and action.outcome == "outdated":
        # The topic does not say whether it had been sent.
        ledger.note_unanswered(db, comment, action.action, source.timestamp_ms / 1000)
    if (ours := ledger.last(db, comment)) and ours["in_flight"]:
        ledger.note_unanswered(db, comment, action.action)  # Either may have come last.


def sweep(db: Database, memory: timedelta) -> None:
    """A post that was judged or held is remembered for good, since it may yet be restored."""
    old = [time.time() - memory.total_seconds()]
    db.execute("DELETE FROM seen WHERE heard_at < ?", old)
    db.execute("DELETE FROM erasures WHERE heard_at < ?", old)
    db.execute("DELETE FROM unanswered WHERE at < ?", old)
    db.execute(
        "DELETE FROM actions WHERE planned_at < ? AND outcome NOTNULL AND NOT unpublished", old
    )
    # A flagged post waits in the console until it is judged.
    db.execute(
        """DELETE FROM standing WHERE heard_at < ? AND route IN ('allow', 'withdrawn')
        AND comment_id NOT IN (SELECT comment_id FROM posts)""",
        old,
    )
    db.execute(
        """DELETE FROM subjects WHERE comment_id NOT IN (SELECT comment_id FROM standing)
        AND comment_id NOT IN (SELECT comment_id FROM posts)"""
    )


def _as_row(db: Database, record: RoutingRecord, hold_above: float | None) -> dict[str, object]:
    row: dict[str, object] = {
        **record.model_dump(include={"comment_id", "decision_id", "revision", "route"}),
        **dict.fromkeys(("text_digest", "written_at", "grounds", "reason", "rule", "recalls")),
        "decided_at": record.decided_at.timestamp(),
        "first_decision": record.decision_id,
        "first_revision": record.revision,
        "hold": "unasked",
        "is_watched": isinstance(record, Decision) and bool(record.watchlist),
        "heard_at": time.time(),
    }
    if not isinstance(record, Decision):
        return row
    recalls = record.appeals, record.requested, record.pile_on
    causes = record.route, record.model, record.context.status, record.reports, *recalls
    return row | {
        **record.model_dump(include={"reason", "rule"}),
        "recalls": fingerprint(*recalls) if any(recalls) else None,
        "text_digest": record.text_digest,
        "written_at": record.written_at and record.written_at.timestamp(),
        "grounds": fingerprint(*causes),
        "hold": _hold_for(db, record, hold_above),
    }


def _first_seen(standing: Row | dict[str, Any]) -> float:
    return float(min(filter(None, (standing["written_at"], standing["decided_at"]))))


def _hold_after(before: Row | None, now: dict[str, object], record: RoutingRecord) -> object:
    """A post that is called back to review is read again, perhaps with its parent gone.

    That must not free it. Nor may an appeal, a moderator's request or a pile-on hide it.
    """
    if now["hold"] in ("no", "unasked") or not isinstance(record, Decision):
        return now["hold"]
    if before is None:
        return "recalled" if record.appeals or record.reason == "requested" else now["hold"]
    if now["text_digest"] is None or before["text_digest"] != now["text_digest"]:
        return now["hold"]
    is_redelivery = before["decision_id"] == now["decision_id"]
    is_recall = before["recalls"] != now["recalls"] or (now["recalls"] and is_redelivery)
    would_free = (before["hold"], now["hold"]) == ("yes", "recalled")
    return before["hold"] if is_recall or would_free else now["hold"]


def _may_be_edit(before: Row, now: dict[str, object], is_live: bool) -> bool:
    """An edit may leave the text as it was, or bring it back, and its event may give no time."""
    if before["decision_id"] == now["decision_id"]:
        return False
    if any(before[name] != now[name] for name in ("text_digest", "written_at")):
        return True
    is_explained = now["text_digest"] and before["grounds"] != now["grounds"]
    return not (is_explained and (is_live or now["written_at"]))


def _shows_missed_edit(standing: Row, late: dict[str, object]) -> bool:
    """Whether another text, which is read only now, came in the middle of the edition."""
    since, revision = standing["first_revision"], late["revision"]
    is_within = isinstance(revision, int) and since is not None and revision > since
    return is_within and late["text_digest"] != standing["text_digest"]


def _hear_subject(db: Database, decision: Decision, is_news: bool, followed: bool) -> None:
    comment, subject = decision.comment_id, Subject.of(decision)
    may_be_acted_on = followed or decision.route != "allow"
    if may_be_acted_on or subject.native_id:
        (subjects.note if is_news else subjects.fill_gaps)(db, comment, decision.thread_id, subject)
    if may_be_acted_on:
        subjects.note_names(db, comment, subject, decision.decided_at.timestamp())
    # The oldest verdicts name only their decision.
    db.execute(
        """UPDATE rulings SET text_digest = ?
        WHERE comment_id = ? AND decision_id = ? AND text_digest ISNULL""",
        [decision.text_digest, comment, decision.decision_id],
    )


def _replay(db: Database, action: Action, source: Source) -> None:
    """The action waits again, if planning finds that it is still called for."""
    row = ledger.last(db, action.comment_id)
    if row and (row["action_id"], row["outcome"]) == (action.action_id, "refused"):
        db.execute(
            """UPDATE actions SET outcome = NULL, failures = 0, refusals = 0, due_at = 0,
            unpublished = 0, is_echoed = 0, planned_at = ? WHERE number = ?""",
            [time.time(), row["number"]],
        )
        subjects.note_names(db, action.comment_id, action)
        to_inbox(db, action.comment_id, source, afresh=True)


def _see(db: Database, verdict_id: str, how: Literal["read", "answered"]) -> bool:
    row = verdict_key(verdict_id), how, time.time()
    return db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", row).rowcount > 0


def to_inbox(db: Database, comment_id: str, source: Source, afresh: bool = False) -> None:
    """`afresh` waits for the other topics again. Decisions do not, or edits could put it off."""
    db.execute(
        """INSERT INTO posts (comment_id, source) VALUES (?, ?)
        ON CONFLICT (comment_id) DO UPDATE SET source = excluded.source""",
        [comment_id, source.model_dump_json()],
    )
    conflict = "REPLACE" if afresh else "IGNORE"
    db.execute(f"INSERT OR {conflict} INTO inbox (comment_id) VALUES (?)", [comment_id])


def _hold_for(db: Database, decision: Decision, hold_above: float | None) -> Hold:
    """Only a post in review is held, or nobody would ever release it."""
    if decision.route == "allow" or _may_be_at_risk(decision):
        return "no"
    if hold_above is None:
        return "unasked"
    score = max(decision.scores.alone or 0, decision.scores.in_context or 0)
    if score < hold_above or decision.reason == "may_be_harmless_in_context":
        is_recalled = decision.reports or decision.appeals or decision.requested or decision.pile_on
        return "recalled" if is_recalled else "no"
    (since,) = db.execute("SELECT since FROM holding").fetchone()
    return "too_early" if decision.decided_at.timestamp() < since else "yes"


def _may_be_at_risk(decision: Decision) -> bool:
    """A policy can raise the bar for the reason, but cannot make such a post safe to hide."""
    chance = decision.scores.by_name().get("self_harm", 0)
    return decision.reason == "self_harm" or chance >= _LIKELY_AT_RISK
