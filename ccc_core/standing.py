"""The consumer's rule: which of a comment's records stands."""

import math
from collections.abc import Iterable

from ccc_core.records.decisions import Decision, RoutingRecord

_URGENCY = {"withdrawn": 0, "allow": 1, "review_post": 2, "review_thread": 3}


def precedence(revision: int | None, route: str) -> tuple[float, int]:
    """Sorts one comment's records, so that the one that stands comes last."""
    return math.inf if revision is None else revision, _URGENCY[route]


def supersedes(record: RoutingRecord, held: RoutingRecord | None) -> bool:
    """Whether to keep `record` in place of `held`. Hold withdrawals too.

    A full tie is a redelivery on one topic, where the later copy is the better informed.
    """
    return held is None or (
        precedence(record.revision, record.route) >= precedence(held.revision, held.route)
    )


def standing_decisions(records: Iterable[RoutingRecord]) -> dict[str, Decision]:
    """The one decision of each live comment, however the topics were interleaved."""
    held: dict[str, RoutingRecord] = {}
    for record in records:
        if supersedes(record, held.get(record.comment_id)):
            held[record.comment_id] = record
    return {key: record for key, record in held.items() if isinstance(record, Decision)}
