"""The Faust app, with our consumer in place of the stock one."""

import asyncio
import logging
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import cast

from faust.app import BootStrategy
from faust.transport.drivers import aiokafka as stock
from faust.types import TopicT

from ccc_core.errors import CccError
from ccc_stream.kafka.names import Names
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.driver.client_thread import MOST_FETCHED, ConfiguredApp
from ccc_stream.worker.driver.consumer import Consumer
from ccc_stream.worker.driver.fence import Fences
from ccc_stream.worker.driver.hanging import end_hanging_transactions
from ccc_stream.worker.driver.restore import restore
from ccc_stream.worker.driver.table import CacheTable

# For each partition. Faust's defaults are 192 MB of write buffers and 2 GB of block cache.
_SMALL_ROCKSDB = {
    "write_buffer_size": 2**20,
    "max_write_buffer_number": 2,
    "block_cache_size": 2**20,
    "target_file_size_base": 2**24,
    "max_open_files": 64,
    "bloom_filter_size": 10,
}


class Transport(stock.Transport):
    Consumer = Consumer


class ConsumerOnly(BootStrategy):
    enable_kafka_producer = False  # The outbox sends.
    enable_web = False  # Faust's server would show the cache to anyone.


class App(ConfiguredApp):
    BootStrategy = ConsumerOnly
    logger = logging.getLogger("faust.app")

    def __init__(self, settings: WorkerSettings, cache_dir: Path) -> None:
        self.settings = settings
        super().__init__(
            Names(settings.prefix).group,
            loop=asyncio.get_running_loop(),
            store="rocksdb://",
            datadir=cache_dir,
            tabledir=cache_dir,
            key_serializer="raw",
            value_serializer="raw",
            topic_allow_declare=False,
            topic_disable_leader=True,
            table_standby_replicas=0,
            stream_buffer_maxsize=MOST_FETCHED,
            broker_commit_interval=1,
            # When one of its steps takes longer than this, recovery ends for good, and silently.
            broker_request_timeout=timedelta(days=365),
            Table=CacheTable,
        )
        self.fences = Fences(settings, lambda: self.driver.still_owns_partitions())

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self, loop=self.loop)

    def _on_rebalance_when_stopped(self) -> None:
        """Faust would close the client here, from the wrong thread and under the last commit."""

    @property
    def driver(self) -> Consumer:
        return cast(Consumer, self.consumer)

    def raw_topic(self, name: str, *, acks: bool = True) -> TopicT:
        # Decoding is the agent's job: a record that Faust cannot decode would hang the stream.
        return self.topic(name, key_type=bytes, value_type=bytes, allow_empty=True, acks=acks)

    def cache_table(self) -> CacheTable:
        changelog = self.raw_topic(Names(self.settings.prefix).changelog, acks=False)
        table = self.Table(
            "cache",
            key_type=bytes,
            value_type=bytes,
            changelog_topic=changelog,
            options=dict(_SMALL_ROCKSDB),
        )
        return cast(CacheTable, table)

    async def take_over(self) -> None:
        """In this order, so that no former owner can add to the changelog once it is read."""
        for table in cast(Iterable[CacheTable], self.tables.values()):
            await self.fences.claim(table.owned_partitions())
            await end_hanging_transactions(self.settings, self.fences)
            await restore(self.settings, table)

    async def raise_when_crashed(self) -> None:
        await self._crashed.wait()
        if isinstance(self.crash_reason, CccError):
            raise self.crash_reason
        raise CccError(f"Faust stopped: {self.crash_reason!r}")
