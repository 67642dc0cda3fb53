"""A reply that only its parent condemns stays in the queue when that parent goes."""

import random
from contextlib import closing

import pytest

from ccc_core import limits
from ccc_stream.console.store import queue
from tests.stream.together.programs import OWN_SITE, STEPS_OF_A_ROUND
from tests.stream.together.world import World

ENDS = {"delete": World.delete, "erasure": lambda world, post: world.erase(post, "erase_author")}


@pytest.fixture
def world(tmp_path):
    with closing(World(tmp_path, random.Random(0))) as world:
        yield world


def assert_only_these_wait_and_the_parent_is_gone(world, replies):
    world.come_to_rest()
    world.compact()
    world.restart_console(loses_file=True)
    world.sync_console(1)
    waiting = queue.first(world.console.db, queue.Filter(), 1000)
    assert {each.text for each in waiting} == {each.text for each in replies}
    assert not [name for name, stored in world.stores().items() if b"hateful" in stored]


@pytest.mark.parametrize("end", ENDS.values(), ids=ENDS)
@pytest.mark.parametrize("steps", STEPS_OF_A_ROUND)
@pytest.mark.parametrize("was_routed", [False, True])
def test_a_crash_at_any_step_costs_no_flag_and_raises_none(world, end, steps, was_routed):
    parent = world.write(OWN_SITE, "ann", "hateful", None)
    reply = world.write(OWN_SITE, "bob", "agreed", parent)
    world.write(OWN_SITE, "cy", "sorry", parent)
    world.worker.rekey()
    if was_routed:
        world.flow()
    end(world, parent)
    world.crash(steps, loses_disk=False)
    assert_only_these_wait_and_the_parent_is_gone(world, [reply])


@pytest.mark.parametrize("end", ENDS.values(), ids=ENDS)
def test_replies_past_the_parent_s_list_keep_their_flags(world, end):
    parent = world.write(OWN_SITE, "ann", "hateful", None)
    count = limits.WAITING_REPLIES + 5
    replies = [world.write(OWN_SITE, "bob", "agreed", parent) for _ in range(count)]
    world.edit(parent, "sorry", unhides=False)
    world.flow()
    end(world, parent)
    assert_only_these_wait_and_the_parent_is_gone(world, replies)
