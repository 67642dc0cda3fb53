"""What a worker counts for Prometheus."""

import time
from collections.abc import Iterable
from typing import Literal, get_args

from prometheus_client import Counter, Gauge, Histogram

from ccc_core.errors import Fault
from ccc_core.records.decisions import ROUTES, Decision, Reason, Status
from ccc_core.rollout.lineup import Lineup
from ccc_stream.labels import language_labels
from ccc_stream.policy_reloader import count_rule_failures

ShadowOutcome = Literal["scored", "shed", "failed"]

DECISIONS = Counter("ccc_decisions", "Comments decided.", ["route", "model"])
REVIEWS = Counter("ccc_reviews", "Comments sent to review, by reason.", ["route", "reason"])
JOINS = Counter("ccc_joins", "Comments decided, by what was known of the parent.", ["status"])
LANGUAGES = Counter("ccc_languages", "Comments decided, by language.", ["language", "understood"])
DEAD_LETTERS = Counter("ccc_dead_letters", "Records that could not be routed.", ["cause"])
SKIPPED = Counter("ccc_skipped", "Tombstones, and records that are no posts.")
PERSPECTIVE = Counter("ccc_perspective", "Posts put to Perspective, by outcome.", ["outcome"])
EXPIRED = Counter("ccc_cache_expired", "Cache entries removed for their age.")
REVIEW_BUDGET = Gauge("ccc_review_budget", "The share of replies meant for thread review.")
FENCED = Gauge("ccc_fenced", "1 if it writes in transactions, which shut out a former owner.")
SHADOW_POSTS = Counter("ccc_shadow_posts", "Posts offered to the shadow.", ["outcome"])
SCORING = Histogram(
    "ccc_scoring_seconds",
    "Time to decide one comment, as the mean of its batch.",
    buckets=(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5),
)
END_TO_END = Histogram(
    "ccc_end_to_end_seconds",
    "From an event's timestamp until the broker has its records.",
    buckets=(0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 10, 60, 300, 3600),
)

# A series that starts at zero lets `increase()` see its first event.
for _status in get_args(Status):
    JOINS.labels(_status)
for _reason in set(get_args(Reason)) - {"below_thresholds"}:
    REVIEWS.labels("review_thread", _reason)
    REVIEWS.labels("review_post", _reason)
for _fault in get_args(Fault):
    DEAD_LETTERS.labels(_fault)
for _outcome in get_args(ShadowOutcome):
    SHADOW_POSTS.labels(_outcome)


def start_counts(lineup: Lineup) -> None:
    for role, scorer in lineup.roles.items():
        for route in ROUTES if role != "shadow" else ():
            DECISIONS.labels(route, scorer.name)


def count_decision(decision: Decision, seconds: float) -> None:
    DECISIONS.labels(decision.route, decision.model).inc()
    if decision.route != "allow":
        REVIEWS.labels(decision.route, decision.reason).inc()
    JOINS.labels(decision.context.status).inc()
    LANGUAGES.labels(*language_labels(decision)).inc()
    count_rule_failures(decision)
    SCORING.observe(seconds)
    if decision.perspective:
        PERSPECTIVE.labels(decision.perspective.reason or "scored").inc()


def count_latencies(published_at: Iterable[float]) -> None:
    for moment in published_at:
        END_TO_END.observe(max(0, time.time() - moment))
