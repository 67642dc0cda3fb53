"""One person's desk: the post in hand, and what can be done with it."""

import random
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ccc_core.records import Decision
from ccc_core.records.verdicts import Rating, Verdict
from ccc_stream.console.store import items, queue, threads, verdicts
from ccc_stream.console.store.database import Database

HOLD_SECONDS = 600

Answer = Rating | Literal["skip"]
Step = Literal["only", "alone", "in_thread"]
Obstacle = Literal["changed", "taken", "judged", "deleted", "cleared"]
"""Why a post cannot be answered or taken as it was shown."""


class Handout(NamedTuple):
    decision: Decision
    """As it reads now."""
    step: Step
    alone: Rating | None
    obstacle: Obstacle | None
    earlier: Decision | None
    """What was handed out, if it has changed since."""

    @property
    def seen(self) -> str:
        return threads.seen(self.decision)


class Act(NamedTuple):
    comment_id: str
    decision_id: str
    outcome: Answer
    verdict_id: str | None
    acted_at: float


@dataclass(frozen=True)
class Assignments:
    """Lasts for one request."""

    db: Database
    person: str
    moderator: str | None = None

    def in_hand(self) -> Handout | Literal["deleted"] | None:
        """A hold that has run out still counts, until someone else takes the post."""
        query = "SELECT * FROM handouts WHERE person = ? AND held_until IS NOT NULL"
        if not (row := self.db.execute(query, [self.person]).fetchone()):
            return None
        handed, waiting = items.find(self.db, row["decision_id"]), self._waiting(row["comment_id"])
        if not (decision := waiting or handed):
            return "deleted"
        obstacle = None if waiting else self.obstacle(decision.comment_id)
        if waiting and threads.seen(waiting) != row["seen"]:
            obstacle = "changed"
        has_parent = any(parent.text is not None for parent in decision.context.ancestors[:1])
        first: Step = "alone" if row["two_step"] and has_parent else "only"
        earlier = handed if obstacle == "changed" else None
        return Handout(
            decision, "in_thread" if row["alone"] else first, row["alone"], obstacle, earlier
        )

    def obstacle(self, comment_id: str) -> Obstacle | None:
        if threads.is_deleted(self.db, comment_id) or not items.newest(self.db, comment_id):
            query = "SELECT 1 FROM standing WHERE comment_id = ? AND reason != 'deleted'"
            return "cleared" if self.db.execute(query, [comment_id]).fetchone() else "deleted"
        if items.waiting(self.db, comment_id):
            return "taken" if comment_id in self.held_by_others else None
        query = "SELECT 1 FROM standing JOIN items USING (decision_id) WHERE items.comment_id = ?"
        return "judged" if self.db.execute(query, [comment_id]).fetchone() else "cleared"

    @cached_property
    def held_by_others(self) -> set[str]:
        query = """SELECT comment_id FROM handouts INDEXED BY one_in_hand
            WHERE held_until > ? AND person != ?"""
        return {held for (held,) in self.db.execute(query, [time.time(), self.person])}

    @cached_property
    def skipped(self) -> set[str]:
        query = "SELECT comment_id FROM handouts WHERE person = ? AND outcome = 'skip'"
        return {skipped for (skipped,) in self.db.execute(query, [self.person])}

    def last_act(self) -> Act | None:
        row = self.db.execute(
            """SELECT comment_id, decision_id, outcome, verdict_id, acted_at FROM handouts
            WHERE person = ? AND acted_at NOTNULL AND outcome NOTNULL ORDER BY acted_at DESC""",
            [self.person],
        ).fetchone()
        return Act(*row) if row else None

    def on_offer(self, wanted: queue.Filter, order: queue.Order, count: int) -> list[Decision]:
        passed_over = self.held_by_others | self.skipped
        return queue.first(self.db, wanted, count, order=order, except_for=passed_over)

    def take_next(self, wanted: queue.Filter, order: queue.Order, *, two_step: bool) -> None:
        """Sampled replies turn up at random, so that the two kinds run out together."""
        offered = next(iter(self.on_offer(wanted, order, 1)), None)
        is_urgent = offered is not None and offered.reason == queue.URGENT
        if two_step and not is_urgent and wanted == queue.Filter(community=wanted.community):
            sampled = wanted._replace(sampled=True)
            flagged, drawn = queue.depth(self.db, wanted), queue.depth(self.db, sampled)
            if random.random() * (flagged + drawn) < drawn or not offered:
                offered = next(iter(self.on_offer(sampled, order, 1)), offered)
        self._let_go()
        if offered:
            self.take(offered.comment_id, two_step=two_step)

    def take(self, comment_id: str, *, two_step: bool) -> Obstacle | None:
        """A thread that this person was once shown cannot be hidden from them again."""
        if obstacle := self.obstacle(comment_id):
            return obstacle
        decision = self._waiting(comment_id)
        assert decision
        # Two steps would hide the reason, which is all that matters about such a post.
        two_step = two_step and decision.reason != queue.URGENT
        query = "SELECT decision_id FROM handouts WHERE person = ? AND comment_id = ?"
        before = self.db.execute(query, [self.person, comment_id]).fetchone()
        rated = before and items.find(self.db, before["decision_id"])
        same_text = bool(rated and items.text_digest(rated) == items.text_digest(decision))
        self._let_go(comment_id)
        # From here on it is what they saw, and what an export has to show.
        items.replace(self.db, decision)
        self.db.execute(
            """INSERT INTO handouts (person, comment_id, decision_id, seen, two_step, handed_at,
            held_until) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (person, comment_id) DO UPDATE SET
            decision_id = excluded.decision_id, seen = excluded.seen, outcome = NULL,
            handed_at = excluded.handed_at, held_until = excluded.held_until, acted_at = NULL,
            two_step = two_step AND excluded.two_step AND alone ISNULL,
            alone = iif(?, alone, NULL)""",
            [
                *(self.person, comment_id, decision.decision_id, threads.seen(decision), two_step),
                *(time.time(), time.time() + HOLD_SECONDS, same_text),
            ],
        )
        return None

    def answer(self, handout: Handout, answer: Answer) -> None:
        decision = handout.decision
        if handout.step == "alone" and answer != "skip":
            self._note(decision, alone=answer)
            return
        verdict = None
        if answer != "skip":
            items.replace(self.db, decision)
            verdicts.give(
                self.db, verdict := Verdict.on(decision, answer, self.moderator, handout.alone)
            )
        verdict_id = verdict and verdict.verdict_id
        self._note(decision, outcome=answer, verdict_id=verdict_id, acted_at=time.time())
        self._let_go()

    def drop_first_rating(self, handout: Handout) -> None:
        """The thread has been seen by now, so the post gets a plain verdict."""
        self._note(handout.decision, alone=None, two_step=False)

    def undo(self, act: Act) -> Literal["undone", "overruled"] | None:
        """Puts the post in hand again, with its first rating, or says why it cannot."""
        forget = "UPDATE handouts SET outcome = NULL, acted_at = NULL"
        self.db.execute(
            f"{forget} WHERE person = ? AND comment_id = ?", [self.person, act.comment_id]
        )
        if act.outcome != "skip":
            standing = verdicts.on_decision(self.db, act.decision_id)
            if not standing or standing.verdict_id != act.verdict_id:
                return "overruled"
            verdicts.retract(self.db, standing, self.moderator)
        return "undone" if self.take(act.comment_id, two_step=True) else None

    def _waiting(self, comment_id: str) -> Decision | None:
        decision = items.waiting(self.db, comment_id)
        return decision and threads.up_to_date(self.db, decision)

    def _note(self, decision: Decision, **columns: object) -> None:
        changes = ", ".join(f"{name} = :{name}" for name in ("decision_id", *columns))
        ids = decision.model_dump(include={"decision_id", "comment_id"}) | {"person": self.person}
        query = f"UPDATE handouts SET {changes} WHERE person = :person AND comment_id = :comment_id"
        self.db.execute(query, columns | ids)

    def _let_go(self, lapsed: str | None = None) -> None:
        """Ends our hold, and anyone's hold on the `lapsed` post."""
        for column, value in (("person", self.person), ("comment_id", lapsed)):
            released = self.db.execute(
                f"""UPDATE handouts SET held_until = NULL
                WHERE held_until IS NOT NULL AND {column} = ? RETURNING comment_id""",
                [value],
            )
            for (comment_id,) in released.fetchall():
                items.drop_superseded(self.db, comment_id)
