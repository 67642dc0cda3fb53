"""Scores a batch's events side by side, so that a short post does not wait for a long one.

While a post is still being scored, its batch stays open: it takes in what arrives, and sends what
is ready in rounds. Its offsets are committed only once all of it is out.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ccc_core.threads.case import Case
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.worker.driver import Batch, Disowned
from ccc_stream.worker.outbox import Parcel
from ccc_stream.worker.portions import BATCH_CHARS, chars_to_score, portions

Round = list[tuple[int, Parcel]]
"""What is sent together, each parcel after the partition that its event came from."""
Score = Callable[[list[Parcel], Callable[[], None]], list[Parcel]]

# So many events at once are a backlog, for which the rate matters and no post's latency does.
BACKLOG = 32
# How long a ready post waits for the others, since a shared round is cheaper.
_PATIENCE_SECONDS = 0.003
# Beyond the cores. The system shares those out, so this many long posts hold no short one up.
_SPARE_THREADS = 3


@dataclass
class _Job:
    partition: int
    parcel: Parcel
    """It holds the cache's writes until they are sent."""
    scored: asyncio.Future[list[Parcel]]
    place: int

    def finished(self) -> Parcel:
        return replace(self.scored.result()[self.place], records=self.parcel.records)


class Scheduler:
    def __init__(self, score: Score, cores: int, *, in_portions: bool = False) -> None:
        """`in_portions` keeps events that came together in one call, as Perspective needs."""
        self._score, self._in_portions = score, in_portions
        self._for_backlogs = ScoringPool(cores)
        self._for_arrivals = ScoringPool(cores + _SPARE_THREADS)

    def close(self) -> None:
        self._for_backlogs.close()
        self._for_arrivals.close()

    async def rounds(self, batch: Batch, join: Callable[[], list[Parcel]]) -> AsyncGenerator[Round]:
        """`join` reads on in the batch, and gives a parcel for each message."""
        jobs: list[_Job] = []
        chars, is_open = 0, True
        try:
            while True:
                if is_open and (parcels := join()):
                    chars += sum(map(_chars, parcels))
                    is_open = len(parcels) < BACKLOG and chars < BATCH_CHARS
                    jobs += self._start(batch, parcels, is_backlog=len(parcels) >= BACKLOG)
                await asyncio.wait(
                    {job.scored for job in jobs},
                    timeout=_PATIENCE_SECONDS if is_open else None,
                    return_when=asyncio.FIRST_EXCEPTION,
                )
                if batch.void:
                    raise Disowned
                if ready := _take_round(jobs):
                    batch.has_more = bool(jobs)
                    yield ready
                if not jobs:
                    return
        finally:
            for job in jobs:
                job.scored.cancel()

    def _start(self, batch: Batch, parcels: list[Parcel], *, is_backlog: bool) -> Iterator[_Job]:
        pool = self._for_backlogs if is_backlog else self._for_arrivals
        partitions = (message.partition for message in batch.messages[-len(parcels) :])
        together = is_backlog or self._in_portions
        for group in portions(parcels, _chars) if together else ([each] for each in parcels):
            chars = 0 if is_backlog else sum(map(_chars, group))
            scored = pool.run(partial(self._score, group, batch.carry_on), chars)
            for place, parcel in enumerate(group):
                yield _Job(next(partitions), parcel, scored, place)


def _take_round(jobs: list[_Job]) -> Round:
    """Removes the jobs that may go now. The cache's writes never wait, and so keep their order."""
    for job in jobs:
        if job.scored.done():
            job.scored.result()
    may_go = _may_go(jobs)
    if not any(may_go):
        return []
    ready, waiting = [], []
    for job, goes in zip(jobs, may_go, strict=True):
        if goes:
            ready.append((job.partition, job.finished()))
            continue
        if writes := job.parcel.records:
            ready.append((job.partition, Parcel(job.parcel.dead_letter, writes)))
            job.parcel.records = []
        waiting.append(job)
    jobs[:] = waiting
    return ready


def _may_go(jobs: Sequence[_Job]) -> list[bool]:
    """A post passes only posts of other threads. A delete or an erasure keeps its place."""
    held_up: set[str] = set()
    answers: list[bool] = []
    for job in jobs:
        cases = [step for step in job.parcel.steps if isinstance(step, Case)]
        keeps_place = len(cases) < len(job.parcel.steps)
        names = {name for case in cases for name in (case.comment.thread_id, case.comment.id)}
        is_next = not held_up if keeps_place else held_up.isdisjoint(names)
        answers.append(is_next and job.scored.done())
        if not answers[-1]:
            if keeps_place:
                break
            held_up |= names
    return answers + [False] * (len(jobs) - len(answers))


def _chars(parcel: Parcel) -> int:
    return sum(map(chars_to_score, parcel.steps))
