"""The chores without which a deleted comment's text would outstay `CCC_ERASE_HOURS`."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from ccc_stream.kafka.topics import required_topics
from ccc_stream.worker.driver import App, CacheTable

# The topics give compaction half of the time for erasure, and a round comes within a quarter.
_ROUNDS_PER_DEADLINE = 4


@dataclass(frozen=True)
class Eraser:
    app: App
    table: CacheTable
    producer: AIOKafkaProducer

    async def run(self) -> None:
        pause = self.app.settings.erase_hours * 3600 / _ROUNDS_PER_DEADLINE
        due, marked = time.monotonic() + pause, None
        while True:
            await asyncio.sleep(1)
            if not self.app.driver.streams_are_open:
                continue
            if time.monotonic() >= due:
                self._forget_others_partitions()
                due, marked = time.monotonic() + pause, None
            # Also after each rebalance, or partitions that keep moving would miss their turn.
            if (held := self.app.fences.held) is not marked:
                with suppress(KafkaError):
                    await self._close_quiet_segments()
                    marked = held

    def _forget_others_partitions(self) -> None:
        """Such a copy speeds up a partition's return, but no delete reaches it."""
        for number in set(range(self.app.settings.partitions)) - {*self.table.owned_partitions()}:
            self.table.forget(number)

    async def _close_quiet_segments(self) -> None:
        """Compaction spares the open segment, and a broker closes one only upon an append.

        A transaction's marker is an append that no consumer sees.
        """
        settings = self.app.settings
        for number in self.app.fences.held:
            ours = [
                TopicPartition(topic.name, partition)
                for topic in required_topics(settings)
                if "compact" in topic.config.get("cleanup.policy", "")
                for partition in await self.producer.partitions_for(topic.name)
                if partition % settings.partitions == number
            ]
            await self.app.fences.mark(number, ours)
