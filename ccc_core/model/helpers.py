"""Shares a post's sentences among cores. One sentence is too little work to share."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Helpers:
    """The caller does whatever no helper has begun, so it never waits behind another's post."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, "sentences") if count else None

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if not self._pool or len(items) < 2:
            return list(map(work, items))
        offered = [(item, self._pool.submit(work, item)) for item in items[:-1]]
        results = [work(items[-1])]
        results += [work(item) if job.cancel() else job.result() for item, job in offered[::-1]]
        return results[::-1]
