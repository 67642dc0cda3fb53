"""No record stops a worker, or holds it beyond the reach of its group and its supervisor."""

import sys
import time

import pytest

from ccc_core import limits
from ccc_stream.worker.portions import PORTION_CHARS
from ccc_stream.worker.run import DRAIN_SECONDS
from tests.support import eventually
from tests.support.events import RUDE, comment

# Each Hangul syllable is three tokens.
DEAREST = "한 " * (limits.TEXT_CHARS // 2)

A_SECOND_FOR_EACH_WAITING_REPLY = """
import time
from ccc_core.routing.pipeline import Pipeline
from ccc_stream.cli import main

score = Pipeline.score

def slowly(self, steps):
    for step in steps:
        if step.occasion == "parent_came":
            print("slow reply", flush=True)
            time.sleep(1)
    return score(self, steps)

Pipeline.score = slowly
main()
"""


def replies_to(parent, count):
    # Distinct, so that nothing can be remembered from one to the next.
    return [comment(f"reply-{n}", parent, text=f"{n:03} {DEAREST[4:]}") for n in range(count)]


@pytest.mark.timeout(900)
def test_the_worst_records_cost_no_restart_and_the_posts_behind_them_are_decided(forum):
    malformed = comment("time", created_at="2026-12-01 10:" + "9" * 40)
    replies = replies_to("late", 25)
    ordinary = [comment("calm"), comment("rude", "calm", text=RUDE)]
    forum.publish([malformed, comment("dearest", text=DEAREST), *replies])
    forum.publish([comment("late"), *ordinary])
    worker = forum.worker(session_seconds=6, stuck_seconds=20).ready()

    def decided_in_good_health():
        assert worker.get("/healthz") == (200, "alive\n"), worker.log
        return worker.metric("ccc_decisions_total") == 29

    eventually(decided_in_good_health, 800, pause=1)
    forum.settle()

    assert worker.log.count("ready, with") == 1
    assert [letter.kind for letter in forum.dead_letters()] == ["invalid_event"]
    standing = forum.standing()
    assert len(standing) == 29
    assert (standing["dearest"].route, standing["dearest"].reason) == ("review_post", "too_long")
    assert {standing[reply["id"]].context.status for reply in replies} == {"found"}
    assert standing["calm"].route == "allow" != standing["rude"].route


def test_long_work_is_healthy_and_gives_way_to_a_rebalance_and_a_stop(forum, proxy):
    replies = [comment(n, "late", text="a" * PORTION_CHARS) for n in range(60)]
    forum.publish([*replies, comment("late"), comment("behind")])
    slow = [sys.executable, "-c", A_SECOND_FOR_EACH_WAITING_REPLY, "worker"]
    worker = forum.start(slow, broker=proxy.address, stuck_seconds=4)

    def stays_healthy_for(replies):
        goal = worker.log.count("slow reply") + replies
        while worker.log.count("slow reply") < goal:
            assert worker.get("/healthz")[0] == 200, worker.log
            time.sleep(0.2)

    eventually(lambda: "slow reply" in worker.log)
    stays_healthy_for(6)
    proxy.announce_rebalance = True
    eventually(lambda: worker.log.count("ready, with") == 2)
    stays_healthy_for(2)
    assert "gave back a batch" in worker.log
    worker.process.terminate()
    assert worker.process.wait(DRAIN_SECONDS) == 0
    assert "late" not in forum.standing()

    forum.worker(state_dir=worker.settings["state_dir"])
    forum.settle()
    standing = forum.standing()
    assert len(standing) == len(replies) + 2
    assert {standing[str(reply["id"])].context.status for reply in replies} == {"found"}
