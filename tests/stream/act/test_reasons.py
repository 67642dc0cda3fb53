"""What an action says of its reasons, its author and its thread."""

from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.decisions import Erased, author_key
from ccc_core.records.verdicts import SiteRule, Verdict
from ccc_stream.act.calls import Unanswered, Unavailable
from tests.stream.act.test_planning import EDITED, FIRST, version
from tests.stream.console.records import decision, scored, withdrawal

KIND = SiteRule(name="Be kind")
RECALLS = [{"appeals": 1}, {"requested": True}, {"pile_on": "p"}]


def verdict(judged, says, **more):
    return Verdict.on(judged, says).model_copy(update=more)


def by(author, id, **more):
    return decision(id, "review_post", metadata={"author": author}, text_digest=id, **more)


def erasure(author, **more):
    erased = Erased(**{"before": datetime.now(UTC), "author_key": author_key(author)} | more)
    return withdrawal(erased.model_dump_json()).model_copy(update={"erased": erased})


def locks(rig):
    return [(each.action, each.lock_thread) for each in rig.taken]


@pytest.mark.parametrize(
    ("reason", "flagger"),
    [("toxic", "model"), ("rule", "rule"), ("reported", "user"), ("requested", "moderator")],
)
def test_an_action_says_what_flagged_its_post(rig, reason, flagger):
    post = version("first", reason=reason, rule="new accounts")
    rig.start().hear(post, Verdict.on(post, "toxic"))
    assert [(e.reason, e.rule, e.flagged_by) for e in rig.calls] == [(reason, post.rule, flagger)]


@pytest.mark.parametrize(("reason", "flagger"), [("reported", "rule"), ("toxic", "model")])
def test_a_report_does_not_take_a_flag_from_the_watchlist(rig, reason, flagger):
    post = version("first", reason=reason, watchlist=["meet up"], reports=1)
    rig.start().hear(post, Verdict.on(post, "toxic"))
    assert [each.flagged_by for each in rig.calls] == [flagger]


@pytest.mark.parametrize(("loses_file", "times"), [(False, 1), (True, 2)])
def test_failing_is_published_once_and_does_not_pass_for_an_outcome(rig, loses_file, times):
    act, rig.trouble = rig.start(), lambda _: Unavailable("down")
    act.hear(FIRST, judged := Verdict.on(FIRST, "harmless"))
    act.work_for(60)
    act.restart(loses_file=loses_file)
    act.work_for(60)
    rig.trouble = lambda _: None
    act.work_for(3600)
    assert [each.outcome for each in rig.published()] == [*["failing"] * times, "delivered"]
    assert [each.verdict_id for each in rig.taken] == [judged.verdict_id]


def test_a_verdict_after_a_hold_gives_its_reason_and_an_undo_brings_back_the_one_before(rig):
    act, held = rig.start(0.9), version("first", toxicity=1)
    appealed = version("first", 2, toxicity=1, appeals=1)
    act.hear(held)
    act.hear(verdict(held, "toxic", broken_rule=KIND))
    act.hear(appealed)
    act.judge(appealed, "harmless", "retracted")
    act.judge(held, "retracted")
    assert [(each.action, each.decided_by, each.broken_rule) for each in rig.taken] == [
        ("hide", "model", None),
        ("hide", "moderator", KIND),
        ("restore", "moderator", None),
        ("hide", "moderator", KIND),
        ("hide", "model", None),
    ]


@pytest.mark.parametrize("recall", RECALLS)
@pytest.mark.parametrize("state", ["held", "allowed", "toxic", "harmless"])
@pytest.mark.parametrize("abuse", [0.1, 0.95])
def test_a_post_that_is_called_back_to_review_stays_as_it_is(rig, recall, state, abuse):
    act, route = rig.start(0.9), "allow" if state == "allowed" else "review_post"
    act.hear(first := version("first", route=route, scores=scored(0.95)))
    if state in ("toxic", "harmless"):
        act.judge(first, state)
    again = version("first", 2, "review_thread", scores=scored(abuse), **recall)
    assert act.hear(again) + act.hear(again) == []
    assert bool(rig.hidden) == (state in ("held", "toxic"))


