"""The admins' page on the model: learning from verdicts, rolling out, and the day's load."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from ccc_core.errors import CccError
from ccc_core.learning.labels import FEWEST_LABELS, FEWEST_OF_A_CLASS, are_enough
from ccc_core.learning.load import STEPS
from ccc_core.rollout.plan import Plan
from ccc_core.rollout.registry import History
from ccc_stream.console.learner import Learner
from ccc_stream.console.store import traffic, verdicts
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import LoadForm, RolloutForm
from ccc_stream.console.web.rendering import Renderer


@dataclass(frozen=True)
class ModelPage:
    db: Database
    render: Renderer
    learner: Learner | None
    """None with no registry."""

    async def show(self, request: web.Request, problem: str | None = None) -> web.Response:
        history, newest = None, None
        if self.learner:
            try:
                history = self.learner.registry.read()
                newest = self.learner.newest(history)
            except CccError as error:
                problem = str(error)
        counts = verdicts.to_learn_from(
            self.db, newest.learnt.at if newest and newest.learnt else None
        )
        recent = traffic.recent(self.db, history.plan.live if history else None)
        wanted = LoadForm.read({k: v for k, v in request.query.items() if v}).flags
        step = recent.daily.nearest(wanted) if recent and wanted is not None else None
        return self.render(
            request,
            "model.html",
            problem=problem,
            learner=self.learner,
            history=history,
            newest=newest,
            counts=counts,
            can_learn=are_enough(counts.toxic, counts.harmless),
            fewest=(FEWEST_LABELS, FEWEST_OF_A_CLASS),
            traffic=recent,
            wanted=wanted,
            line=(step / STEPS, recent.daily.flagged[step]) if recent and step else None,
        )

    async def learn(self, _: web.Request) -> web.Response:
        self._learner().start()
        raise web.HTTPSeeOther("/model")

    async def roll_out(self, request: web.Request) -> web.Response:
        form, registry = RolloutForm.read(await request.post()), self._learner().registry

        def step(history: History) -> tuple[str, Plan]:
            if len(history.changes) != form.seen:
                raise CccError("the registry has changed since that page was shown")
            version, plan = history.find(form.version), history.plan
            if form.action == "rollback":
                return str(plan.candidate or plan.live), plan.rolled_back()
            return version, (plan.with_shadow if form.action == "shadow" else plan.promoting)(
                version
            )

        try:
            await asyncio.to_thread(registry.change, form.action, step)
        except (CccError, OSError) as error:
            page = await self.show(request, f"Nothing was changed: {error}.")
            page.set_status(409)
            return page
        raise web.HTTPSeeOther("/model")

    def _learner(self) -> Learner:
        if not self.learner:
            raise web.HTTPConflict(text="The console has no registry. Set CCC_REGISTRY.")
        return self.learner
