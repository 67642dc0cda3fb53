"""One person's desk: the post in hand, and what can be done with it."""

import json
import random
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ccc_core.records import Decision
from ccc_core.records.decisions import Ancestor
from ccc_core.records.verdicts import Rating, SiteRule, Verdict
from ccc_stream.console.store import conversation, exchanges, items, posts, queue, threads, verdicts
from ccc_stream.console.store.database import DAY, Database

HOLD_SECONDS = 600
COLLEAGUE_DAYS = 7
SOMEONE_NEW_SECONDS = DAY

Answer = Rating | Literal["skip"]
Step = Literal["only", "alone", "in_thread"]
Obstacle = Literal["changed", "taken", "judged", "deleted", "cleared", "own_verdict"]
"""Why a post cannot be answered or taken as it was shown."""


class Handout(NamedTuple):
    decision: Decision
    step: Step
    alone: Rating | None
    obstacle: Obstacle | None
    earlier: Decision | None
    """What was handed out, if it has changed since."""
    edited: Ancestor | None
    """How it reads now, if it needs no review with that text."""

    @property
    def seen(self) -> str:
        return threads.seen(self.decision)


class Grounds(NamedTuple):
    """What a moderator may add to a verdict."""

    broken_rule: SiteRule | None = None
    lock_thread: bool = False
    note: str = ""


NO_GROUNDS = Grounds()


