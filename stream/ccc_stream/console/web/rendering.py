"""Fills a template, with what every page shows."""

from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from ccc_stream.console.store import queue
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.wording import templates

_REFUSALS = {400: "That cannot be done", 403: "This is not open to you"}


class Renderer:
    def __init__(self, db: Database, broker_is_up: Callable[[], bool]) -> None:
        self._db, self._broker_is_up = db, broker_is_up
        self._templates = templates()

    def __call__(
        self, request: web.Request, template: str, *, status: int = 200, **facts: object
    ) -> web.Response:
        (unsent,) = self._db.execute("SELECT count(*) FROM outbox").fetchone()
        page = self._templates.get_template(template).render(
            path=request.path,
            view=facts.pop("view", None) or View.read(request.query),
            notice=request.query.get("notice"),
            visitor=request[VISITOR],
            waiting=queue.depth(self._db, queue.Filter()),
            unsent=None if self._broker_is_up() else unsent,
            **facts,
        )
        return web.Response(text=page, status=status, content_type="text/html")

    @web.middleware
    async def refusals(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Whoever the guard has let in gets a refusal as a page, with the navigation."""
        try:
            return await handler(request)
        except web.HTTPClientError as refusal:
            if refusal.status not in _REFUSALS or VISITOR not in request:
                raise
            # The filter may be what was refused.
            facts = {"heading": _REFUSALS[refusal.status], "problem": refusal.text, "view": View()}
            return self(request, "refused.html", status=refusal.status, **facts)
