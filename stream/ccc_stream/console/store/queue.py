"""The waiting items in order, at a cost that does not grow with their number."""

import json
from collections.abc import Collection
from typing import Literal, NamedTuple

from ccc_core.records import Decision
from ccc_core.records.decisions import Reason
from ccc_stream.console.store.database import Database

Order = Literal["severity", "oldest", "newest"]
Choice = Literal["route", "reason", "community", "language"]

URGENT: Reason = "self_harm"
"""A post that waits for this reason comes before all others, in any order."""
ORDERS: dict[Order, str] = {
    "severity": "rank, id",
    "oldest": "flagged_at, id",
    "newest": "flagged_at DESC, id DESC",
}
_LANES = """FROM lanes WHERE depth > 0 AND (route = 'allow') = :sampled
    AND :route IN ('', route) AND :reason IN ('', reason) AND :community IN ('', community)
    AND instr(attributes, :attribute) AND :language IN ('', language)"""


class Filter(NamedTuple):
    """An empty field lets everything through."""

    route: str = ""
    reason: str = ""
    community: str = ""
    attribute: str = ""
    language: str = ""
    sampled: bool = False

    @property
    def is_whole_community(self) -> bool:
        """Or all of them."""
        return self == Filter(community=self.community)

    def of_sample(self) -> "Filter | None":
        """Any filter but a community would bias the random sample."""
        return self._replace(sampled=True) if self.is_whole_community else None


def depth(db: Database, wanted: Filter) -> int:
    return int(db.execute(f"SELECT total(depth) {_LANES}", wanted._asdict()).fetchone()[0])


def depths_by(db: Database, choice: Choice) -> dict[str, int]:
    """Of the flagged posts. A choice whose posts have all been judged can still be searched."""
    query = f"""SELECT {choice}, sum(depth) FROM lanes WHERE route != 'allow' AND {choice} != ''
        GROUP BY 1 ORDER BY 1"""
    return dict(db.execute(query).fetchall())


def first(
    db: Database,
    wanted: Filter,
    count: int,
    *,
    order: Order = "severity",
    skip: int = 0,
    except_for: Collection[str] = (),
) -> list[Decision]:
    """SQLite leaves each lane's range of the index as soon as it can add nothing to the result."""
    index = "queue_by_rank" if order == "severity" else "queue_by_age"
    passed_over = "SELECT id FROM items WHERE comment_id IN (SELECT value FROM json_each(:ids))"
    query = f"""SELECT id FROM items INDEXED BY {index} WHERE waiting
        AND lane IN (SELECT id {_LANES} AND (reason = '{URGENT}') = :urgent)
        AND id NOT IN ({passed_over}) ORDER BY {ORDERS[order]} LIMIT :count OFFSET :skip"""
    given = wanted._asdict() | {"ids": json.dumps([*except_for])}

    def listed(*, urgent: bool, count: int, skip: int) -> list[int]:
        rows = db.execute(query, given | {"urgent": urgent, "count": count, "skip": skip})
        return [item for (item,) in rows]

    # Two queries, because no index serves an order that begins with the reason.
    urgent = listed(urgent=True, count=skip + count, skip=0)
    ids = urgent[skip:]
    ids += listed(urgent=False, count=count - len(ids), skip=max(0, skip - len(urgent)))
    return at(db, ids)


def at(db: Database, ids: list[int]) -> list[Decision]:
    stored = (db.execute("SELECT decision FROM items WHERE id = ?", [each]) for each in ids)
    return [Decision.model_validate_json(rows.fetchone()[0]) for rows in stored]


def oldest(db: Database, wanted: Filter) -> float | None:
    each_lane = "SELECT min(flagged_at) FROM items WHERE waiting AND lane = lanes.id"
    (since,) = db.execute(f"SELECT min(({each_lane})) {_LANES}", wanted._asdict()).fetchone()
    return None if since is None else float(since)
