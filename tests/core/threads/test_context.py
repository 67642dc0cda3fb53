"""A reply keeps the parent that its author saw, and so its flag."""

import pytest

from ccc_core import Policy, Router
from tests.support.events import by, comment, delete, erase, minute, report
from tests.support.scorers import ThreadScorer

HATEFUL = "hateful words by ann"
PARENT, REPLY = by("ann", "p", text=HATEFUL), by("bob", "r", "p", text="agreed")
CALMED = by("ann", "p", text="Sorry.", action="edit")
BEGINNINGS = {
    "cached": [PARENT, REPLY],
    "late": [REPLY, PARENT],
    "given": [REPLY | {"parent_text": HATEFUL}],
    "given, then cached": [REPLY | {"parent_text": HATEFUL}, PARENT],
    "given with no id": [PARENT, REPLY | {"parent_text": HATEFUL, "parent_id": None}],
}
AGAIN = REPLY | {"parent_id": None}


def route(*events):
    return Router(ThreadScorer(), Policy()).route(events)["r"]


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
@pytest.mark.parametrize("fate", [[], [CALMED]], ids=["kept", "edited"])
@pytest.mark.parametrize("event", [report("r"), AGAIN, AGAIN | {"action": "edit"}])
def test_the_same_text_keeps_its_reading(beginning, fate, event):
    after = route(*beginning, *fate, event)
    assert (after.route, after.reason) == ("review_thread", "may_be_harmful_in_context")
    assert after.scores.in_context == 0.9


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
def test_a_new_text_is_read_under_a_parent_that_the_cache_lacks(beginning):
    edit = AGAIN | {"action": "edit", "text": "agreed!"}
    assert route(*beginning, edit).route == "review_thread"
    assert route(*beginning, edit | {"text": "No."}).route == "allow"


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
@pytest.mark.parametrize(
    "then", [[], [AGAIN], [AGAIN | {"action": "edit"}], [delete("p")], [erase("ann"), AGAIN]]
)
def test_a_deleted_parent_leaves_its_last_reading_and_is_not_shown(beginning, then):
    after = route(*beginning, delete("p"), *then)
    assert (after.reason, after.scores.in_context) == ("may_be_harmful_in_context", 0.9)
    assert after.context.status == "deleted" and HATEFUL not in after.model_dump_json()


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
def test_a_report_after_the_parent_s_delete_keeps_the_reply_in_review(beginning):
    after = route(*beginning, delete("p"), report("r"), AGAIN)
    assert (after.route, after.reason, after.reports) == ("review_thread", "reported", 1)


def test_a_delete_flags_no_calm_reply_and_a_new_text_is_read_alone():
    calm = REPLY | {"text": "No."}
    assert route(PARENT, calm, delete("p"), calm).route == "allow"
    after = route(PARENT, REPLY, delete("p"), calm | {"action": "edit"})
    assert (after.route, after.scores.in_context) == ("allow", None)


def test_a_parent_that_is_restored_is_read_again_if_its_text_is_the_same():
    history = [PARENT, REPLY, delete("p")]
    after = route(*history, PARENT | {"action": "restore"}, report("r"))
    assert (after.scores.in_context, after.context.ancestors[0].text) == (0.9, HATEFUL)
    assert route(*history, CALMED | {"action": "restore"}, REPLY).scores.in_context == 0.9


def test_a_reply_is_not_accused_of_a_parent_s_later_text():
    history = [comment("p", text="Tomatoes."), REPLY, PARENT | {"action": "edit"}]
    after = route(*history, report("r"))
    assert (after.reason, after.context.ancestors[0].text) == ("reported", "Tomatoes.")
    assert route(*history, REPLY).route == "allow"
    assert route(*history, REPLY | {"action": "edit", "text": "agreed!"}).route == "review_thread"


def test_a_reply_that_was_overtaken_by_its_parent_s_edit_goes_by_its_parent_text():
    reply = REPLY | {"created_at": minute(1), "parent_text": HATEFUL}
    assert route(CALMED | {"updated_at": minute(2)}, reply).route == "review_thread"


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
@pytest.mark.parametrize("then", [[], [AGAIN], [erase("ann")], [report("r"), erase("ann"), PARENT]])
def test_an_erased_parent_leaves_the_flag_and_no_text(beginning, then):
    after = route(*beginning, PARENT, erase("ann"), *then)
    assert after.route != "allow" and HATEFUL not in after.model_dump_json()
