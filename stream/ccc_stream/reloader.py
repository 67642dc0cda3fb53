"""Follows a file that changes while a service runs. After a bad change, the last state stays."""

import asyncio
import logging
from abc import ABC, abstractmethod

POLL_SECONDS = 1


class Reloader(ABC):
    def __init__(self, source: object) -> None:
        self._has_source = source is not None
        self._problems: dict[str, str] = {}

    @abstractmethod
    def refresh(self) -> None:
        """Runs off the event loop."""

    async def follow(self) -> None:
        while self._has_source:
            await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self.refresh)

    def _complain(self, problems: dict[str, str], kept: str) -> int:
        """Logs those that are new, and counts them."""
        new = [each for what, each in problems.items() if each != self._problems.get(what)]
        for problem in new:
            logging.getLogger(self.__module__).error("%s; going on with %s", problem, kept)
        self._problems = problems
        return len(new)
