"""From scores to a route, under each kind of threshold."""

from functools import partial
from types import SimpleNamespace

import pytest

from ccc_core.errors import CccError
from ccc_core.model.manifest import Quantiles
from ccc_core.model.quantiles import threshold
from ccc_core.model.scores import Scores
from ccc_core.routing.local import route_lines
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Circumstances, Policy
from tests.support.scorers import KeywordScorer

BUNDLED = SimpleNamespace(
    sensitivity_threshold=partial(threshold, Quantiles(source="", replies=2, values=[0, 1]))
)
HARMFUL = ("review_thread", "may_be_harmful_in_context")
HARMLESS = ("review_thread", "may_be_harmless_in_context")
SENSITIVE, TOXIC_IN_THREAD = ("review_thread", "context_sensitive"), ("review_thread", "toxic")
TOXIC, ALLOWED = ("review_post", "toxic"), ("allow", "below_thresholds")
CALM = dict.fromkeys(["abuse", "delta", "sensitivity", "toxicity"], 0.05) | dict.fromkeys(
    ["insult", "threat", "identity_attack", "profanity", "sexual", "self_harm", "spam"], 0
)


def route(rules, given=Circumstances(), **scores):  # noqa: B008
    """Of a reply that is calm but for these scores."""
    return rules.route(Scores.named(CALM | scores), BUNDLED, is_reply=True, given=given)


@pytest.mark.parametrize(
    ("delta", "sensitivity", "toxicity", "is_reply", "expected"),
    [
        (0.3, 0.75, 0.9, True, TOXIC_IN_THREAD),
        (0.3, 0.75, 0.1, True, SENSITIVE),
        (-0.3, 0.75, 0.1, True, SENSITIVE),
        (0.3, 0.74, 0.5, True, TOXIC),
        (0.3, 1.0, 0.5, False, TOXIC),
        (0.3, 1.0, 0.49, False, ALLOWED),
        (None, None, None, True, ALLOWED),
    ],
)
def test_routes_when_the_model_has_only_toxicity(delta, sensitivity, toxicity, is_reply, expected):
    scores = Scores(delta=delta, sensitivity=sensitivity, toxicity=toxicity)
    assert Policy(review_budget=0.25).route(scores, KeywordScorer(), is_reply=is_reply) == expected


# Abuse, in_context, threat, sensitivity and evidence, then the route at a budget of a quarter.
READINGS = [
    (0.1, 0.9, 0, 0.01, "agrees_with_abuse", HARMFUL),
    (0.1, 0.9, 0, 0.01, None, HARMFUL),
    (0.45, 0.55, 0, 0.01, None, TOXIC_IN_THREAD),
    (0.9, 0.1, 0, 0.01, None, HARMLESS),
    (0.55, 0.45, 0, 0.01, None, TOXIC),
    (0.9, 0.6, 0, 0.01, None, TOXIC),
    (0.6, 0.9, 0, 0.01, None, TOXIC),
    (0.9, 0.1, 0.9, 0.9, "hostile_to_things", TOXIC),
    (0.9, 0.9, 0.9, 0.9, None, TOXIC),
    (0.9, 0.9, 0, 0.7, None, TOXIC),
    (0.9, 0.9, 0, 0.9, None, TOXIC_IN_THREAD),
    (0.9, None, 0, 0.9, None, TOXIC_IN_THREAD),
    (0.1, 0.4, 0, 0.9, None, SENSITIVE),
    (0.3, None, 0, 0.9, None, SENSITIVE),
    (0.3, 0.4, 0, 0.7, None, ALLOWED),
    (0.3, 0.4, 0, 0.9, "objects_to_abuse", ALLOWED),
]


@pytest.mark.parametrize("reading", READINGS, ids=str)
def test_routes_when_the_model_reads_the_parent(reading):
    *values, evidence, expected = reading
    names = "abuse", "in_context", "threat", "sensitivity"
    scores = {name: each for name, each in zip(names, values, strict=True) if each is not None}

    def at(budget):
        return route(Policy(review_budget=budget), Circumstances(evidence), **scores)

    is_calm = expected in (ALLOWED, SENSITIVE)
    assert at(0.25) == expected
    assert at(0) == (ALLOWED if is_calm else ("review_post", expected[1]))
    assert at(1) == (SENSITIVE if is_calm else ("review_thread", expected[1]))


