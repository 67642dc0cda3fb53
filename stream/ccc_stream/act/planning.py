"""Compares what should be true of a post with what the forum has, and queues the difference.

A post should be as the last verdict on its present text says, or else hidden if its score calls
for a hold. A text that nobody has judged is never hidden anew, and is restored only when the
reason for hiding the post has been taken back. A lock that a verdict asks for goes with the
post's next action, or with a `keep` if there is none.
"""

from datetime import UTC, datetime
from sqlite3 import Row
from typing import Any

from ccc_core.records.actions import Action, Kind
from ccc_core.records.decisions import fingerprint
from ccc_core.records.verdicts import Verdict
from ccc_stream.act import authors, ledger, reasons, subjects
from ccc_stream.act.intake import standing_of, verdict_key
from ccc_stream.mirror.database import Database


def inbox_end(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM inbox").fetchone()[0])


def plan(db: Database, up_to: int) -> None:
    """A post with a call in flight stays in the inbox until that has ended."""
    rows = db.execute(
        """SELECT comment_id, is_planned FROM inbox JOIN posts USING (comment_id)
        WHERE number <= ? AND NOT EXISTS (
            SELECT 1 FROM actions WHERE comment_id = inbox.comment_id AND in_flight
        ) ORDER BY number""",
        [up_to],
    )
    for comment_id, is_planned in rows.fetchall():
        if not is_planned:
            _PostPlan(db, comment_id).learn_from_topic()
        _PostPlan(db, comment_id).queue_difference()
        db.execute(
            """UPDATE posts SET verdict = NULL, is_planned = 1, last_published = NULL
            WHERE comment_id = ?""",
            [comment_id],
        )
        db.execute("DELETE FROM inbox WHERE comment_id = ?", [comment_id])


class _PostPlan:
    def __init__(self, db: Database, comment_id: str) -> None:
        self._db, self._id = db, comment_id
        self._post = db.execute("SELECT * FROM posts WHERE comment_id = ?", [comment_id]).fetchone()
        unknown = dict.fromkeys(
            ("decision_id", "text_digest", "first_revision", "hold", "reason", "rule", "is_watched")
        )
        self._standing: dict[str, Any] = dict(standing_of(db, comment_id) or unknown)
        self._edition: int = self._standing.get("edition", 0)
        query = "SELECT * FROM rulings WHERE comment_id = ? ORDER BY number DESC"
        self._rulings: list[Row] = db.execute(query, [comment_id]).fetchall()
        present = (r for r in self._rulings if self._is_present(r["decision_id"], r["text_digest"]))
        self._ruling = next(present, None)
        self._verdict = _verdict_in(self._post)
        query = "SELECT 1 FROM seen WHERE verdict_key = ? AND how = 'answered'"
        if self._verdict and db.execute(query, [verdict_key(self._verdict.verdict_id)]).fetchone():
            self._verdict = None
        verdicts, done = map(_verdict_in, self._rulings), ledger.locked_up_to(db, comment_id)
        locks = (each for each in verdicts if each and each.lock_thread)
        self._lock = next((each for each in locks if each.judged_at.timestamp() > done), None)

    def learn_from_topic(self) -> None:
        """The last published action counts, unless a later one may have gone unpublished."""
        record, db = self._post["last_published"], self._db
        if self._post["was_held"]:
            db.execute("UPDATE posts SET may_be_hidden = 1 WHERE comment_id = ?", [self._id])
        if not record or (action := Action.model_validate_json(record)).outcome != "delivered":
            return
        could_hide = self._post["was_held"] or any(each["hides"] for each in self._rulings)
        is_latest = self._standing["decision_id"] in (None, action.decision_id)
        if action.action == "hide":
            is_certain = is_latest or self._standing["first_decision"] == action.decision_id
        else:
            is_certain = not self._verdict and (is_latest or not could_hide)
        if is_certain and not ledger.may_be_undone(db, action):
            ledger.has_happened(db, action, self._edition)

    def queue_difference(self) -> None:
        db, verdict, edition = self._db, self._verdict, self._edition
        should_hide, last = self._should_hide(), ledger.last(db, self._id)
        kind = self._difference(should_hide)
        source = self._post["source"]
        if verdict and self._is_present(verdict.decision_id, verdict.text_digest):
            # A lost file may have held it, and not lived to say so.
            may_be_held = should_hide is False and self._standing["hold"] == "too_early"
            kind = "hide" if should_hide else "restore" if may_be_held else kind
            ledger.queue(db, self._action(kind, verdict), source, edition)
            return
        if verdict and kind == "restore":
            ledger.queue(db, self._action(kind, verdict), source, edition)
            return
        is_under_way = (
            last is not None
            and last["outcome"] != "delivered"
            and last["kind"] == kind
            and (kind != "hide" or last["edition"] == edition)
            and Action.model_validate_json(last["record"]).lock_thread == bool(self._lock)
        )
        if kind == "keep" and not (is_under_way or self._lock):
            ledger.drop(db, self._id)
        elif not is_under_way:
            cause = self._lock if kind == "keep" else _verdict_in(self._ruling)
            ledger.queue(db, self._action(kind, cause), source, edition)
        if verdict:
            # On an older text a verdict can only take back what it did.
            is_unsent_hide = verdict.verdict == "toxic" and should_hide is None
            action = self._action("hide" if is_unsent_hide else "keep", verdict, is_sent=False)
            ledger.settle(db, ledger.add(db, action, source, edition), "outdated")

    def _is_present(self, decision_id: str, digest: str | None) -> bool:
        """Whether that is the post's text. Of an unknown post, nothing says otherwise."""
        # A late parent, a report or another model makes a new decision on the same text.
        return self._standing["decision_id"] in (None, decision_id) or (
            digest is not None and digest == self._standing["text_digest"]
        )

    def _should_hide(self) -> bool | None:
        """None leaves the post as it is."""
        post, hold = self._post, self._standing["hold"]
        if self._ruling:
            return bool(self._ruling["hides"])
        if hold == "yes":
            return True
        text, held_for = post["hidden_text"], post["held_for"]
        for ruling in self._rulings:
            if text in (None, ruling["text_digest"]):
                return None if ruling["hides"] else False
        is_same_text = text is not None and text == self._standing["text_digest"]
        is_over = hold == "no" or (hold == "recalled" and not is_same_text)
        is_held = held_for and (not is_over or held_for == self._standing["decision_id"])
        return None if is_held else False

    def _difference(self, should_hide: bool | None) -> Kind:
        if should_hide:
            return "keep" if self._post["hidden_in"] == self._edition else "hide"
        return "restore" if should_hide is False and self._post["may_be_hidden"] else "keep"

    def _action(self, kind: Kind, verdict: Verdict | None, *, is_sent: bool = True) -> Action:
        standing = self._standing
        cause: dict[str, Any] = {"verdict_id": None, "verdict": None}
        if verdict:
            cause = verdict.model_dump(include={*cause, "moderator"})
        elif self._ruling:  # A file of version 1 kept no more of it than this.
            cause["verdict"] = "toxic" if self._ruling["hides"] else "harmless"
        if verdict and verdict is self._verdict:
            cause |= verdict.model_dump(include={"decision_id", "text_digest"})
            cause["caused_at"] = verdict.judged_at
        elif standing["decision_id"]:
            cause |= {name: standing[name] for name in ("decision_id", "text_digest")}
            cause["caused_at"] = datetime.fromtimestamp(standing["decided_at"], UTC)
        else:
            cause["decision_id"] = self._ruling["decision_id"] if self._ruling else ""
            cause["caused_at"] = datetime.now(UTC)
        # A forum may drop an id that it has seen, so an action that is needed anew has a new one.
        occasion = standing["decision_id"], standing["first_revision"], self._post["last_delivered"]
        action_id = fingerprint(kind, self._id, cause["verdict_id"], *occasion)
        if self._lock and is_sent:
            action_id = fingerprint(action_id, self._lock.verdict_id)
            # By this time even a file that is rebuilt from the topics knows which locks are done.
            caused_at = max(cause["caused_at"], self._lock.judged_at, key=datetime.timestamp)
            cause |= {"lock_thread": True, "caused_at": caused_at}
        known = subjects.of(self._db, self._id) | self._grounds(kind, verdict)
        return Action.model_validate(known | cause | {"action_id": action_id, "action": kind})

    def _grounds(self, kind: Kind, verdict: Verdict | None) -> dict[str, Any]:
        if kind == "hide" and verdict and verdict.verdict == "retracted":
            verdict = _verdict_in(self._ruling)  # The undo leaves an earlier verdict, or a hold.
        flag = dict(verdict) if verdict and verdict.reason else self._standing
        is_present = not verdict or self._is_present(verdict.decision_id, verdict.text_digest)
        is_watched = is_present and bool(self._standing["is_watched"])
        return {
            "broken_rule": verdict.broken_rule if verdict and kind != "restore" else None,
            "reason": flag["reason"],
            "rule": flag["rule"],
            "flagged_by": reasons.flagger(flag["reason"], is_watched=is_watched),
            "decided_by": "moderator" if verdict or self._ruling else "model",
            "author_upheld": authors.upheld(self._db, self._id),
        }


def _verdict_in(row: Row | None) -> Verdict | None:
    return Verdict.model_validate_json(row["verdict"]) if row and row["verdict"] else None
