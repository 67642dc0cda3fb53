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
@pytest.mark.parametrize("fate", [[], [delete("p")], [CALMED]], ids=["kept", "deleted", "edited"])
@pytest.mark.parametrize("event", [report("r"), AGAIN, AGAIN | {"action": "edit"}])
def test_the_same_text_keeps_its_reading(beginning, fate, event):
    after = route(*beginning, *fate, event)
    assert (after.route, after.reason) == ("review_thread", "may_be_harmful_in_context")
    assert after.scores.in_context == 0.9


@pytest.mark.parametrize("beginning", BEGINNINGS.values(), ids=BEGINNINGS)
@pytest.mark.parametrize("fate", [[], [delete("p")]])
def test_a_new_text_is_read_under_a_parent_that_the_cache_lacks(beginning, fate):
    edit = AGAIN | {"action": "edit", "text": "agreed!"}
    assert route(*beginning, *fate, edit).route == "review_thread"
    assert route(*beginning, *fate, edit | {"text": "No."}).route == "allow"


def test_a_deleted_parent_is_read_and_not_shown():
    after = route(PARENT, REPLY, delete("p"), REPLY)
    assert after.context.status == "deleted" and HATEFUL not in after.model_dump_json()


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
