"""The forms. Each names what it acts on, so one that is sent twice acts once."""

from dataclasses import dataclass
from typing import NoReturn

from aiohttp import web

from ccc_stream.console.store import items
from ccc_stream.console.store.assignments import Assignments, Grounds, Handout
from ccc_stream.console.store.database import Database
from ccc_stream.console.web import forms
from ccc_stream.console.web.forms import View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.site_rules import SiteRules


@dataclass(frozen=True)
class Actions:
    db: Database
    rules: SiteRules

    async def take(self, request: web.Request) -> NoReturn:
        """The queue's buttons send its filter as it is filled in, shown or not."""
        fields = {**request.query, **await request.post()}
        form, view, desk = forms.TakeForm.read(fields), View.read(fields), self._context(request)[1]
        with self.db:
            if form.post is None and form.item is None:
                if not form.goes_on:
                    desk.leave_exchange()
                desk.take_next(view.filter, view.sort, two_step=view.two_step)
                obstacle = None
            else:
                listed = items.find(self.db, form.item or "")
                post = form.post or (listed.comment_id if listed else "")
                obstacle = desk.take(post, two_step=view.two_step)
        if obstacle:
            raise _go("/", view, f"take_{obstacle}")
        raise _go("/review", view, locking=form.post if form.lock else None)

    async def answer(self, request: web.Request) -> NoReturn:
        form = forms.AnswerForm.read({**request.query, **await request.post()})
        view, desk = self._context(request)
        held = desk.in_hand()
        locking = held.decision.comment_id if form.lock and isinstance(held, Handout) else None
        if not isinstance(held, Handout) or not _is_what_was_shown(held, form):
            notice = self._why_not(desk, held, form)
            raise _go("/review", view, notice, locking if notice == "answer_changed" else None)
        rule = self.rules.picked(held.decision, form.rule)
        if form.rule and not rule:
            raise _go("/review", view, "answer_rule_gone", locking)
        with self.db:
            desk.answer(held, form.answer, Grounds(rule, form.lock))
            if not desk.in_hand():
                desk.take_next(view.filter, view.sort, two_step=view.two_step)
        raise _go("/review", view)

    async def undo(self, request: web.Request) -> NoReturn:
        form = forms.UndoForm.read(await request.post())
        view, desk = self._context(request)
        act = desk.last_act()
        if not act or act.acted_at != form.acted_at:
            raise _go("/review", view)
        with self.db:
            problem = desk.undo(act)
        raise _go("/review", view, problem or "")

    async def drop(self, request: web.Request) -> NoReturn:
        form = forms.DropForm.read(await request.post())
        view, desk = self._context(request)
        if isinstance(held := desk.in_hand(), Handout) and held.seen == form.seen:
            with self.db:
                desk.drop_first_rating(held.decision.comment_id)
        raise _go("/review", view)

    def _context(self, request: web.Request) -> tuple[View, Assignments]:
        return View.read(request.query), request[VISITOR].desk(self.db)

    def _why_not(
        self, desk: Assignments, held: Handout | str | None, form: forms.AnswerForm
    ) -> str:
        act, shown = desk.last_act(), items.find(self.db, form.item)
        if act and (act.decision_id, act.outcome) == (form.item, form.answer):
            return ""  # The same form again.
        if held == "deleted":
            return "answer_deleted"
        if isinstance(held, Handout) and (
            not shown or shown.comment_id == held.decision.comment_id
        ):
            if (form.step, form.answer) == ("alone", held.alone) and not held.obstacle:
                return ""
            if shown or held.obstacle:
                return f"answer_{held.obstacle or 'moved_on'}"
        return f"answer_{(shown and desk.obstacle(shown.comment_id)) or 'moved_on'}"


def _is_what_was_shown(held: Handout, form: forms.AnswerForm) -> bool:
    """A new decision on the same text under the same thread needs no second reading."""
    is_same = form.seen == held.seen if form.seen else form.item == held.decision.decision_id
    return is_same and form.step == held.step and not held.obstacle


def _go(path: str, view: View, notice: str = "", locking: str | None = None) -> web.HTTPSeeOther:
    """`locking` names a post whose box for a lock stays ticked."""
    return web.HTTPSeeOther(view.url(path, notice=notice, locking=locking))
