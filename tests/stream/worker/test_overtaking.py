"""A post that is slow to score holds up its own thread, and no other."""

import pytest

from tests.support import eventually
from tests.support.events import comment, delete


@pytest.fixture
def held(forum, tmp_path):
    """A worker that is stuck on the post `slow` until the file exists."""
    forum.alteration, release = "score_slowly", tmp_path / "release"
    worker = forum.worker().ready()
    forum.publish([comment("slow", text=f"wait for {release}")])
    eventually(lambda: forum.committed(forum.settings["input_topic"]) == 1)
    return worker, release


def decided(forum):
    return [record.comment_id for record in forum.records()]


def test_other_threads_pass_it_and_its_replies_and_its_delete_do_not(forum, held):
    _, release = held
    forum.publish([comment("reply", "slow")])
    forum.publish([comment(n, thread=f"other-{n}") for n in range(8)])
    eventually(lambda: len(decided(forum)) == 8)
    forum.publish([delete("slow")])
    eventually(lambda: forum.committed(forum.settings["input_topic"]) == 11)
    assert set(decided(forum)) == set(map(str, range(8)))
    assert forum.committed(forum.names.by_thread) == 0

    release.touch()
    forum.settle()
    assert forum.standing().keys() == {"reply", *map(str, range(8))}


def test_a_kill_after_it_was_passed_loses_neither(forum, held):
    worker, release = held
    forum.publish([comment("reply", "slow"), comment("quick", thread="other")])
    eventually(lambda: decided(forum) == ["quick"])
    worker.kill()
    release.touch()
    forum.worker()
    forum.settle()
    standing = forum.standing()
    assert standing.keys() == {"slow", "reply", "quick"}
    assert standing["reply"].context.status == "found"
