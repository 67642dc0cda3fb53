from itertools import permutations

import pytest
from pydantic import ValidationError

from ccc_core.events.event import FROM_PARENT, Event
from ccc_core.threads.naming import MOST_STEPS_UP
from tests.core.threads.paged import Partition
from tests.support.events import by, comment, delete, delete_thread, erase, report


def post(id, parent=None, **more):
    return comment(id, parent, thread=FROM_PARENT, **more)


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_in_any_order_each_reply_finds_its_parent_and_its_next_decision_the_top(order):
    chain = [post("a"), post("b", "a"), post("c", "b"), post("d", "c")]
    partition = Partition().publish(post("other"), *(chain[at] for at in order))
    standing = partition.standing()
    assert [standing[each].context.ancestors[0].id for each in "bcd"] == [*"abc"]
    assert standing["other"].thread_id == "other"

    edited = partition.publish(post("d", action="edit", text="Changed")).standing()["d"]
    assert (edited.thread_id, edited.text) == ("a", "Changed")
    assert [each.id for each in edited.context.ancestors] == [*"cba"]


def test_a_thread_is_named_after_a_missing_parent_until_that_comes():
    partition = Partition().publish(post("a"), post("c", "b"))
    assert partition.standing()["c"].thread_id == "b"
    assert partition.publish(post("b", "a")).standing()["c"].thread_id == "a"


@pytest.mark.parametrize(("scope", "top"), [(None, "a"), ("x.example/y", "x.example/y/a")])
def test_every_record_names_the_thread_through_reports_deletes_and_erasures(scope, top):
    events = [
        post("a"),
        post("b", "a"),
        by("ann", "c", "b", thread=FROM_PARENT),
        report("c", thread=FROM_PARENT),
        delete("b", thread=FROM_PARENT),
        post("d", "c"),
        erase("ann"),
    ]
    partition = Partition().publish(*(each | {"id_scope": scope} for each in events))
    records = [record for record, _ in partition.sent if not getattr(record, "erased", None)]
    assert {each.thread_id for each in records} == {top}
    assert {name[-1] for name in partition.standing()} == {"a", "d"}


def test_a_post_that_named_its_thread_is_no_parent_since_it_may_be_in_any_partition():
    reply = Partition().publish(comment("a"), comment("b", "a"), post("c", "b")).standing()["c"]
    assert (reply.thread_id, reply.context.status) == ("b", "missing")


def test_a_loop_and_a_very_deep_thread_take_bounded_work():
    assert Partition().publish(post("a", "b"), post("b", "a")).standing().keys() == {"a", "b"}
    chain = [post(n, n - 1, snapshot=True) for n in range(1, MOST_STEPS_UP + 5)]
    standing = Partition().publish(*chain, post("last", MOST_STEPS_UP + 4)).standing()
    assert standing["last"].thread_id == "5"


def test_no_event_deletes_all_such_threads_at_once():
    with pytest.raises(ValidationError, match="@parent is no thread"):
        Event(**delete_thread(FROM_PARENT))
