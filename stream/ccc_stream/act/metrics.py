"""What `ccc act` counts for Prometheus."""

import time
from collections.abc import Callable

from prometheus_client import Counter, Gauge

from ccc_stream.mirror.database import Database

ACTIONS = Counter("ccc_actions", "Actions that came to an end.", ["action", "outcome"])
FAILURES = Counter("ccc_action_failures", "Attempts that the forum did not take.")
WAITING = Gauge("ccc_actions_waiting", "Actions that the forum has yet to take.")
OLDEST = Gauge("ccc_oldest_action_seconds", "For how long the first of them has waited.")
CONNECTED = Gauge("ccc_act_connected", "1 while the broker answers.")

# A series that starts at zero lets `increase()` see its first event.
for _action in ("hide", "restore", "keep"):
    for _outcome in ("delivered", "refused", "outdated"):
        ACTIONS.labels(_action, _outcome)


def watch(db: Database, is_connected: Callable[[], bool]) -> None:
    def of_waiting(aggregate: str) -> float:
        query = f"SELECT {aggregate} FROM actions WHERE outcome IS NULL AND NOT is_precaution"
        return float(db.execute(query).fetchone()[0] or 0)

    WAITING.set_function(lambda: of_waiting("count(*)"))
    OLDEST.set_function(lambda: time.time() - (of_waiting("min(planned_at)") or time.time()))
    CONNECTED.set_function(is_connected)
