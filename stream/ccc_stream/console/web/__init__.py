"""Server-rendered pages. Only a POST changes anything, and every page works without scripts."""

from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from ccc_stream.console.learner import Learner
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.actions import Actions
from ccc_stream.console.web.guard import Guard, add_safety_headers, for_admins
from ccc_stream.console.web.lead import LeadPages
from ccc_stream.console.web.lists import Lists
from ccc_stream.console.web.logins import Logins
from ccc_stream.console.web.model import ModelPage
from ccc_stream.console.web.people import People
from ccc_stream.console.web.posts import PostPage, ReviewPage
from ccc_stream.console.web.rendering import Renderer
from ccc_stream.console.web.site_rules import SiteRules
from ccc_stream.health import health_routes


def application(
    settings: ConsoleSettings, db: Database, broker_is_up: Callable[[], bool]
) -> web.Application:
    render, logins = Renderer(db, broker_is_up), Logins(settings)
    lists, rules = Lists(db, render), SiteRules(settings)
    review, post = ReviewPage(db, render, rules), PostPage(db, render, rules)
    lead, people, actions = (
        LeadPages(db, render, settings.audit_days),
        People(logins, render, db),
        Actions(db, rules),
    )
    learner = Learner(db, settings.require_registry()) if settings.registry else None
    model = ModelPage(db, render, learner)
    guard = Guard(settings, logins, people.ask_to_sign_in)
    app = web.Application(middlewares=[guard.check, render.refusals], client_max_size=2**16)
    app.on_response_prepare.append(add_safety_headers)
    app.cleanup_ctx.append(rules.following)
    if learner:
        app.on_cleanup.append(learner.stop)
    app.add_routes(
        [
            web.get("/", lists.queue),
            web.get("/author", lists.author),
            web.get("/review", review.show),
            web.get("/post", post.show),
            web.post("/post", post.judge),
            web.post("/recall", post.recall),
            web.post("/take", actions.take),
            web.post("/answer", actions.answer),
            web.post("/undo", actions.undo),
            web.post("/drop", actions.drop),
            web.get("/stats", for_admins(lead.stats)),
            web.get("/export", for_admins(lead.exports)),
            web.get("/export.csv", for_admins(lead.ratings)),
            web.get("/verdicts.csv", for_admins(lead.verdicts)),
            web.get("/audit", for_admins(lead.audit)),
            web.get("/audit.csv", for_admins(lead.audit_events)),
            web.get("/audit-totals.csv", for_admins(lead.audit_totals)),
            web.get("/model", for_admins(model.show)),
            web.post("/model/learn", for_admins(model.learn)),
            web.post("/model/rollout", for_admins(model.roll_out)),
            *people.routes(),
            *health_routes(),
            web.static("/static", Path(__file__).with_name("static")),
        ]
    )
    return app
