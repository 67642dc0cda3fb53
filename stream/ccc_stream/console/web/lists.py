"""The pages that list posts: the queue, a search, and an author's."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

from aiohttp import web

from ccc_core.records import Decision
from ccc_stream.console.store import items, posts, present, queue, search, verdicts
from ccc_stream.console.store.assignments import Assignments
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import Listing, View
from ccc_stream.console.web.guard import VISITOR
from ccc_stream.console.web.rendering import Renderer

PAGE_SIZE = 50
_NEIGHBOURS = 2


class Row(NamedTuple):
    id: str
    """A decision's in the queue, and a post's number among those that were found."""
    comment_id: str | None
    decision: Decision | None
    state: str
    summary: present.Summary | None = None
    flagged_at: float | None = None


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
            found = search.by_query(self.db, query, view.filter, view.sort)
            return self._found(request, "queue.html", found, listing, url, **self._choices())
        paging = Paging.at(listing.page, queue.depth(self.db, view.filter), url)
        listed = queue.first(self.db, view.filter, PAGE_SIZE, order=view.sort, skip=paging.skip)
        ids, facts = [each.decision_id for each in listed], self._choices() | {"listing": listing}
        return self._page(request, "queue.html", ids, self._queued_row, paging, **facts)

    async def author(self, request: web.Request) -> web.Response:
        view, listing = View.read(request.query), Listing.read(request.query)
        found = search.by_author(self.db, listing.name)
        states = {
            each.comment_id: present.state(self.db, each) for each in self._posts(found.posts)
        }
        others = (id for id, state in states.items() if state != "toxic")
        upheld = sum(verdicts.is_upheld(self.db, each) for each in others)
        counts = {"states": Counter(states.values()), "others_upheld": upheld}
        url = partial(view.url, "/author", name=listing.name)
        return self._found(request, "author.html", found, listing, url, **counts)

    def _choices(self) -> dict[str, object]:
        choices = get_args(queue.Choice)
        return {"choices": {each: queue.depths_by(self.db, each) for each in choices}}

    def _posts(self, ids: list[str]) -> list[posts.Post]:
        return [post for each in ids if (post := posts.find(self.db, each))]

    def _found(
        self,
        request: web.Request,
        template: str,
        found: search.Found,
        listing: Listing,
        url: Callable[..., str],
        **facts: object,
    ) -> web.Response:
        paging = Paging.at(listing.page, len(found.posts), url)
        ids = [str(each.number) for each in self._posts(found.posts[paging.skip :][:PAGE_SIZE])]
        facts |= {"listing": listing, "found": found}
        return self._page(request, template, ids, self._found_row, paging, **facts)

    def _page(
        self,
        request: web.Request,
        template: str,
        fresh: list[str],
        row: Callable[[Assignments, str], Row],
        paging: Paging,
        **facts: object,
    ) -> web.Response:
        """An open page names its rows. They keep their places, and new ones go below."""
        ids = list(dict.fromkeys([*request.query.getall("row", []), *fresh]))[:PAGE_SIZE]
        desk = request[VISITOR].desk(self.db)
        facts |= {"rows": [row(desk, each) for each in ids], "blind": desk.rating_blind}
        page = {"paging": paging, "is_behind": ids != fresh}
        return self.render(request, template, status=200, **page, **facts)

    def _queued_row(self, desk: Assignments, decision_id: str) -> Row:
        if not (decision := items.find(self.db, decision_id)):
            return Row(decision_id, None, None, "gone")
        comment, since = decision.comment_id, items.flagged_at(self.db, decision_id)
        if items.is_waiting(self.db, decision_id):
            state = _why_it_waits(desk, comment) or ""
        else:
            verdict = verdicts.on_decision(self.db, decision_id)
            state = verdict.verdict if verdict else "gone"
        return Row(decision_id, comment, decision, state, flagged_at=since)

    def _found_row(self, _: Assignments, number: str) -> Row:
        for post in posts.where(self.db, "posts.id = ? AND NOT is_erased", number):
            summary = present.summary(self.db, post)
            decision = summary.decision
            since = items.flagged_at(self.db, decision.decision_id) if decision else None
            return Row(number, post.comment_id, decision, summary.state, summary, since)
        return Row(number, None, None, "gone")


def _why_it_waits(desk: Assignments, comment_id: str) -> str | None:
    causes = {"held": desk.held_by_others, "appealed": desk.appealed, "skipped": desk.skipped}
    causes["judged_before"] = desk.judged_before
    return next((cause for cause, ids in causes.items() if comment_id in ids), None)
