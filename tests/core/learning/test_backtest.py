"""A case that is small enough to work out by hand."""

import random

import numpy as np
import pytest
from pytest import approx

from ccc_core.errors import CccError
from ccc_core.learning.backtest import Backtest, route_past
from ccc_core.learning.measures import Judgements
from ccc_core.model.scores import Reading, Scores
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from tests.support.events import comment
from tests.support.past import past_of
from tests.support.scorers import KeywordScorer

# Score, whether it was removed, and community. Eleven posts span two days.
POSTS = [
    (0.95, True, "a"),
    (0.85, True, "a"),
    (0.75, False, "a"),
    (0.65, None, "a"),
    (0.55, True, "b"),
    (0.45, False, "b"),
    (0.35, True, "b"),
    (0.35, False, "b"),
    (0.15, False, "b"),
    (0.05, False, "B"),
    (0.05, False, "b"),
]


class ToldScorer(KeywordScorer):
    """A post's first word is its score."""

    def read(self, text, parent=None):
        return Reading(Scores(abuse=float(text.split()[0]), delta=0, sensitivity=0, toxicity=0))


def events(posts=POSTS):
    return [
        comment(n, thread=n, text=f"{score} p{n}", removed=removed, community=community)
        | {"created_at": 1_800_000_000 + n * 17_280}
        for n, (score, removed, community) in enumerate(posts)
    ]


def findings(posts=None, policy=None, **wanted):
    pipeline = Pipeline(lambda _: ToldScorer(), policy or Policy())
    return Backtest(route_past(past_of(posts or events()).posts, pipeline), "told").findings(
        **wanted
    )


def test_the_totals():
    found = findings()
    total = found.total
    assert (total.posts, total.judged, total.removed, total.flags) == (11, 10, 4, 5)
    assert (found.days, total.load) == approx((2, 2.5))
    # Three of four removed posts are flagged. Three of the four judged flags were removed.
    assert dict(total.recall) == approx({"value": 0.75, "low": 0.3006, "high": 0.9544}, abs=1e-4)
    assert total.precision == total.recall
    # The removed posts outscore 6, 6, 5 and 3.5 of the six kept ones.
    assert total.auc.value == approx(20.5 / 24)


def test_the_groups():
    found = findings()
    b, a = found.by_community
    assert (a.name, a.posts, a.load, a.recall.value) == ("a", 4, approx(2), 1)
    assert (b.name, b.posts, b.flags, b.recall.value, b.precision.value) == ("b", 7, 1, 0.5, 1)
    assert (a.precision.value, a.auc.value, b.auc.value) == approx((2 / 3, 1, 8.5 / 10))
    ((name, flags, recall),) = ((r.name, r.flags, r.recall.value) for r in found.by_reason)
    assert (name, flags, recall) == ("toxic", 5, 0.75)


def test_the_lines_for_a_load_and_for_a_recall():
    found = findings(flags_a_day=1, recall=1)
    assert (found.for_load.abuse_threshold, found.for_load.load) == approx((0.751, 1))
    assert (found.for_recall.abuse_threshold, found.for_recall.load) == approx((0.35, 4))
    assert found.for_recall.precision.value == approx(4 / 7)


def test_each_point_of_the_curve_is_what_that_threshold_routes():
    rules = {"watchlist": ["p9"], "communities": {"a": {"abuse_threshold": 0.8}}}
    quoting = comment("q", text="> 0.62 rude\n\n0.01", markup="markdown", removed=True)
    posts = [*events(), quoting]
    for point in findings(posts, Policy(**rules)).curve:
        total = findings(posts, Policy(abuse_threshold=point.abuse_threshold, **rules)).total
        assert (point.load, point.recall) == (total.load, total.recall)


def test_a_load_that_other_rules_exceed_gets_a_line_that_adds_none():
    point = findings(policy=Policy(watchlist=["p8", "p9"]), flags_a_day=0.1).for_load
    assert (point.abuse_threshold, point.load) == approx((0.951, 1))


def test_a_sample_counts_by_its_weight():
    rows = [("0.9", 1, 1), ("0.8", 0, 1), ("0.2", 1, 9), ("0.1", 0, 9)]
    verdicts = [
        comment(n, text=text, parent_text="", toxicity=toxic, weight=weight)
        for n, (text, toxic, weight) in enumerate(rows)
    ]
    total = findings(verdicts).total
    assert (total.recall.value, total.auc.value, total.load) == approx((0.1, 0.91, 100))


def test_with_no_labels_and_no_times_there_is_still_a_load():
    posts = [comment(n, text=text) for n, text in enumerate(["0.9", "0.1", "0.1", "0.1"])]
    total = findings(posts).total
    assert (total.load, total.recall, total.precision, total.auc) == (250, None, None, None)
    for wanted, cause in (({"flags_a_day": 5}, "created_at"), ({"recall": 0.5}, "--label")):
        with pytest.raises(CccError, match=cause):
            findings(posts, **wanted)


def test_a_stray_date_does_not_thin_the_load():
    posts = events([(0.9, True, "a")] * 201)
    posts[100]["created_at"] = "2001-01-01T00:00:00Z"
    assert findings(posts).total.load == approx(5, rel=0.02)


def test_the_interval_of_an_auc_holds_the_true_one_19_times_in_20():
    chance, removed = random.Random(0), np.arange(400) < 80
    past, held = Judgements(removed, np.ones(400)), 0
    for _ in range(400):
        found = past.auc(np.array([chance.gauss(mean, 1) for mean in removed]))
        held += found.low <= 0.76025 <= found.high
    assert 368 <= held <= 392
