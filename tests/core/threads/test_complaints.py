import pytest

from ccc_core import CccError, Router
from tests.support.events import appeal, comment, delete, delete_thread, erase, minute, report
from tests.support.scorers import KeywordScorer

THREAD = [comment("root", text="The plan."), comment("reply", "root")]


def route(*events):
    return Router(KeywordScorer()).route([*THREAD, *events])


def test_a_reported_reply_goes_to_review_with_its_thread():
    before, after = route()["reply"], route(report("reply"))["reply"]
    assert (before.route, after.route, after.reason) == ("allow", "review_thread", "reported")
    assert (after.reports, after.context.ancestors[0].text) == (1, "The plan.")
    assert route(report("root"))["root"].route == "review_post"


def test_each_reporter_counts_once_and_each_count_is_a_new_decision():
    ann, bob = (report("reply", metadata={"reporter": name}) for name in ("ann", "bob"))
    histories = [ann], [ann, ann], [ann, bob], [report("reply")] * 3
    decisions = [route(*history)["reply"] for history in histories]
    assert [each.reports for each in decisions] == [1, 1, 2, 3]
    assert len({each.decision_id for each in decisions}) == 3


def test_a_redelivered_report_counts_once():
    dated = [report("reply", created_at=minute(n)) for n in (1, 2)]
    assert route(*dated, *dated)["reply"].reports == 2
    flood = [report("reply", metadata={"reporter": n}) for n in range(210)]
    assert route(*flood, *flood)["reply"].reports == 210


def test_an_edit_does_not_shake_a_report_off():
    edit = comment("reply", "root", text="Changed.", action="edit")
    assert route(report("reply"), edit)["reply"].reason == "reported"


def test_a_flagged_post_keeps_its_reason():
    decision = route(comment("c", text="toxic"), report("c"))["c"]
    assert (decision.reason, decision.reports) == ("toxic", 1)


def test_a_report_brings_no_deleted_post_back():
    assert "reply" not in route(delete("reply"), report("reply"))


@pytest.mark.parametrize("event", [report("unknown"), report("reply", thread="another")])
def test_a_report_of_an_unknown_post_is_a_dead_letter(event):
    with pytest.raises(CccError, match="not cached") as caught:
        route(event)
    assert caught.value.kind == "unknown_post"


def test_the_first_few_reasons_are_kept_once_each_and_cut():
    reasons = ["Spam", " Spam ", None, 7, "x" * 5000, *"abcd"]
    reports = [
        report("reply", metadata={"reporter": n, "reason": r}) for n, r in enumerate(reasons)
    ]
    assert route(*reports)["reply"].report_reasons == ("Spam", "x" * 1000, "a", "b", "c")


@pytest.mark.parametrize("before", [[], [delete("root")]])
def test_a_reporters_erasure_takes_their_reason(before):
    said = ({"reporter": name, "reason": f"says {name}"} for name in ("ann", "bob"))
    decision = route(*(report("reply", metadata=each) for each in said), *before, erase("ann"))[
        "reply"
    ]
    assert (decision.reports, decision.report_reasons) == (2, ("says bob",))


def test_an_appeal_counts_once_and_is_a_new_decision_on_the_same_text():
    first, second = (
        appeal("c", created_at=minute(n), metadata={"reason": f"No {n}"}) for n in (1, 2)
    )
    histories = [], [first], [first, first], [first, second, first]
    made = [route(comment("c", text="toxic"), *history)["c"] for history in histories]
    expected = [(0, None), (1, "No 1"), (1, "No 1"), (2, "No 2")]
    assert [(each.appeals, each.appeal_reason) for each in made] == expected
    assert len({each.decision_id for each in made}) == 3
    assert {(each.reason, each.text_digest) for each in made} == {("toxic", made[0].text_digest)}


def test_an_appeal_outlasts_an_edit_that_cleans_the_post_up():
    cleaned = comment("c", "root", text="Sorry.", action="edit")
    decision = route(comment("c", "root", text="toxic"), appeal("c"), cleaned)["c"]
    assert (decision.route, decision.reason, decision.text) == ("review_thread", "appeal", "Sorry.")


def test_an_appeal_of_a_deleted_post_is_a_dead_letter_unless_the_post_was_erased():
    with pytest.raises(CccError, match="restore it"):
        route(delete("reply"), appeal("reply"))
    assert route(delete_thread(), appeal("reply")) == {}
