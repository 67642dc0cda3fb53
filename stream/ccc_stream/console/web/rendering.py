"""Fills a template, with what every page shows."""

from collections.abc import Callable

from aiohttp import web

from ccc_stream.console.store import queue
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.wording import templates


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
            view=View.read(request.query),
            notice=request.query.get("notice"),
            visitor=request[VISITOR],
            waiting=queue.depth(self._db, queue.Filter()),
            unsent=None if self._broker_is_up() else unsent,
            **facts,
        )
        return web.Response(text=page, status=status, content_type="text/html")