class Act(NamedTuple):
    comment_id: str
    decision_id: str
    outcome: Answer | None
    """None for the first rating of the post in hand."""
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
        first: Step = "alone" if row["two_step"] and _has_parent(decision) else "only"
        return Handout(
            decision,
            "in_thread" if row["alone"] else first,
            row["alone"],
            obstacle,
            earlier=handed if obstacle == "changed" else None,
            edited=None if waiting else threads.edited_since(self.db, decision),
        )

    @cached_property
    def rating_blind(self) -> str | None:
        """The post of which no page may show this person the scores, the reason or the thread."""
        held = self.in_hand()
        if isinstance(held, Handout) and held.step != "only" and held.obstacle in (None, "changed"):
            return held.decision.comment_id
        return None

    def obstacle(self, comment_id: str) -> Obstacle | None:
        if not items.newest(self.db, comment_id):
            post = posts.find(self.db, comment_id)
            return "cleared" if post and not post.is_erased else "deleted"
        if not items.waiting(self.db, comment_id):
            return "judged" if items.standing(self.db, comment_id) else "cleared"
        if comment_id in self.held_by_others:
            return "taken"
        return "own_verdict" if comment_id in self.appealed and self._has_colleague() else None

    @cached_property
    def held_by_others(self) -> set[str]:
        query = """SELECT comment_id FROM handouts INDEXED BY one_in_hand
            WHERE held_until > ? AND person != ?"""
        held = {each for (each,) in self.db.execute(query, [time.time(), self.person])}
        return held | exchanges.of_others(self.db, self.person)

    @cached_property
    def skipped(self) -> set[str]:
        query = "SELECT comment_id FROM handouts WHERE person = ? AND outcome = 'skip'"
        return {skipped for (skipped,) in self.db.execute(query, [self.person])}

    @cached_property
    def appealed(self) -> set[str]:
        """Posts with an appeal against this person's verdict. They are never on offer to them."""
        return {post for post, by in self._under_appeal.items() if by == self.person}

    @cached_property
    def judged_before(self) -> set[str]:
        """Appealed posts that this person once judged, and that wait a while for someone new."""
        posts_under_appeal = self._under_appeal if self.moderator else {}
        return {each for each in posts_under_appeal if self._is_for_someone_new(each)}

    def exchange(self) -> list[str]:
        return exchanges.of_person(self.db, self.person)

    def last_act(self) -> Act | None:
        row = self.db.execute(
            """SELECT comment_id, decision_id, outcome, verdict_id, acted_at FROM handouts
            WHERE person = ? AND acted_at NOTNULL AND (outcome NOTNULL OR held_until NOTNULL)
            ORDER BY acted_at DESC LIMIT 1""",
            [self.person],
        ).fetchone()
        return Act(*row) if row else None

    def on_offer(self, wanted: queue.Filter, order: queue.Order, count: int) -> list[Decision]:
        return queue.first(self.db, wanted, count, order=order, except_for=self._passed_over())

    def take_next(self, wanted: queue.Filter, order: queue.Order, *, two_step: bool) -> None:
        if following := self._following(wanted, order, two_step=two_step):
            self.take(following, two_step=two_step)
        else:
            self.let_go()

    def take(self, comment_id: str, *, two_step: bool) -> Obstacle | None:
        """The rest of its exchange comes with it."""
        if obstacle := self.obstacle(comment_id):
            return obstacle
        decision = self._waiting(comment_id)
        assert decision
        query = "SELECT decision_id FROM handouts WHERE person = ? AND comment_id = ?"
        before = self.db.execute(query, [self.person, comment_id]).fetchone()
        rated = before and items.find(self.db, before["decision_id"])
        same_text = bool(rated and items.text_digest(rated) == items.text_digest(decision))
        self._let_go(comment_id)
        if comment_id not in self.exchange():
            self.leave_exchange()
            flags = exchanges.around(self.db, comment_id, self._passed_over())
            exchanges.keep_for(self.db, self.person, flags)
        # From here on it is what they saw, and what an export has to show.
        items.replace(self.db, decision)
        self.db.execute(
            """INSERT INTO handouts (person, comment_id, decision_id, seen, two_step, handed_at,
            held_until) VALUES (:person, :comment, :decision, :seen, :two_step, :now, :until)
            ON CONFLICT (person, comment_id) DO UPDATE SET
            decision_id = :decision, seen = :seen, handed_at = :now, held_until = :until,
            two_step = two_step AND :two_step AND alone ISNULL, outcome = NULL,
            acted_at = iif(:keeps_rating AND outcome ISNULL AND acted_at, :now, NULL),
            alone = iif(:keeps_rating, alone, NULL)""",
            {
                "person": self.person,
                "comment": comment_id,
                "decision": decision.decision_id,
                "seen": threads.seen(decision),
                "two_step": two_step and self._can_be_blind(decision),
                "now": time.time(),
                "until": time.time() + HOLD_SECONDS,
                "keeps_rating": same_text and not _needs_its_reason(decision),
            },
        )
        return None

    def answer(self, handout: Handout, answer: Answer, grounds: Grounds = NO_GROUNDS) -> None:
        decision, verdict_id = handout.decision, None
        if answer == "skip":
            exchanges.give_back(self.db, self.person, decision.comment_id)
        elif handout.step == "alone":
            self._note(decision, alone=answer, acted_at=time.time())
            return
        else:
            verdict_id = self.judge(decision, answer, grounds, handout.alone)
        self._note(decision, outcome=answer, verdict_id=verdict_id, acted_at=time.time())
        self._let_go()

    def judge(
        self, decision: Decision, rating: Rating, grounds: Grounds, alone: Rating | None = None
    ) -> str:
        """Every verdict is given here, from the queue or from a post's page. Returns its id."""
        items.replace(self.db, decision)
        confirmed = verdicts.on_text(self.db, decision) if rating == "toxic" else None
        rule = grounds.broken_rule or (confirmed.broken_rule if confirmed else None)
        verdict = Verdict.on(decision, rating, self.moderator, alone).model_copy(
            update={"broken_rule": rule, "lock_thread": grounds.lock_thread}
        )
        verdicts.give(self.db, verdict, self.person, grounds.note)
        return verdict.verdict_id

    def drop_first_rating(self, comment_id: str) -> None:
        """The thread has been seen by now, so the post gets a plain verdict."""
        self.db.execute(
            """UPDATE handouts SET alone = NULL, two_step = 0, acted_at = NULL
            WHERE person = ? AND comment_id = ?""",
            [self.person, comment_id],
        )

    def undo(self, act: Act) -> Literal["undone", "overruled"] | None:
        """Puts the post in hand again, with its first rating, or says why it cannot."""
        if act.outcome is None:
            self.drop_first_rating(act.comment_id)
            return None
        forget = "UPDATE handouts SET outcome = NULL, acted_at = NULL"
        self.db.execute(
            f"{forget} WHERE person = ? AND comment_id = ?", [self.person, act.comment_id]
        )
        if act.outcome != "skip":
            standing = verdicts.on_decision(self.db, act.decision_id)
            if not standing or verdicts.is_reviewed(self.db, act.verdict_id):
                return "overruled"
            verdicts.retract(self.db, standing, self.moderator)
        return "undone" if self.take(act.comment_id, two_step=True) else None

    def let_go(self) -> None:
        """The post in hand and its exchange go back to the queue."""
        self._let_go()
        self.leave_exchange()

    def leave_exchange(self) -> None:
        exchanges.give_back(self.db, self.person)

    def _following(self, wanted: queue.Filter, order: queue.Order, *, two_step: bool) -> str | None:
        """Sampled replies turn up at random, so that the two kinds run out together."""
        offered = next(iter(self.on_offer(wanted, order, 1)), None)
        if offered and offered.reason == queue.URGENT:
            return offered.comment_id
        passed_over = self._passed_over()
        for flag in self.exchange():
            if flag not in passed_over and items.waits_as_flag(self.db, flag):
                return flag
        if two_step and (sampled := wanted.of_sample()):
            flagged, drawn = queue.depth(self.db, wanted), queue.depth(self.db, sampled)
            if random.random() * (flagged + drawn) < drawn or not offered:
                offered = next(iter(self.on_offer(sampled, order, 1)), offered)
        return offered.comment_id if offered else None

    @cached_property
    def _under_appeal(self) -> dict[str, str | None]:
        return verdicts.under_appeal(self.db)

    def _passed_over(self) -> set[str]:
        return self.held_by_others | self.skipped | self.appealed | self.judged_before

    def _is_for_someone_new(self, comment_id: str) -> bool:
        """Not once they have all skipped it or stayed away, or it would never be settled."""
        judges = "SELECT person FROM verdicts WHERE comment_id = :comment AND person NOTNULL"
        skips = "SELECT person FROM handouts WHERE comment_id = :comment AND outcome = 'skip'"
        found = self.db.execute(
            f"""SELECT CASE WHEN :me IN ({judges}) AND flagged_at > :fresh THEN EXISTS (
                SELECT 1 FROM handouts WHERE handed_at > :at_work AND person GLOB :named
                AND person NOT IN ({judges} UNION ALL {skips})
            ) END FROM items WHERE comment_id = :comment AND +waiting""",
            {
                "me": self.person,
                "comment": comment_id,
                "named": verdicts.person_named("*"),
                "fresh": time.time() - SOMEONE_NEW_SECONDS,
                "at_work": time.time() - COLLEAGUE_DAYS * DAY,
            },
        )
        return any(each for (each,) in found)

    def _has_colleague(self) -> bool:
        """With no login, another browser may well be the same person's."""
        query = "SELECT 1 FROM handouts WHERE person != ? AND handed_at > ? AND person GLOB ?"
        values = self.person, time.time() - COLLEAGUE_DAYS * DAY, verdicts.person_named("*")
        return bool(self.moderator and self.db.execute(query, values).fetchone())

    def _can_be_blind(self, decision: Decision) -> bool:
        """A thread that this person was once shown cannot be hidden from them again."""
        query = "SELECT 1 FROM glimpses WHERE comment_id = ? AND person = ?"
        was_shown = self.db.execute(query, [decision.comment_id, self.person]).fetchone()
        return _has_parent(decision) and not (was_shown or _needs_its_reason(decision))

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
                f"""UPDATE handouts SET held_until = NULL WHERE held_until IS NOT NULL
                AND {column} = ? RETURNING person, comment_id, two_step, alone""",
                [value],
            )
            for person, comment_id, two_step, alone in released.fetchall():
                if alone or not two_step:
                    _note_glimpses(self.db, person, comment_id, saw_tree=not alone)
                items.drop_superseded(self.db, comment_id)


def _has_parent(decision: Decision) -> bool:
    return any(parent.text is not None for parent in decision.context.ancestors[:1])


def _needs_its_reason(decision: Decision) -> bool:
    """Two steps would hide the reason, which is all that matters about such a post."""
    return decision.reason in (queue.URGENT, "requested") or decision.appeals > 0


def _note_glimpses(db: Database, person: str, comment_id: str, *, saw_tree: bool) -> None:
    """Whoever has read a post in its thread knows the thread of the posts around it as well."""
    shown = exchanges.of_person(db, person)
    if saw_tree:
        shown += [each.comment_id for each in conversation.around(db, comment_id, shown).posts()]
    db.execute(
        """INSERT OR IGNORE INTO glimpses SELECT comment_id, ? FROM items
        WHERE comment_id IN (SELECT value FROM json_each(?)) AND +waiting AND comment_id != ?""",
        [person, json.dumps(shown), comment_id],
    )
