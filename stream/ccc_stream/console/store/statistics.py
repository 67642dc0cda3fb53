"""What the verdicts add up to. The sums are kept by day, so no page has to read the verdicts."""

import time
from sqlite3 import Row
from typing import Literal, NamedTuple

from ccc_core.records.verdicts import Verdict
from ccc_core.rollout.intervals import wilson
from ccc_stream.console.store import queue, terms
from ccc_stream.console.store.database import DAY, Database

_SUMS = (
    *("judged", "toxic", "rated_twice", "to_harmless", "to_toxic"),
    *("timed", "waited", "within_an_hour", "weight", "toxic_weight"),
)
_IN_SCOPE = "day >= :since AND :community IN ('', community)"


class Scope(NamedTuple):
    days: int
    community: str = ""
    moderator: str = ""

    @property
    def calendar(self) -> range:
        today = int(time.time() // DAY)
        return range(today - self.days + 1, today + 1)

    @property
    def values(self) -> dict[str, object]:
        return self._asdict() | {"since": self.calendar.start}


class Misses(NamedTuple):
    """Toxic replies among those that a model allowed, with a 95% interval."""

    model: str
    allowed: float
    rated: int
    estimate: float
    low: float
    high: float


def count(db: Database, verdict: Verdict, sign: int) -> None:
    toxic, alone, waited = verdict.verdict == "toxic", verdict.verdict_alone, verdict.waited_seconds
    weight = verdict.sample_weight or 0
    day = verdict.judged_at.timestamp() // DAY
    who = terms.community(verdict), verdict.moderator or "", verdict.model
    sums = (
        *(
            1,
            toxic,
            alone is not None,
            alone == "toxic" and not toxic,
            alone == "harmless" and toxic,
        ),
        *(waited is not None, waited or 0, waited is not None and waited <= 3600),
        *(weight, weight * toxic),
    )
    additions = ", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMS)
    row = day, *who, verdict.route, verdict.reason or "", *(sign * each for each in sums)
    db.execute(
        f"""INSERT INTO tallies VALUES ({", ".join("?" * len(row))})
        ON CONFLICT DO UPDATE SET {additions}""",
        row,
    )


def by(
    db: Database, scope: Scope, group: Literal["day", "moderator", "reason", "model, route"]
) -> list[Row]:
    """Only the models' figures take in the random sample."""
    sums = ", ".join(f"sum({name}) AS {name}" for name in _SUMS)
    routes = "1" if group == "model, route" else "route != 'allow'"
    return db.execute(
        f"""SELECT {group}, count(DISTINCT iif(judged, day, NULL)) AS days, {sums} FROM tallies
        WHERE {_IN_SCOPE} AND :moderator IN ('', moderator) AND {routes}
        GROUP BY {group} HAVING sum(judged) ORDER BY {group}""",
        scope.values,
    ).fetchall()


def backlog_by_day(db: Database, scope: Scope) -> list[int]:
    """At the end of each day, counted back from now."""
    query = f"SELECT day, sum(change) FROM flow WHERE {_IN_SCOPE} GROUP BY day"
    changes = dict(db.execute(query, scope.values).fetchall())
    waiting, backlog = queue.depth(db, queue.Filter(community=scope.community)), []
    for day in reversed(scope.calendar):
        backlog.append(waiting)
        waiting -= changes.get(day, 0)
    return backlog[::-1]


def misses(db: Database, scope: Scope, by_model: list[Row]) -> list[Misses]:
    """The toxic share of the rated samples, applied to all that were drawn, rated or not."""
    query = f"SELECT model, sum(weight) FROM sampled WHERE {_IN_SCOPE} GROUP BY model"
    drawn = dict(db.execute(query, scope.values).fetchall())
    found = []
    for row in (row for row in by_model if row["route"] == "allow" and row["weight"] > 0):
        allowed = max(drawn.get(row["model"], 0), row["weight"])
        share = min(max(row["toxic_weight"] / row["weight"], 0), 1)
        counts = (allowed * each for each in (share, *wilson(share, row["judged"])))
        found.append(Misses(row["model"], allowed, row["judged"], *counts))
    return found
