"""Which calls a history of decisions, verdicts and failures leads to."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.act.calls import Absent, Refused, Unanswered, Unavailable
from tests.stream.console.records import decision, routed, scored, withdrawal
from tests.support import ROOT
from tests.support.events import comment


def version(text, revision=1, route="review_post", **changes):
    made = decision("c", route, text=text, text_digest=text, revision=revision, **changes)
    return made.model_copy(update={"decision_id": f"{made.decision_id}-{revision}"})


FIRST, EDITED = version("first"), version("edited", 2)
SAME_TEXT = version("first", 2, "review_thread")
SORRY = version("sorry", 2, "allow", toxicity=0)


@pytest.mark.parametrize(
    ("answers", "actions"),
    [
        (["toxic", "retracted"], ["hide", "restore"]),
        (["toxic", "harmless", "toxic"], ["hide", "restore", "hide"]),
        (["harmless", "retracted", "toxic"], ["keep", "keep", "hide"]),
    ],
)
def test_each_verdict_is_one_action(rig, answers, actions):
    act = rig.start()
    assert act.hear(FIRST) == []
    assert act.judge(FIRST, *answers) == actions


def test_after_downtime_only_the_last_state_is_sent(rig):
    verdicts = [Verdict.on(FIRST, answer) for answer in ("toxic", "retracted", "toxic")]
    assert rig.start().hear(FIRST, *verdicts) == ["hide"]
    assert rig.calls[0].verdict_id == verdicts[-1].verdict_id


def test_a_forum_that_was_down_is_told_only_the_last_state(rig):
    act, rig.trouble = rig.start(), lambda _: Unavailable("down")
    act.judge(FIRST, "toxic", "retracted", "toxic")
    rig.trouble = lambda _: None
    act.work_for(3600)
    assert [each.action for each in rig.taken] == ["hide"]


def test_a_repeat_of_a_verdict_does_not_overturn_its_undo(rig):
    act, toxic = rig.start(), Verdict.on(FIRST, "toxic")
    assert act.hear(FIRST, toxic) + act.judge(FIRST, "retracted") == ["hide", "restore"]
    assert act.hear(toxic) == []


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("since", [EDITED, SORRY, withdrawal("c")])
def test_a_verdict_on_an_older_text_does_nothing(rig, since, backwards):
    assert rig.start().hear(Verdict.on(FIRST, "toxic"), since, FIRST, backwards=backwards) == []
    assert [each.outcome for each in rig.published()] == ["outdated"]


def test_a_new_decision_on_the_same_text_leaves_the_verdict_good(rig):
    assert rig.start().hear(FIRST, SAME_TEXT, Verdict.on(FIRST, "toxic")) == ["hide"]


@pytest.mark.parametrize(
    "edits",
    [
        [SORRY, version("first", 3)],
        [SORRY, FIRST.model_copy(update={"revision": 3})],
        [version("first", 3)],
        [version("first", 3, reports=1), SORRY],
        [version("first", 3, reports=1, written_at=datetime.now(UTC))],
        [withdrawal("c"), version("first", 3)],
    ],
    ids=["and back", "under one id", "same text", "read late", "by its time", "undeleted"],
)
def test_a_toxic_text_is_hidden_again_after_any_edit(rig, edits):
    act = rig.start()
    assert act.hear(FIRST) + act.judge(FIRST, "toxic") == ["hide"]
    rig.hidden.clear()  # As Discourse does.
    assert [kind for each in edits for kind in act.hear(each)] == ["hide"]
    assert rig.hidden == {"c"} and rig.calls[-1].verdict == "toxic"


def test_an_edit_that_compaction_took_during_downtime_still_counts(rig):
    act = rig.start()
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    act.restart()
    assert act.hear(version("first", 4, reports=1)) == ["hide"]


def test_a_cleared_text_that_returns_is_restored(rig):
    act = rig.start()
    act.hear(FIRST, Verdict.on(FIRST, "harmless"))
    assert act.hear(EDITED, Verdict.on(EDITED, "toxic")) == ["hide"]
    assert act.hear(version("first", 3)) == ["restore"]


@pytest.mark.parametrize("since", [EDITED, withdrawal("c")])
def test_undo_reverses_its_own_action_whatever_has_happened_since(rig, since):
    act = rig.start()
    assert act.hear(FIRST, Verdict.on(FIRST, "toxic")) == ["hide"]
    assert act.hear(since) == []
    assert act.judge(FIRST, "retracted") == ["restore"]


def test_undoing_an_old_verdict_does_not_restore_a_newer_text_that_was_judged_toxic(rig):
    act = rig.start()
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    assert act.hear(EDITED, Verdict.on(EDITED, "toxic")) == ["hide"]
    assert act.judge(FIRST, "retracted") == []
    assert act.judge(EDITED, "harmless") == ["restore"]


def test_the_first_release_s_verdicts_deliver_and_gain_the_forum_s_id(rig):
    lines = (ROOT / "tests/fixtures/version_1/verdict.jsonl").read_text().splitlines()
    act, stored = rig.start(), [Verdict.model_validate_json(line) for line in lines]
    assert [len(act.hear(each)) for each in stored] == [1] * len(stored)

    known = decision("c", metadata={"native_id": 907, "author": "ann"})
    ids = {"comment_id": "c", "decision_id": known.decision_id, "verdict_id": "another"}
    act.hear(known, stored[0].model_copy(update=ids))
    assert (rig.calls[-1].native_id, rig.calls[-1].author) == ("907", "ann")


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("route", ["allow", "review_thread"])
def test_an_edit_with_no_metadata_keeps_the_forum_s_id(rig, route, backwards):
    first = version("first", route=route, metadata={"native_id": 907})
    rig.start().hear(first, EDITED, Verdict.on(EDITED, "toxic"), backwards=backwards)
    assert [each.native_id for each in rig.calls] == ["907"]


def test_verdicts_and_actions_name_the_site(rig):
    posts = (comment("c", text="sensitive", id_scope=site) for site in ("a.example", "b.example"))
    post = routed(*posts)[-1]
    verdict = Verdict.on(post, "toxic")
    rig.start().hear(post, verdict)
    assert verdict.id_scope == rig.calls[0].id_scope == "b.example"


@pytest.mark.parametrize(
    ("hold_above", "changes"),
    [
        (None, {}),
        (0.96, {}),
        (0.9, {"route": "allow"}),
        (0.9, {"reason": "may_be_harmless_in_context"}),
        (0.9, {"decided_at": datetime.now(UTC) - timedelta(days=1)}),
    ],
)
def test_what_is_not_held(rig, hold_above, changes):
    act = rig.start(hold_above)
    assert act.hear(version("first", toxicity=0.95, **changes)) == []


@pytest.mark.parametrize(
    ("scores", "reason", "is_held"),
    [
        (scored(0.95), "toxic", True),
        (scored(0.1, 0.95), "may_be_harmful_in_context", True),
        (scored(0.3, 0.3, toxicity=0.99), "toxic", False),
        (scored(0.95, self_harm=0.49), "toxic", True),
        (scored(0.95, self_harm=0.5), "toxic", False),
        (scored(0.95, self_harm=0.2), "self_harm", False),
    ],
)
def test_a_hold_goes_by_abuse_and_spares_an_author_at_risk(rig, scores, reason, is_held):
    act = rig.start(0.9)
    assert act.hear(version("first", scores=scores, reason=reason)) == ["hide"] * is_held


def reported(text="first", reason="reported", **attributes):
    """Its parent has gone, and with it the score that it was held for."""
    scores = scored(0.1, **attributes)
    return version(text, 2, "review_thread", reason=reason, reports=1, scores=scores)


@pytest.mark.parametrize("loses_file", [False, True])
@pytest.mark.parametrize(
    ("since", "stays"),
    [
        (reported(), True),
        (reported(reason="may_be_harmless_in_context"), True),
        (reported("edited"), False),
        (reported(self_harm=0.8), False),
    ],
)
def test_a_report_frees_no_held_text(rig, since, stays, loses_file):
    act = rig.start(0.9)
    assert act.hear(version("first", scores=scored(0.1, 0.95))) == ["hide"]
    if loses_file:
        rig.topics["ccc.review-post"].clear()  # As compaction does.
        act.restart(loses_file)
    assert act.hear(since) == ([] if stays else ["restore"])
    act.judge(since, "harmless")
    assert not rig.hidden


def test_a_report_does_not_call_off_a_hold_that_is_under_way(rig):
    act, rig.trouble = rig.start(0.9), lambda _: Unavailable("down")
    act.hear(version("first", scores=scored(0.1, 0.95)))
    act.hear(reported())
    rig.trouble = lambda _: None
    act.work_for(3600)
    assert rig.hidden == {"c"}


def test_a_held_post_waits_for_its_verdict(rig):
    act = rig.start(0.9)
    held = version("first", toxicity=0.95)
    assert act.hear(held) == ["hide"]
    assert act.judge(held, "harmless", "retracted", "harmless") == ["restore", "hide", "restore"]
    assert act.hear(version("first", 2, toxicity=0.95, model="second")) == []


@pytest.mark.parametrize("loses_file", [False, True])
def test_a_held_post_that_is_edited_into_a_calm_one_comes_back(rig, loses_file):
    act = rig.start(0.9)
    act.hear(version("first", toxicity=0.95))
    act.restart(loses_file)
    assert act.hear() == []
    assert act.hear(SORRY) == ["restore"]


def test_a_lost_file_repeats_nothing_and_can_still_reverse(rig):
    act = rig.start(0.9)
    held, undone = decision("h", "review_post", toxicity=1), decision("u")
    assert act.hear(held, FIRST, Verdict.on(FIRST, "toxic")) == ["hide", "hide"]
    act.hear(undone, EDITED)
    act.judge(undone, "toxic", "retracted")
    act.restart(loses_file=True)
    assert act.hear() == []
    assert act.judge(FIRST, "retracted") + act.judge(held, "harmless") == ["restore"] * 2


@pytest.mark.parametrize("is_held", [False, True])
def test_a_hide_that_a_lost_file_never_published_is_taken_back(rig, is_held):
    act = rig.start(0.9)
    post = version("first", toxicity=is_held)
    rig.publish(post, *[Verdict.on(post, "toxic")] * (not is_held))
    act.read()
    act.begin_calls()
    act.end_calls()
    assert rig.hidden == {"c"}
    act.restart(loses_file=True)
    act.judge(post, "harmless")
    assert not rig.hidden


def test_a_second_act_s_stale_hide_is_taken_back(rig):
    act, second = rig.start(), rig.start(name="second")
    rig.publish(FIRST, Verdict.on(FIRST, "toxic"))
    second.read()
    assert act.judge(FIRST, "harmless") == ["restore"]
    second.begin_calls()
    second.end_calls()
    second.publish()
    assert rig.hidden == {"c"}
    assert act.hear() == ["restore"] and not rig.hidden


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_hide_that_the_forum_carries_out_late_is_taken_back(rig, is_killed):
    act, rig.trouble = rig.start(), lambda _: Unanswered("timed out")
    rig.publish(FIRST, Verdict.on(FIRST, "toxic"))
    act.read()
    (call,) = act.begin_calls()
    late = Action.model_validate_json(call["record"])
    act.restart() if is_killed else act.end_calls()
    rig.trouble = lambda _: None
    assert act.judge(FIRST, "harmless") == ["restore"]
    act.work_for(500)
    rig.carry_out(late)
    act.work_for(3600)
    assert not rig.hidden and act.next_due() is None and len(rig.calls) < 10


def test_a_late_hide_is_taken_back_although_the_file_that_knew_of_it_is_lost(rig):
    act, rig.trouble = rig.start(), lambda _: Unanswered("timed out")
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    rig.trouble, rig.published_at_ms = lambda _: None, int(rig.clock.time() * 1000)
    assert act.judge(FIRST, "harmless") == ["restore"]
    act.restart(loses_file=True)
    rig.carry_out(rig.calls[0])
    act.work_for(3600)
    assert not rig.hidden and act.next_due() is None


def test_a_refused_restore_is_still_owed(rig):
    act = rig.start()
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    rig.trouble = lambda _: Refused("forbidden")
    act.judge(FIRST, "retracted")
    act.work_for(60)
    assert len(rig.dead_letters()) == 1
    rig.trouble = lambda _: None
    assert act.judge(FIRST, "harmless") == ["restore"]


@pytest.mark.parametrize(("since", "calls"), [(SAME_TEXT, ["hide"]), (EDITED, [])])
def test_a_replay_sends_only_what_is_still_called_for(rig, since, calls):
    act, rig.trouble = rig.start(), lambda _: Refused("forbidden")
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    act.work_for(60)
    rig.trouble = lambda _: None
    assert act.hear(since) == []
    rig.replay()
    assert act.hear() == calls and len({each.action_id for each in rig.calls}) == 1


def test_a_deploy_is_outlasted_and_a_wrong_address_is_not(rig):
    act, rig.trouble = rig.start(), lambda _: Absent("404")
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    act.work_for(360)
    assert not rig.dead_letters()
    act.work_for(600)
    assert len(rig.dead_letters()) == 1


@pytest.mark.parametrize("restarts", [False, True])
def test_a_clock_that_is_set_back_stalls_nothing(rig, restarts):
    act, rig.trouble = rig.start(), lambda _: Unavailable("busy", retry_after=5)
    rig.clock.passed = 10**6
    act.hear(FIRST, Verdict.on(FIRST, "toxic"))
    rig.trouble, rig.clock.set_by = lambda _: None, -86_400
    if restarts:
        rig.clock.passed = 0  # The machine has started again.
        act.restart()
    act.work_for(10)
    assert rig.hidden == {"c"}


def test_a_clock_that_is_set_back_stops_no_hold(rig):
    act = rig.start(0.9)
    with act.db:
        act.db.execute("UPDATE holding SET since = ?", [time.time() + 86_400])
    act.read()
    assert act.hear(version("first", toxicity=1)) == ["hide"]
