"""The order of a batch's rounds, with scoring that ends when the test says so."""

import asyncio
import json
import random
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ccc_core.events.parsing import native
from ccc_core.routing.local import join_lines
from ccc_stream.worker.driver import Batch, Disowned
from ccc_stream.worker.outbox import Parcel
from ccc_stream.worker.scheduler import BACKLOG, Scheduler
from tests.support.events import comment, delete


def rounds_of(events, wait, cores=1, on_round=lambda batch, records: None):
    """Each event writes `cache N` as it is joined, and `decision N` once `wait(N)` has returned."""
    lines = enumerate(json.dumps(event).encode() for event in events)
    queue = [
        SimpleNamespace(value=b"", partition=0, number=n, steps=s)
        for (n, _), s in join_lines(lines, native)
    ]
    batch = Batch(queue.pop(0), lambda: queue.pop(0) if queue else None)

    def join():
        return [Parcel(each.number, [("cache", each.number)], steps=each.steps) for each in batch]

    def score(parcels, _):
        for parcel in parcels:
            wait(parcel.dead_letter)
        return [replace(each, scored=[("decision", each.dead_letter)]) for each in parcels]

    async def collect():
        rounds = []
        async for ready in Scheduler(score, cores).rounds(batch, join):
            with batch.in_a_round():
                rounds.append([each for _, p in ready for each in (*p.records, *p.scored)])
                on_round(batch, rounds[-1])
        return rounds, batch

    return asyncio.run(collect())


def numbers(rounds, kind):
    return [number for records in rounds for name, number in records if name == kind]


@pytest.mark.parametrize("seed", range(10))
def test_threads_and_cache_writes_keep_their_order_and_nothing_passes_a_delete(seed):
    rng = random.Random(seed)
    events = [comment(n, thread=rng.randrange(5)) for n in range(20)]
    events[12] = delete(3, thread=events[3]["thread_id"])
    pauses = [rng.choice([0, 0, 0, 0.02]) for _ in events]
    rounds, _ = rounds_of(events, lambda number: time.sleep(pauses[number]))
    sent = numbers(rounds, "decision")
    assert numbers(rounds, "cache") == sorted(sent) == list(range(20))
    assert sorted(sent[:12]) == list(range(12)) and sent[12] == 12
    for thread in range(5):
        own = [number for number in sent if events[number]["thread_id"] == thread]
        assert own == sorted(own)


def test_a_backlog_goes_in_one_round_and_is_shared_among_the_cores():
    events = [comment(n, thread=n, text="word " * 3000) for n in range(BACKLOG)]
    both_at_work = threading.Barrier(2, timeout=30)
    rounds, _ = rounds_of(events, lambda _: both_at_work.wait(), cores=2)
    assert len(rounds) == 1 and numbers(rounds, "decision") == list(range(BACKLOG))


def test_a_recall_during_a_round_gives_back_only_a_batch_that_has_more():
    def recall(batch, _):
        batch.recall()
        assert not batch.void

    assert not rounds_of([comment(0)], lambda _: None, on_round=recall)[1].void
    released, events = threading.Event(), [comment(0), comment(1, thread="other")]
    with pytest.raises(Disowned):
        rounds_of(events, lambda number: number or released.wait(30), on_round=recall)
    released.set()
