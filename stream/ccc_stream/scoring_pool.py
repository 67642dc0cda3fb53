"""Threads that score off the event loop, and take short texts before long ones."""

import asyncio
import itertools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import PriorityQueue
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

# A text queues as if it had come later, by about ten times what it costs to score. So shorter ones
# overtake it, but only for a while, and none waits for ever.
_DELAY_PER_CHAR = 0.001
_LONGEST_DELAY = 2
_BYTES_PARSED_PER_CHAR_SCORED = 100
_CLOSING_SECONDS = 10
STUCK_SECONDS = 120


class _Job(NamedTuple):
    turn: float
    number: int
    work: Callable[[], Any] | None
    result: Future[Any]


class ScoringPool:
    """A job is one text, so a request with many of them takes turns with the others."""

    def __init__(self, threads: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._jobs: PriorityQueue[_Job] = PriorityQueue()
        self._numbers = itertools.count()
        self._busy_since = [math.inf] * threads
        self._threads = [
            threading.Thread(target=self._work, args=[slot], name="scoring", daemon=True)
            for slot in range(threads)
        ]
        for thread in self._threads:
            thread.start()

    def run(self, work: Callable[[], T], chars: int) -> asyncio.Future[T]:
        """Cancel the future, and a job that still waits is never run."""
        result: Future[T] = Future()
        turn = self._clock() + min(chars * _DELAY_PER_CHAR, _LONGEST_DELAY)
        self._jobs.put(_Job(turn, next(self._numbers), work, result))
        return asyncio.wrap_future(result)

    def parse(self, read: Callable[[], T], body: bytes) -> asyncio.Future[T]:
        """A body can be made slow to read, and on the event loop that would hold up everyone."""
        return self.run(read, len(body) // _BYTES_PARSED_PER_CHAR_SCORED)

    def stuck(self) -> str | None:
        seconds = self._clock() - min(self._busy_since)
        return f"stuck on one post for {seconds:.0f} s" if seconds > STUCK_SECONDS else None

    def close(self) -> None:
        """Waits a little for running jobs: Python must not end beneath ONNX Runtime."""
        for _ in self._threads:
            self._jobs.put(_Job(math.inf, next(self._numbers), None, Future()))
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _work(self, slot: int) -> None:
        while (job := self._jobs.get()).work:
            if job.result.set_running_or_notify_cancel():
                self._busy_since[slot] = self._clock()
                try:
                    job.result.set_result(job.work())
                except Exception as error:
                    job.result.set_exception(error)
                self._busy_since[slot] = math.inf
