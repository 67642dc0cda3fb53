"""Which records a decision or a delete puts on which topics."""

from collections.abc import Iterator
from typing import Literal

from ccc_core.records.decisions import (
    ROUTES,
    Decision,
    Route,
    RoutingRecord,
    Withdrawal,
    fingerprint,
)
from ccc_core.routing.policy import Policy
from ccc_core.threads.case import Case

Destination = Route | Literal["sample"]


def address(
    step: object, record: RoutingRecord, policy: Policy
) -> Iterator[tuple[RoutingRecord, tuple[Destination, ...]]]:
    """`record` is what the pipeline made of `step`."""
    if isinstance(record, Withdrawal) and record.erased:
        yield record, ("sample",)
        return
    if not (isinstance(step, Case) and isinstance(record, Decision)):
        # The share may have been another when the comment was sampled, so that topic hears of all.
        yield record, (*ROUTES, "sample")
        return
    # A late parent can change the route only if the model reads parents.
    unchanged = step.occasion == "parent_came" and record.scores.in_context is None
    if step.occasion != "new" and not unchanged:
        yield _superseded_by(record), tuple(route for route in ROUTES if route != record.route)
    if step.occasion == "again" and step.comment.version.is_edit and record.route == "allow":
        # Its replies may be in review, and the allow topic will not say how it reads now.
        revised = {"revised": record.as_ancestor()}
        yield _superseded_by(record).model_copy(update=revised), ("sample",)
    elif step.occasion == "ancestor_erased":
        yield _superseded_by(record), ("sample",)
    if record.route != "allow":
        yield record, (record.route,)
        return
    if not unchanged:
        yield record.without_text(), ("allow",)
    rules = policy.for_community(record.community)
    if record.context.status == "found" and rules.samples(record.comment_id):
        yield record.model_copy(update={"sample_weight": 1 / rules.sample_share}), ("sample",)


def _superseded_by(decision: Decision) -> Withdrawal:
    return Withdrawal(
        decision_id=fingerprint(decision.decision_id, "superseded"),
        comment_id=decision.comment_id,
        revision=decision.revision,
        thread_id=decision.thread_id,
        reason="superseded",
    )
