"""One bad post costs only itself. A fault of the worker's own stops it, and loses nothing."""

import json
import time

from tests.support import TINY_BUNDLE
from tests.support.events import RUDE, chains, comment, minute
from tests.support.proxy import TOO_LARGE


def test_a_record_that_is_too_large_is_a_dead_letter_and_can_be_replayed(forum, proxy):
    large = comment("large", text=RUDE * 200, created_at=minute(0))
    review = forum.names.topic("review_post")
    neighbours = [comment(number, text=RUDE) for number in range(8)]
    forum.publish([*neighbours, large])
    proxy.refuse = lambda topic, batch: TOO_LARGE if topic == review and len(batch) > 5000 else None
    forum.worker(broker=proxy.address, toxicity_threshold=0)
    forum.settle()

    (letter,) = forum.dead_letters()
    assert (letter.kind, letter.topic) == ("refused_by_broker", forum.settings["input_topic"])
    assert review in letter.cause
    assert set(forum.standing()) == {str(number) for number in range(8)}

    forum.publish([b"not json"])
    forum.settle()
    listing = forum.ccc("dead-letters").stdout.splitlines()
    assert sorted(line.split()[1] for line in listing) == ["invalid_json:", "refused_by_broker:"]

    proxy.refuse = lambda topic, batch: None
    replay = forum.ccc("dead-letters", "--replay", check=False)
    assert (replay.returncode, replay.stdout) == (1, "Replayed 1; 1 still fail.\n")
    forum.settle()
    assert forum.standing()["large"].text == large["text"]


def test_a_poisonous_post_is_a_dead_letter_and_a_ruined_scorer_stops_the_worker(forum):
    forum.alteration = "score_with_faults"
    long = "poison" + "\N{GRINNING FACE}" * 70_000
    forum.publish([comment("poison", text=long), comment("after")])
    worker = forum.worker()
    forum.settle()
    (letter,) = forum.dead_letters()
    assert (letter.kind, letter.truncated) == ("scorer_failed", True)

    forum.publish([comment("victim", text="ruin")])
    assert worker.process.wait(60) == 1
    assert len(forum.dead_letters()) == 1
    assert "GRINNING" not in worker.log and "\N{GRINNING FACE}" not in worker.log

    forum.alteration = None
    forum.worker()
    # Only the start of the post is in the letter, so this reads the input topic again.
    forum.ccc("dead-letters", "--replay", "--cause", "scorer_failed")
    forum.settle()
    assert set(forum.standing()) == {"poison", "after", "victim"}


def test_a_slow_scorer_pauses_the_fetch_and_keeps_its_place_in_the_group(forum):
    forum.alteration = "score_slowly"
    gate = forum.folder / "gate"
    events = [comment("slow", text=f"wait for {gate}"), *chains(threads=600, depth=3)]
    worker = forum.worker(session_seconds=6, model=TINY_BUNDLE).ready()

    def is_taken_in(count):
        since = time.monotonic()
        while len(forum.read(forum.names.by_thread)) < count:
            if time.monotonic() - since > 7:  # Longer than the session.
                return False
            time.sleep(0.2)
        return True

    published = 0
    while is_taken_in(published):
        assert published < len(events), "the fetch was never paused"
        forum.publish(more := events[published : published + 150])
        published += len(more)

    forum.publish(events[published:])
    gate.touch()
    forum.settle()
    assert len(forum.records()) == len(events)
    assert worker.log.count("ready, with") == 1


def test_a_group_that_refuses_the_worker_stops_it(forum, proxy):
    proxy.forbid_joining = True
    worker = forum.worker(broker=proxy.address)
    assert worker.process.wait(60) == 1
    assert "GroupAuthorizationFailed" in worker.log.splitlines()[-1]


def test_a_record_from_a_later_release_stops_the_worker_and_is_kept(forum):
    forum.publish([b"foreign bytes"], topic=forum.names.by_thread)
    worker = forum.worker()
    forum.settle()
    assert [letter.original for letter in forum.dead_letters()] == [b"foreign bytes"]

    forum.publish([json.dumps({"schema_version": 4}).encode()], topic=forum.names.by_thread)
    assert worker.process.wait(60) == 1
    assert "upgrade this worker" in worker.log.splitlines()[-1]
    assert forum.backlog() == 1
