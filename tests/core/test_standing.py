from itertools import permutations

import pytest

from ccc_core.model.scores import Scores
from ccc_core.records.decisions import Context, Decision, Withdrawal
from ccc_core.standing import standing_decisions


def record(route, revision):
    common = {"decision_id": route, "comment_id": "c", "thread_id": "t", "revision": revision}
    if route == "withdrawn":
        return Withdrawal(reason="deleted", **common)
    return Decision(
        route=route,
        reason="toxic",
        parent_id=None,
        model="m",
        text=None,
        metadata={},
        scores=Scores(delta=None, sensitivity=None, toxicity=None),
        context=Context(status="root"),
        **common,
    )


@pytest.mark.parametrize(
    ("records", "stands"),
    [
        ([("review_thread", 1), ("allow", 2)], "allow"),
        ([("review_thread", 0), ("review_post", 0), ("allow", 0)], "review_thread"),
        ([("review_post", 3), ("allow", 3), ("withdrawn", 3)], "review_post"),
        ([("allow", 3), ("withdrawn", 3)], "allow"),
        ([("review_thread", 3), ("withdrawn", 4)], None),
        ([("allow", 3), ("withdrawn", 4), ("allow", 5)], "allow"),
        ([("allow", 3), ("withdrawn", None), ("review_thread", 5)], None),
    ],
)
def test_the_same_record_stands_in_any_order(records, stands):
    for order in permutations(record(*each) for each in records):
        assert [d.route for d in standing_decisions(order).values()] == [stands] * bool(stands)
