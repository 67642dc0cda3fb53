"""Which records a decision or a delete puts on which topics."""

from typing import Literal, NamedTuple

from ccc_core.join import Occasion
from ccc_core.policy import Policy
from ccc_core.records import ROUTES, Decision, Route, RoutingRecord, Withdrawal, fingerprint

Destination = Route | Literal["sample"]


class Dispatch(NamedTuple):
    record: RoutingRecord
    destinations: tuple[Destination, ...]


def dispatch_delete(withdrawal: Withdrawal) -> list[Dispatch]:
    # The share may have been another when the comment was sampled, so that topic hears of all.
    return [Dispatch(withdrawal, (*ROUTES, "sample"))]


def dispatch_decision(decision: Decision, occasion: Occasion, policy: Policy) -> list[Dispatch]:
    allowed = decision.route == "allow"
    dispatches = []
    if occasion == "again":
        others = tuple(route for route in ROUTES if route != decision.route)
        dispatches.append(Dispatch(_superseded_by(decision), others))
    if not allowed:
        return [*dispatches, Dispatch(decision, (decision.route,))]
    if occasion != "parent_came":
        dispatches.append(Dispatch(decision.without_text(), ("allow",)))
    if decision.context.status == "found" and policy.samples(decision.comment_id):
        sampled = decision.model_copy(update={"sample_weight": 1 / policy.sample_share})
        dispatches.append(Dispatch(sampled, ("sample",)))
    return dispatches


def _superseded_by(decision: Decision) -> Withdrawal:
    return Withdrawal(
        decision_id=fingerprint(decision.decision_id, "superseded"),
        comment_id=decision.comment_id,
        revision=decision.revision,
        thread_id=decision.thread_id,
        reason="superseded",
    )
