"""How recent posts scored, allowed ones too, so that a threshold can be found for a day's load."""

import time
from typing import NamedTuple

from ccc_core.learning.load import STEPS, Load, step_of
from ccc_core.records import Decision
from ccc_stream.console.store.database import DAY, Database

TRAFFIC_DAYS = 7
_FEWEST_POSTS, _SHORTEST_SECONDS = 200, 3600
_OF_THE_LINE = ("toxic", "may_be_harmful_in_context", "may_be_harmless_in_context")


class Traffic(NamedTuple):
    days: float
    posts: int
    model: str
    daily: Load
    """Of all posts, if they scored as those of `model` did."""


def count(db: Database, decision: Decision) -> None:
    """By the time of its writing, so that a backlog of old posts is no busy day."""
    at = min((decision.written_at or decision.decided_at).timestamp(), time.time())
    follows_line = decision.route == "allow" or decision.reason in _OF_THE_LINE
    step = step_of(decision.scores.highest) if follows_line else STEPS
    if at // DAY >= _first_day():
        db.execute(
            """INSERT INTO traffic VALUES (?, ?, ?, 1, ?)
            ON CONFLICT DO UPDATE SET posts = posts + 1, since = min(since, excluded.since)""",
            [at // DAY, decision.model, step, at],
        )


def recent(db: Database, live: str | None = None) -> Traffic | None:
    """Scores are those of the live model once it has enough, and else of the busiest one."""
    models = db.execute(
        """SELECT model, sum(posts) AS posts, min(since) AS since FROM traffic WHERE day >= ?
        GROUP BY model ORDER BY posts DESC""",
        [_first_day()],
    ).fetchall()
    enough = [each["model"] for each in models if each["posts"] >= _FEWEST_POSTS]
    seconds = time.time() - min((each["since"] for each in models), default=time.time())
    if not enough or seconds < _SHORTEST_SECONDS:
        return None
    model, posts = (
        live if live and live in enough else enough[0],
        sum(each["posts"] for each in models),
    )
    query = "SELECT step, posts FROM traffic WHERE day >= ? AND model = ?"
    steps, counts = zip(*db.execute(query, [_first_day(), model]), strict=True)
    scale = posts / sum(counts) / (seconds / DAY)
    return Traffic(seconds / DAY, posts, model, Load.of(steps, (each * scale for each in counts)))


def _first_day() -> int:
    return int(time.time() // DAY) - TRAFFIC_DAYS
