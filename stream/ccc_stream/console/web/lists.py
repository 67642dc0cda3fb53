"""The pages that list posts: the queue, a search, and an author's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

from aiohttp import web

from ccc_core.records import Decision
from ccc_stream.console.store import items, queue, search, verdicts
from ccc_stream.console.store.assignments import Assignments
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import Listing, View, address
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.rendering import Renderer

PAGE_SIZE = 50
_NEIGHBOURS = 2


class Row(NamedTuple):
    decision_id: str
    decision: Decision | None
    state: str


class Paging(NamedTuple):
    number: int
    total: int
    url: Callable[..., str]

    @classmethod
    def at(cls, number: int, total: int, url: Callable[..., str]) -> "Paging":
        return cls(min(number, cls(1, total, url).last), total, url)

    @property
    def last(self) -> int:
        return max(1, -(-self.total // PAGE_SIZE))

    @property
    def skip(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def numbers(self) -> list[int]:
        near = range(self.number - _NEIGHBOURS, self.number + _NEIGHBOURS + 1)
        return sorted({1, self.last, *(each for each in near if 1 <= each <= self.last)})


@dataclass(frozen=True)
class Lists:
    db: Database
    render: Renderer

    async def queue(self, request: web.Request) -> web.Response:
        view, listing = View.read(request.query), Listing.read(request.query)
        url, query = partial(view.url, "/", q=listing.q), listing.q.strip()
        if query:
            found = search.by_words(self.db, query, view.filter, view.sort)
            return self._found(request, "queue.html", found, listing, url, **self._choices())
        paging = Paging.at(listing.page, queue.depth(self.db, view.filter), url)
        listed = queue.first(self.db, view.filter, PAGE_SIZE, order=view.sort, skip=paging.skip)
        return self._page(request, "queue.html", listed, paging, listing=listing, **self._choices())

    async def author(self, request: web.Request) -> web.Response:
        listing = Listing.read(request.query)
        found, url = (
            search.by_author(self.db, listing.name),
            partial(address, "/author", name=listing.name),
        )
        standing = verdicts.on_items(self.db, found.items)
        return self._found(request, "author.html", found, listing, url, standing=standing)

    def _choices(self) -> dict[str, object]:
        choices = get_args(queue.Choice)
        return {"choices": {each: queue.depths_by(self.db, each) for each in choices}}

    def _found(
        self,
        request: web.Request,
        template: str,
        found: search.Found,
        listing: Listing,
        url: Callable[..., str],
        **facts: object,
    ) -> web.Response:
        paging = Paging.at(listing.page, len(found.items), url)
        listed = queue.at(self.db, found.items[paging.skip :][:PAGE_SIZE])
        return self._page(request, template, listed, paging, listing=listing, found=found, **facts)

    def _page(
        self,
        request: web.Request,
        template: str,
        listed: list[Decision],
        paging: Paging,
        **facts: object,
    ) -> web.Response:
        """An open page names its rows. They keep their places, and new ones go below."""
        fresh = {decision.decision_id: decision for decision in listed}
        ids = list(dict.fromkeys([*request.query.getall("row", []), *fresh]))[:PAGE_SIZE]
        decisions = [fresh.get(each) or items.find(self.db, each) for each in ids]
        state = partial(self._state, request[VISITOR].desk(self.db))
        rows = [Row(id, each, state(each)) for id, each in zip(ids, decisions, strict=True)]
        is_behind = ids != list(fresh)
        return self.render(
            request, template, rows=rows, paging=paging, is_behind=is_behind, **facts
        )

    def _state(self, desk: Assignments, decision: Decision | None) -> str:
        if decision is None:
            return "gone"
        comment = decision.comment_id
        if items.is_waiting(self.db, decision.decision_id):
            return (
                "held"
                if comment in desk.held_by_others
                else "skipped"
                if comment in desk.skipped
                else ""
            )
        verdict = verdicts.last_on_post(self.db, comment)
        return verdict.verdict if verdict else "gone"
