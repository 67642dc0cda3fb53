"""The pages of one post: under review, and at its own address."""

from dataclasses import dataclass

from aiohttp import web

from ccc_stream.console.store import history, items, queue, threads, verdicts
from ccc_stream.console.store.assignments import Handout
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import Subject, View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.marks import Runs, changes, offending, plain
from ccc_stream.console.web.rendering import Renderer

UP_NEXT = 3


@dataclass(frozen=True)
class PostPages:
    db: Database
    render: Renderer

    async def review(self, request: web.Request) -> web.Response:
        view, desk = View.read(request.query), request[VISITOR].desk(self.db)
        held = desk.in_hand()
        handout = held if isinstance(held, Handout) else None
        in_hand = handout and handout.decision.comment_id
        offered = desk.on_offer(view.filter, view.sort, UP_NEXT + 1)
        facts = {
            "handout": handout,
            "was_deleted": held == "deleted",
            "up_next": [each for each in offered if each.comment_id != in_hand][:UP_NEXT],
            "left": queue.depth(self.db, view.filter),
            "last_act": desk.last_act(),
        }
        runs = _runs(handout) if handout else []
        return self.render(request, "review.html", runs=runs, **facts)

    async def post(self, request: web.Request) -> web.Response:
        comment = Subject.read(request.query).id
        verdict, waiting = verdicts.last_on_post(self.db, comment), items.waiting(self.db, comment)
        # A judged post is shown as it was judged, since that is what an appeal is about.
        judged = verdict and items.find(self.db, verdict.decision_id)
        decision = threads.up_to_date(self.db, waiting) if waiting else judged
        facts = {
            "comment_id": comment,
            "decision": decision,
            "verdict": None if waiting else verdict,
            "obstacle": request[VISITOR].desk(self.db).obstacle(comment),
            "history": history.of_post(self.db, comment),
        }
        runs = offending(decision.text or "", decision.spans) if decision else []
        page = self.render(request, "post.html", runs=runs, **facts)
        page.set_status(200 if decision or facts["history"] else 404)
        return page


def _runs(handout: Handout) -> Runs:
    text = handout.decision.text or ""
    if handout.earlier and handout.earlier.text != text:
        return changes(handout.earlier.text or "", text)
    # A mark would sway a two-step rating.
    return offending(text, handout.decision.spans) if handout.step == "only" else plain(text)
