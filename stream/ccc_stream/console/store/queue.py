"""The waiting items in order, at a cost that does not grow with their number.

A lane is the items of one route and reason. Each is a range of one index, and any filter is a
merge of some of them.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ccc_core.records import Decision
from ccc_stream.console.store.database import Database


class Lane(NamedTuple):
    route: str
    reason: str
    depth: int


class Place(NamedTuple):
    rank: float
    id: int


FRONT = Place(-math.inf, 0)


def lanes(db: Database) -> list[Lane]:
    rows = db.execute("SELECT * FROM lanes WHERE depth > 0 ORDER BY route DESC, reason")
    return [Lane(*row) for row in rows]


def flagged(every: Iterable[Lane], route: str = "", reason: str = "") -> list[Lane]:
    """The review routes' lanes, narrowed to any route and reason that is given."""
    return [
        lane
        for lane in every
        if lane.route != "allow" and route in ("", lane.route) and reason in ("", lane.reason)
    ]


def depth(some: Iterable[Lane]) -> int:
    return sum(lane.depth for lane in some)


def walk(db: Database, some: Iterable[Lane], after: Place = FRONT) -> Iterator[Place]:
    return heapq.merge(*(_walk_lane(db, lane, after) for lane in some))


def decision_at(db: Database, place: Place) -> Decision:
    (stored,) = db.execute("SELECT decision FROM items WHERE id = ?", [place.id]).fetchone()
    return Decision.model_validate_json(stored)


def waiting(db: Database, decision_id: str) -> Decision | None:
    query = "SELECT decision FROM items WHERE decision_id = ? AND waiting"
    row = db.execute(query, [decision_id]).fetchone()
    return Decision.model_validate_json(row["decision"]) if row else None


def _walk_lane(db: Database, lane: Lane, after: Place) -> Iterator[Place]:
    # In short reads, since a cursor that is left open would keep the log from being emptied.
    while rows := db.execute(
        """SELECT rank, id FROM items WHERE waiting AND route = ? AND reason = ?
        AND (rank, id) > (?, ?) ORDER BY rank, id LIMIT 64""",
        [lane.route, lane.reason, *after],
    ).fetchall():
        yield from (Place(*row) for row in rows)
        after = Place(*rows[-1])
