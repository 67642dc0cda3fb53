"""What the verdicts add up to. The sums are kept by day, so no page has to read the verdicts."""

import time
from collections.abc import Sequence
from itertools import groupby
from sqlite3 import Row
from typing import Literal, NamedTuple

from ccc_core.records.verdicts import Verdict
from ccc_core.rollout.intervals import wilson
from ccc_stream.console.store import queue, terms
from ccc_stream.console.store.database import DAY, Database

SECOND_LOOK, SAMPLE = "second_look", "sample"
"""Reasons under which verdicts count that say nothing of why their post was flagged."""
_SUMS = (
    *("judged", "toxic", "upheld", "overturned", "rated_twice", "to_harmless", "to_toxic"),
    *("timed", "waited", "within_an_hour", "samples", "weight", "toxic_weight"),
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


def count(db: Database, of_post: Sequence[tuple[str, Verdict]], sign: int) -> None:
    """Adds a post's verdicts, each after its text's digest, or takes them away."""
    sampled = next((each for _, each in of_post if each.sample_weight), None)
    for _, on_one_text in groupby(of_post, lambda each: each[0]):
        verdicts = [each for _, each in on_one_text]
        for verdict in verdicts:
            reason = SAMPLE if verdict.route == "allow" else verdict.reason or ""
            reason = reason if verdict is verdicts[0] else SECOND_LOOK
            # However often a reply of the sample is edited and rated, it is one draw.
            sums = _sums(verdict, verdicts[-1], reason, is_draw=verdict is sampled)
            # An appeal may bring a text's first verdict, as when its author has cleaned it up.
            row = SECOND_LOOK if reason == "appeal" else reason
            _add(db, verdict, row, {name: sign * each for name, each in sums.items()})


def _sums(verdict: Verdict, final: Verdict, reason: str, *, is_draw: bool) -> dict[str, float]:
    toxic, alone, upheld = (
        verdict.verdict == "toxic",
        verdict.verdict_alone,
        final.verdict == "toxic",
    )
    waited = None if reason in (SAMPLE, SECOND_LOOK) else verdict.waited_seconds
    weight = is_draw * (verdict.sample_weight or 0)
    return {
        "judged": 1,
        "toxic": toxic,
        "upheld": upheld,
        "overturned": toxic != upheld,
        "rated_twice": alone is not None,
        "to_harmless": alone == "toxic" and not toxic,
        "to_toxic": alone == "harmless" and toxic,
        "timed": waited is not None,
        "waited": waited or 0,
        "within_an_hour": waited is not None and waited <= 3600,
        "samples": is_draw,
        "weight": weight,
        "toxic_weight": weight * upheld,
    }


def _add(db: Database, verdict: Verdict, reason: str, sums: dict[str, float]) -> None:
    day, moderator = verdict.judged_at.timestamp() // DAY, verdict.moderator or ""
    row = day, terms.community(verdict), moderator, verdict.model, verdict.route, reason
    additions = ", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMS)
    db.execute(
        f"""INSERT INTO tallies VALUES ({", ".join("?" * (len(row) + len(_SUMS)))})
        ON CONFLICT DO UPDATE SET {additions}""",
        [*row, *(sums[name] for name in _SUMS)],
    )


def by(
    db: Database, scope: Scope, group: Literal["day", "moderator", "reason", "model, route"]
) -> list[Row]:
    sums = ", ".join(f"sum({name}) AS {name}" for name in _SUMS)
    return db.execute(
        f"""SELECT {group}, count(DISTINCT iif(judged, day, NULL)) AS days, {sums} FROM tallies
        WHERE {_IN_SCOPE} AND :moderator IN ('', moderator)
        GROUP BY {group} HAVING sum(judged) ORDER BY {group}""",
        scope.values,
    ).fetchall()


def days_in_use(db: Database, scope: Scope) -> int:
    """Those of the period since the first verdict. Earlier ones say nothing of the pace."""
    (first,) = db.execute("SELECT min(day) FROM tallies WHERE judged").fetchone()
    return sum(day >= (first or 0) for day in scope.calendar) or 1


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
    for row in (row for row in by_model if row["samples"]):
        allowed = max(drawn.get(row["model"], 0), row["weight"])
        share = min(max(row["toxic_weight"] / row["weight"], 0), 1)
        counts = (allowed * each for each in (share, *wilson(share, row["samples"])))
        found.append(Misses(row["model"], allowed, row["samples"], *counts))
    return found
