"""What the server counts for Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

from ccc_core.records import Decision
from ccc_stream.labels import language_labels
from ccc_stream.policy_reloader import count_rule_failures

METHODS = ("analyze", "suggestscore", "batch", "check", "moderations")

REQUESTS = Counter("ccc_serve_requests", "Requests to the API.", ["method", "code"])
IN_HAND = Gauge("ccc_serve_requests_in_hand", "Requests taken and not yet answered.")
DECISIONS = Counter("ccc_serve_decisions", "Comments decided.", ["route", "model"])
LANGUAGES = Counter(
    "ccc_serve_languages", "Comments decided, by language.", ["language", "understood"]
)
SECONDS = Histogram(
    "ccc_serve_seconds",
    "From a request's arrival to its answer, for those that succeed.",
    ["method"],
    # 0.8 is how long Coral waits, and 3 how long Discourse's plugin does.
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 10),
)

# A series that starts at zero lets `increase()` see its first event.
for _method in METHODS:
    SECONDS.labels(_method)
    for _code in (200, 400, 401 if _method == "moderations" else 403, 429, 499, 500, 504):
        REQUESTS.labels(_method, _code)


def count_decision(decision: Decision) -> None:
    DECISIONS.labels(decision.route, decision.model).inc()
    LANGUAGES.labels(*language_labels(decision)).inc()
    count_rule_failures(decision)
