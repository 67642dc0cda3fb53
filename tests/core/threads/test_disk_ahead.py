"""A worker's disk keeps the writes of an aborted batch. Its successor has only the changelog."""

import pytest

from tests.core.threads.paged import Partition
from tests.support.events import by, delete, delete_thread, erase, minute, report

ROOT = by("ann", "a", created_at=minute(1))
REPLY = by("bob", "b", "a", created_at=minute(2))


def taken_over(events, replayed):
    """All are aborted, the first few are replayed and committed, and a successor does the rest."""
    changelog = {}

    class Logged(dict):
        def __setitem__(self, key, value):
            super().__setitem__(key, value)
            changelog[key] = value

    partition = Partition(Logged(Partition().publish(*events).store)).publish(*events[:replayed])
    partition.store.clear()
    partition.store.update(changelog)
    return partition.publish(*events[replayed:])


def test_an_edit_keeps_its_parent():
    edit = by("bob", "b", action="edit", text="Edited.", created_at=minute(3))
    reply = taken_over([ROOT, REPLY, edit], replayed=2).standing()["b"]
    assert (reply.text, reply.parent_id, reply.context.status) == ("Edited.", "a", "found")


def test_the_report_of_a_post_that_is_then_deleted_is_no_dead_letter():
    sent = taken_over([ROOT, report("a"), delete("a")], replayed=1).sent
    assert {record.route for record, _ in sent} == {"withdrawn"}


@pytest.mark.parametrize("erasure", [erase("ann"), delete_thread("t")], ids=["author", "thread"])
def test_an_erasure_keeps_late_copies_out(erasure):
    assert taken_over([erasure | {"created_at": minute(2)}, ROOT], replayed=1).standing() == {}
