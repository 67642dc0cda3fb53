"""Reads topics into the file, through restarts and outages."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from pydantic import BaseModel, ValidationError

from ccc_core.errors import CccError
from ccc_stream.kafka import clients
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.reading import end_offsets, partitions_of
from ccc_stream.kafka.topics import all_topics
from ccc_stream.mirror import offsets
from ccc_stream.mirror.database import Database
from ccc_stream.settings import TopicSettings
from ccc_stream.tasks import first_to_end

log = logging.getLogger(__name__)

CHECK_SECONDS = 3
# The event loop waits while a batch is written, so it is kept short.
_BATCH = 250
_SHORTEST_WAIT_MS = 200

Ends = Mapping[TopicPartition, int]


class NewerRecord(CccError):
    """Passing over it would lose an item, or keep text that a delete should erase."""


class _Versioned(BaseModel):
    schema_version: int


class Follower(ABC):
    def __init__(self, settings: TopicSettings, db: Database, topics: list[str], user: str) -> None:
        self.is_up = True
        self.topics = [topic for topic in all_topics(settings) if topic.name in topics]
        self._settings, self._db, self._user = settings, db, user
        self._wait_ms = max(settings.fetch_wait_ms, _SHORTEST_WAIT_MS)

    @abstractmethod
    def take(self, message: ConsumerRecord) -> None:
        """Runs in the transaction that saves the message's offset."""

    @abstractmethod
    async def exchange(
        self, consumer: AIOKafkaConsumer, producer: AIOKafkaProducer, ends: Ends
    ) -> None:
        """Reads and publishes for as long as the connection lasts, which began at `ends`."""

    async def optional_topics(self) -> list[str]:
        """Those that are read as well, if the cluster allows it."""
        return []

    async def run(self) -> None:
        while True:
            try:
                await self._connect()
            except NewerRecord:
                raise
            except (CccError, KafkaError, OSError) as error:
                log.warning("lost the broker, and trying again: %r", error)
                self.is_up = False
                await asyncio.sleep(1)

    async def read(self, consumer: AIOKafkaConsumer) -> None:
        batches = await consumer.getmany(timeout_ms=self._wait_ms // 2, max_records=_BATCH)
        self.write(batches.values())
        await asyncio.sleep(0)

    async def read_until(self, consumer: AIOKafkaConsumer, ends: Ends) -> None:
        while any([await consumer.position(partition) < end for partition, end in ends.items()]):
            await self.read(consumer)

    def write(self, batches: Iterable[list[ConsumerRecord]]) -> None:
        with self._db:
            for messages in filter(None, batches):
                for message in messages:
                    try:
                        self.take(message)
                    except (ValidationError, OverflowError):
                        self._pass_over(message)
                offsets.save(self._db, message.topic, message.partition, message.offset + 1)

    async def _connect(self) -> None:
        settings = self._settings
        cluster_id = await provision(settings, self.topics)
        names = [*(topic.name for topic in self.topics), *await self.optional_topics()]
        partitions = await partitions_of(settings, names)
        ends = await end_offsets(settings, partitions)
        with self._db:
            stored = offsets.resume(self._db, cluster_id, ends)
        async with (
            clients.consumer(settings, fetch_max_wait_ms=self._wait_ms) as consumer,
            clients.producer(settings, request_timeout_ms=10_000) as producer,
        ):
            consumer.assign(partitions)
            for partition in stored.keys() & set(partitions):
                consumer.seek(TopicPartition(*partition), stored[partition])
            self.is_up = True
            exchange = self.exchange(consumer, producer, ends)
            await first_to_end(exchange, self._until_replaced(cluster_id))

    async def _until_replaced(self, cluster_id: str) -> None:
        """A consumer says nothing when its broker is gone, or has come back empty."""
        async with clients.admin(self._settings) as admin:
            while True:
                async with asyncio.timeout(clients.CONNECT_SECONDS):
                    cluster = await admin.describe_cluster()
                if str(cluster.get("cluster_id")) != cluster_id:
                    return
                await asyncio.sleep(CHECK_SECONDS)

    def _pass_over(self, message: ConsumerRecord) -> None:
        where = f"{message.topic}, partition {message.partition}, offset {message.offset}"
        with suppress(ValidationError):
            if (version := _Versioned.model_validate_json(message.value or b"").schema_version) > 1:
                raise NewerRecord(f"{where} has schema version {version}; upgrade {self._user}")
        log.warning("passing over %s, which is not one of our records", where)
