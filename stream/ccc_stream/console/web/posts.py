"""The pages of one post: under review, and at its own address."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from aiohttp import web

from ccc_core.records import Decision
from ccc_core.records.decisions import Ancestor
from ccc_stream.console.store import (
    conversation,
    exchanges,
    history,
    posts,
    present,
    queue,
    recalls,
    verdicts,
)
from ccc_stream.console.store.assignments import Assignments, Grounds, Handout
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import LONGEST_NOTE, Subject, VerdictForm, View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.marks import Runs, changes, offending, plain
from ccc_stream.console.web.rendering import Renderer
from ccc_stream.console.web.site_rules import SiteRules

UP_NEXT = 3


@dataclass(frozen=True)
class ReviewPage:
    db: Database
    render: Renderer
    rules: SiteRules

    async def show(self, request: web.Request) -> web.Response:
        view, desk = View.read(request.query), request[VISITOR].desk(self.db)
        held, sampled = desk.in_hand(), view.filter.of_sample()
        handout = held if isinstance(held, Handout) else None
        exchange = desk.exchange() if handout else []
        offered = desk.on_offer(view.filter, view.sort, UP_NEXT + len(exchange) + 1)
        facts: dict[str, Any] = {
            "handout": handout,
            "was_deleted": held == "deleted",
            "up_next": [each for each in offered if each.comment_id not in exchange][:UP_NEXT],
            "left": queue.depth(self.db, view.filter),
            "has_samples": bool(sampled and desk.on_offer(sampled, view.sort, 1)),
            "sample_depth": queue.depth(self.db, queue.Filter(sampled=True)),
            "appealed": desk.appealed,
            "judged_before": desk.judged_before,
            "locking": request.query.get("locking"),
            "last_act": desk.last_act(),
        }
        if handout:
            facts |= self._about(handout, exchange)
        return self.render(request, "review.html", **facts)

    def _about(self, handout: Handout, exchange: list[str]) -> dict[str, object]:
        decision = handout.decision
        facts = _as_it_reads(decision, handout.edited)
        facts["site_rules"] = self.rules.of(decision)
        if not handout.edited:
            facts["runs"] = _runs(handout)
        if handout.step != "only":
            return facts
        flags = (posts.find(self.db, each) for each in exchange)
        return facts | {
            "last": present.last_judged(self.db, decision.comment_id),
            "is_held": history.is_held(self.db, decision.comment_id),
            "exchange": [present.summary(self.db, each) for each in flags if each],
            **_conversation(self.db, decision.comment_id, exchange),
        }


@dataclass(frozen=True)
class PostPage:
    db: Database
    render: Renderer
    rules: SiteRules

    async def show(self, request: web.Request) -> web.Response:
        """An open page says what it showed, and is told if the post has changed since."""
        return self._page(request, VerdictForm(seen=Subject.read(request.query).seen))

    async def judge(self, request: web.Request) -> web.Response:
        """A refusal comes with the form as it was filled in."""
        form = VerdictForm.read({**request.query, **await request.post()})
        comment, desk = Subject.read(request.query).id, request[VISITOR].desk(self.db)
        matter, as_filled_in = (
            present.matter(self.db, comment),
            form.model_copy(update={"seen": ""}),
        )
        if form.verdict is None:
            return self._page(request, as_filled_in)
        if self._is_repeat(desk, comment, form):
            raise _back_to_post(request, "verdict_given")
        if refusal := self._refusal(desk, comment, matter, form):
            return self._page(request, as_filled_in, f"change_{refusal}")
        assert matter
        rule = self.rules.picked(matter.decision, form.rule)
        with self.db:
            desk.judge(matter.decision, form.verdict, Grounds(rule, form.lock, form.note))
        raise _back_to_post(request, "earlier_judged" if matter.edited else "verdict_given")

    async def recall(self, request: web.Request) -> NoReturn:
        comment, desk = Subject.read(request.query).id, request[VISITOR].desk(self.db)
        if desk.obstacle(comment) == "cleared":
            with self.db:
                recalls.ask(self.db, comment, desk.moderator)
        raise _back_to_post(request)

    def _is_repeat(self, desk: Assignments, comment: str, form: VerdictForm) -> bool:
        last = verdicts.last_on_post(self.db, comment)
        if not last or last.verdict_id == form.replaces:
            return False
        rule = self.rules.key(last.broken_rule)
        given = last.verdict, last.moderator, last.lock_thread, rule
        sent = form.verdict, desk.moderator, form.lock, form.rule or rule
        matter, note = present.matter(self.db, comment), history.note_of(self.db, last)
        return (given, note) == (sent, form.note) and bool(matter and matter.seen == form.seen)

    def _refusal(
        self, desk: Assignments, comment: str, matter: present.Matter | None, form: VerdictForm
    ) -> str | None:
        last = verdicts.last_on_post(self.db, comment)
        if not matter:
            return "gone"
        if matter.seen != form.seen:
            return "changed"
        if form.replaces != (last.verdict_id if last else ""):
            return "overtaken"
        if matter.waits and (obstacle := desk.obstacle(comment)):
            return obstacle
        if form.rule and not self.rules.picked(matter.decision, form.rule):
            return "rule_gone"
        return "long_note" if len(form.note) > LONGEST_NOTE else None

    def _page(self, request: web.Request, form: VerdictForm, refusal: str = "") -> web.Response:
        db, comment = self.db, Subject.read(request.query).id
        desk = request[VISITOR].desk(db)
        if desk.rating_blind == comment:
            return self.render(request, "rating.html")
        post, matter = posts.find(db, comment), present.matter(db, comment)
        facts = {
            "comment_id": comment,
            "summary": post and present.summary(db, post),
            "matter": matter,
            "last": present.last_judged(db, comment),
            "obstacle": desk.obstacle(comment),
            "is_own_appeal": comment in desk.appealed,
            "recall": recalls.progress(db, comment),
            "history": history.of_post(db, comment),
            "is_held": history.is_held(db, comment),
            "form": form,
            "refusal": refusal,
            "is_unread": bool(matter and form.seen not in ("", matter.seen)),
            **_conversation(db, comment, exchanges.around(db, comment), desk.rating_blind),
        }
        if matter:
            facts |= _as_it_reads(matter.decision, matter.edited)
            facts["site_rules"] = self.rules.of(matter.decision)
        status = 409 if refusal else 200 if post or facts["history"] else 404
        return self.render(request, "post.html", status=status, **facts)


def _back_to_post(request: web.Request, notice: str = "") -> web.HTTPSeeOther:
    view, comment = View.read(request.query), Subject.read(request.query).id
    return web.HTTPSeeOther(view.url("/post", id=comment, notice=notice))


def _as_it_reads(decision: Decision, edited: Ancestor | None) -> dict[str, object]:
    """What `item.html` shows."""
    if edited:
        now = decision.model_copy(update={"text": edited.text, "links": edited.links})
        return {"decision": now, "edited": edited, "runs": plain(edited.text or "")}
    runs = offending(decision.text or "", decision.spans)
    return {"decision": decision, "edited": None, "runs": runs}


def _conversation(
    db: Database, comment_id: str, also: Iterable[str], blind: str | None = None
) -> dict[str, object]:
    """What `conversation.html` shows, which is nothing if it has a post that is rated `blind`."""
    tree = conversation.around(db, comment_id, also)
    shown = {each.comment_id: each for each in tree.posts()}
    summaries = {} if blind in shown else {id: present.summary(db, p) for id, p in shown.items()}
    return {"tree": tree, "summaries": summaries, "focus": comment_id}


def _runs(handout: Handout) -> Runs:
    text = handout.decision.text or ""
    if handout.earlier and handout.earlier.text != text:
        return changes(handout.earlier.text or "", text)
    # A mark would sway a two-step rating.
    return offending(text, handout.decision.spans) if handout.step == "only" else plain(text)
