import json

from prometheus_client import REGISTRY

from ccc_core import Router
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.settings.routing import PolicySettings
from ccc_stream.worker import metrics
from tests.support import TINY_BUNDLE, ccc
from tests.support.events import comment
from tests.support.scorers import KeywordScorer

POLICY = '[[rules]]\nname = "young"\nwhen = "metadata.days < 7"\nroute = "review_post"\n'
EVENTS = [comment("a"), comment("b", metadata={"days": 1}), comment("c", metadata={"days": "1"})]


def test_a_worker_counts_a_rules_failures_from_zero(tmp_path):
    (file := tmp_path / "policy.toml").write_text(POLICY)
    policy = PolicyReloader(PolicySettings(policy=file)).policy
    counts = [REGISTRY.get_sample_value("ccc_rule_failures_total", {"rule": "young"})]
    for decision in Router(KeywordScorer(), policy).route(EVENTS).values():
        metrics.count_decision(decision, 0)
        counts.append(REGISTRY.get_sample_value("ccc_rule_failures_total", {"rule": "young"}))
    assert counts == [0, 1, 1, 2]


def test_route_ends_with_a_line_that_counts_them(tmp_path):
    (file := tmp_path / "policy.toml").write_text(POLICY)
    events = "".join(json.dumps(each) + "\n" for each in EVENTS)
    routed = ccc("route", "--policy", file, "--model", TINY_BUNDLE, "-", stdin=events)
    assert json.loads(routed.stderr)["failed_rules"] == {"young": 2}
    assert [json.loads(line)["rule"] for line in routed.stdout.splitlines()] == [
        None,
        "young",
        None,
    ]