def test_a_new_post_that_joins_a_pile_on_is_held_by_its_score(rig):
    assert rig.start(0.9).hear(version("first", toxicity=1, pile_on="p")) == ["hide"]


@pytest.mark.parametrize(
    ("since", "says", "kind"),
    [([], "toxic", "hide"), ([], "harmless", "keep"), ([EDITED], "toxic", "keep")],
)
@pytest.mark.parametrize("backwards", [False, True])
def test_a_lock_is_sent_once(rig, since, says, kind, backwards):
    act = rig.start()
    act.hear(FIRST, *since, verdict(FIRST, says, lock_thread=True))
    act.restart(loses_file=True)
    act.hear(backwards=backwards)
    act.hear(again := version("again", 3), Verdict.on(again, "toxic"))
    assert locks(rig) == [(kind, True), ("hide", False)]


@pytest.mark.parametrize(
    ("since", "taken"),
    [(withdrawal("c"), ("keep", True)), (Verdict.on(FIRST, "retracted"), ("restore", False))],
)
def test_a_lock_that_waits_outlasts_its_hide_and_not_its_verdict(rig, since, taken):
    act, rig.trouble = rig.start(), lambda _: Unavailable("down")
    act.hear(FIRST, verdict(FIRST, "toxic", lock_thread=True))
    act.hear(since)
    rig.trouble = lambda _: None
    act.work_for(3600)
    assert locks(rig) == [taken]


def test_an_action_that_is_repeated_as_a_precaution_does_not_lock_again(rig):
    act, rig.trouble = rig.start(), lambda _: Unanswered("timed out")
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    rig.trouble = lambda _: None
    act.hear(verdict(FIRST, "harmless", lock_thread=True))
    act.work_for(3600)
    assert locks(rig)[0] == ("restore", True) and set(locks(rig)[1:]) == {("restore", False)}


def test_an_authors_count_is_of_the_posts_whose_toxic_verdict_stands(rig):
    def count_after(post, says):
        act.hear(post, Verdict.on(post, says))
        return rig.calls[-1].author_upheld

    act, (a, b, c) = rig.start(), (by("ann", id) for id in "abc")
    appealed = by("ann", "b", revision=2, appeals=1, model="second")
    assert [count_after(each, "toxic") for each in (a, b, appealed)] == [1, 2, 2]
    assert count_after(by("bob", "d"), "toxic") == 1
    assert count_after(by("ann", "b.example/a", id_scope="b.example"), "toxic") == 1
    assert count_after(decision("nameless"), "toxic") is None
    act.hear(withdrawal("a"))
    act.sweep(timedelta(seconds=-1))
    assert count_after(c, "toxic") == 3
    assert [count_after(appealed, "harmless"), count_after(c, "retracted")] == [2, 1]


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("site", "count"), [({}, 1), ({"id_scope": "b.example", "prefixed": True}, 2)]
)
def test_an_erasure_clears_the_count_on_its_site_for_good(rig, backwards, site, count):
    act, old = rig.start(), by("ann", "old")
    act.hear(old, Verdict.on(old, "toxic"))
    act.hear(erasure("ann", **site))
    assert act.db.execute("SELECT count(*) FROM authors").fetchone()[0] == count - 1
    act.restart(loses_file=True)
    act.hear(new := by("ann", "new"), Verdict.on(new, "toxic"), backwards=backwards)
    assert rig.calls[-1].author_upheld == count


def test_an_erasure_reaches_a_post_that_a_lagging_worker_decided_after_it(rig):
    act, late = rig.start(), by("ann", "late")
    act.hear(late, Verdict.on(late, "toxic"))
    act.hear(erasure("ann", before=late.decided_at - timedelta(hours=1)), withdrawal("late"))
    act.hear(new := by("ann", "new"), Verdict.on(new, "toxic"))
    assert rig.calls[-1].author_upheld == 1


def test_a_verdict_that_comes_after_an_erasure_does_not_bring_the_author_back(rig):
    act, old = rig.start(), by("ann", "old")
    act.hear(erasure("ann"), withdrawal("old"))
    act.hear(Verdict.on(old, "toxic"))
    assert not act.db.execute("SELECT * FROM authors").fetchall()
