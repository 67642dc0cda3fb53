"""A worker's disk keeps the writes of an aborted batch. Its successor has only the changelog."""

import pytest

from ccc_core.events.envelope import Source, Truncation
from ccc_core.threads.cache import Cache
from ccc_core.threads.truncation import truncate
from tests.core.threads.paged import NOW_MS, Partition
from tests.support.events import by, delete, delete_thread, erase, minute, report

ROOT = by("ann", "a", created_at=minute(1))
REPLY = by("bob", "b", "a", created_at=minute(2))


class Disk(dict):
    def __init__(self, aborted):
        super().__init__(aborted)
        self.changelog = {}

    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.changelog[key] = value


def taken_over(events, replayed):
    """All are aborted, the first few are replayed and committed, and a successor does the rest."""
    disk = Disk(Partition().publish(*events).store)
    partition = Partition(disk).publish(*events[:replayed])
    disk.clear()
    disk.update(disk.changelog)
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
    successor = taken_over([erasure | {"created_at": minute(2)}], replayed=1)
    assert successor.publish(ROOT).standing() == {}


def test_a_truncation_reaches_the_changelog():
    source = Source(topic="c", offset=1, timestamp_ms=NOW_MS)
    truncation = Truncation(kind="truncation", source=source)
    truncate(Cache(aborted := {}), truncation, [], 1)
    truncate(Cache(disk := Disk(aborted)), truncation, [], 1)
    assert Cache(disk.changelog).truncated().place == source.place