@pytest.mark.parametrize("budget", [0, 0.001, 0.02, 0.04, 1])
@pytest.mark.parametrize("alone", [0, 0.49, 0.9])
def test_a_reply_that_is_abusive_in_context_reaches_review_at_any_budget(budget, alone):
    rules = Policy(review_budget=budget)
    assert route(rules, abuse=alone, in_context=0.5, sensitivity=0)[0] != "allow"


def flagged(rules):
    """Which of a sneer and of friendly swearing, under a parent that changes nothing."""
    posts = {"sneer": (0.95, 0.1), "swearing": (0.1, 0.95)}
    return {
        name
        for name, (abuse, toxicity) in posts.items()
        if route(rules, abuse=abuse, in_context=abuse, toxicity=toxicity) != ALLOWED
    }


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ({}, {"sneer"}),
        ({"abuse_threshold": 0.99}, set()),
        ({"toxicity_threshold": 0.5}, {"swearing"}),
        ({"toxicity_threshold": 0.99}, set()),
        ({"toxicity_threshold": 0.5, "abuse_threshold": 0.5}, {"sneer", "swearing"}),
        ({"toxicity_threshold": 0.5, "abuse_threshold": None}, {"swearing"}),
        ({"toxicity_threshold": None, "abuse_threshold": None}, {"sneer"}),
    ],
)
def test_toxicity_replaces_abuse_unless_both_are_set(lines, expected):
    assert flagged(Policy(**lines)) == expected


def test_a_community_that_sets_either_threshold_inherits_neither():
    communities = {
        "tone": {"toxicity_threshold": 0.5},
        "conduct": {"abuse_threshold": 0.5},
        "other": {"review_budget": 0.01, "abuse_threshold": None},
    }
    policy = Policy(abuse_threshold=0.6, toxicity_threshold=0.6, communities=communities)
    assert {name: flagged(policy.for_community(name)) for name in communities} == {
        "tone": {"swearing"},
        "conduct": {"sneer"},
        "other": {"sneer", "swearing"},
    }


def test_a_policy_of_toxicity_still_hears_the_parent():
    assert route(Policy(toxicity_threshold=0.7), in_context=0.8) == HARMFUL
    assert route(Policy(toxicity_threshold=0.9), in_context=0.8) == ALLOWED


@pytest.mark.parametrize("lines", [{}, {"toxicity_threshold": 0.5}], ids=str)
@pytest.mark.parametrize(
    ("opinion", "scores", "expected"),
    [
        (0.9, {}, TOXIC),
        (0.1, {"abuse": 0.9, "toxicity": 0.9, "in_context": 0.9}, ALLOWED),
        (0.1, {"in_context": 0.9}, HARMFUL),
        (0.1, {"self_harm": 0.9}, ("review_post", "self_harm")),
    ],
)
def test_a_second_opinion_replaces_only_the_verdict_on_the_post_alone(
    lines, opinion, scores, expected
):
    assert route(Policy(**lines), Circumstances(second_opinion=opinion), **scores) == expected


def test_self_harm_is_reviewed_by_default_and_goes_before_abuse():
    scores = {"self_harm": 0.5, "abuse": 0.9, "threat": 0.9}
    assert route(Policy(review_budget=1), **scores) == ("review_post", "self_harm")
    assert route(Policy(self_harm_threshold=0.6), **scores) == TOXIC


@pytest.mark.parametrize("kind", ["sexual", "spam"])
def test_other_kinds_route_only_where_a_policy_asks(kind):
    assert route(Policy(), **{kind: 1}) == ALLOWED
    assert route(Policy(**{f"{kind}_threshold": 0.9}), **{kind: 1}) == ("review_post", kind)


def test_no_parent_excuses_a_kind_of_abuse_that_has_its_own_threshold():
    scores = {"abuse": 0.9, "in_context": 0.1, "profanity": 0.9}
    assert route(Policy(), **scores) == HARMLESS
    assert route(Policy(profanity_threshold=0.5), **scores)[1] == "toxic"


def route_poison(scorer):
    lines = [b'{"id":1,"thread_id":1,"text":"poison pen"}', b'{"id":2,"thread_id":1,"text":"hi"}']
    return list(route_lines(enumerate(lines, 1), Pipeline(lambda _: scorer, Policy())))


def test_a_post_that_breaks_a_sound_scorer_is_a_dead_letter():
    letter, decision = route_poison(KeywordScorer())
    assert (letter.kind, letter.offset, decision.comment_id) == ("scorer_failed", 1, "2")
    assert "poison" not in letter.cause


def test_a_broken_scorer_stops_the_stream():
    with pytest.raises(CccError, match="probes fail"):
        route_poison(KeywordScorer(healthy=False))
