"""Faust's aiokafka consumer, changed so that it delivers and commits without gaps."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, cast

from faust.transport.drivers import aiokafka as stock
from faust.types import TP, Message
from mode import Service, ServiceT

from ccc_stream.worker.driver.batch import Batch
from ccc_stream.worker.driver.client_thread import ConfiguredApp, ConsumerThread

log = logging.getLogger(__name__)

# How long a rebalance or a stop waits for scoring. The group evicts a worker that takes 30 s.
GRACE_SECONDS = 5


class Consumer(stock.Consumer):
    logger = logging.getLogger("faust.transport")
    app: ConfiguredApp
    _thread: ConsumerThread

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.in_hand: set[Batch] = set()
        self.done_up_to: dict[TP, int] = {}
        self._committed: dict[TP, int] = {}
        self._fetched_up_to: dict[TP, int] = {}
        self._rewound_in: int | None = None
        self._taking_over: asyncio.Task[None] | None = None
        self._fetching = asyncio.Lock()
        self._idle = asyncio.Event()

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    @Service.task
    async def _watch_the_group(self) -> None:
        """aiokafka keeps a fatal error, such as a refused join, for a call that Faust bypasses."""
        while not self.should_stop:
            await self.sleep(1)
            if self._thread.method_queue.started and not self.should_stop:
                await self._thread.call_thread(self._thread.raise_group_errors)
                await self._pass_what_holds_no_event()

    # Delivery. Faust drops what it fetched around a rebalance, and takes the hole for offsets
    # that do not exist (faust-streaming/faust#596). Here no event is delivered until the cache
    # is recovered and the partitions are rewound, and from then on none is dropped.

    @property
    def streams_are_open(self) -> bool:
        return self.flow_active and self._rewound_in == self.app.consumer_generation_id

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self._rewound_in = None
        if self._taking_over:
            self._taking_over.cancel()
        await super().on_partitions_revoked(revoked)
        self.done_up_to = {}

    async def perform_seek(self) -> None:
        """Faust calls this after its recovery, just before it clears the queues and resumes."""
        self.stop_flow()
        self._taking_over = task = asyncio.create_task(self._take_over())
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        if not task.cancelled():
            task.result()

    async def _take_over(self) -> None:
        generation, rebalances = self.app.consumer_generation_id, self.app.rebalancing_count
        streams = {tp for tp in self.assignment() if not self._is_changelog_tp(tp)}
        await self.app.take_over()
        async with self._fetching:
            positions = await self._thread.call_thread(self._thread.rewind, streams)
        if rebalances == self.app.rebalancing_count:
            self.done_up_to, self._fetched_up_to, self._committed = positions, dict(positions), {}
            self._rewound_in = generation
            log.info("ready, with %d partitions", len(streams))

    # Faust's recovery is given nothing to do, because `take_over` restores the cache.

    async def highwaters(self, *partitions: TP) -> dict[TP, int]:
        return {}

    async def earliest_offsets(self, *partitions: TP) -> dict[TP, int]:
        return {}

    async def seek_wait(self, partitions: Mapping[TP, int]) -> None:
        pass

    async def _drain_messages(self, fetcher: ServiceT) -> None:
        try:
            await self._fetch_until_stopped(fetcher)
        except asyncio.CancelledError:
            # Faust cancels this to stop it, and in a rebalance takes that for a crash.
            if not fetcher.should_stop:
                raise

    async def _fetch_until_stopped(self, fetcher: ServiceT) -> None:
        while not (self.should_stop or fetcher.should_stop):
            generation, wanted = self.app.consumer_generation_id, set(self.done_up_to)
            # aiokafka would read an empty set as all partitions.
            if not (wanted and self.streams_are_open):
                await asyncio.sleep(0.02)
                continue
            async with self._fetching:
                records = await self._getmany(wanted, timeout=0.2)
                self._fetched_up_to |= {TP(*tp): got[-1].offset + 1 for tp, got in records.items()}
            for tp, record in self.scheduler.iterate(records):
                if not self.flow_active or generation != self.app.consumer_generation_id:
                    break
                await self._hand_over(self._to_message(tp, record))

    async def _hand_over(self, message: Message) -> None:
        (channel,) = cast(Any, self.app.topics)._topic_name_index[message.topic]
        event = await channel.decode(message, propagate=True)
        while channel.queue.full():
            await asyncio.sleep(0.01)
            if not self.flow_active or message.generation_id != self.app.consumer_generation_id:
                return
        channel.queue.put_nowait(event)

    # Commits. Faust works out what to commit from single acknowledgements, and can pass one that
    # is missing (faust-streaming/faust#606). Batches finish in order, so the last offset is enough.

    def acknowledge(self, batch: Batch) -> None:
        self.in_hand.discard(batch)
        if not batch.void:
            self.done_up_to |= {message.tp: message.offset + 1 for message in batch.messages}
        self._idle.set()

    async def _pass_what_holds_no_event(self) -> None:
        """Markers and aborted records take up offsets, which would count as lag for ever."""
        async with self._fetching:
            if self.streams_are_open:
                positions = await self._thread.call_thread(self._thread.positions)
                for tp, done in self.done_up_to.items():
                    if self._fetched_up_to[tp] <= done:
                        self.done_up_to[tp] = max(done, positions.get(tp, 0))

    async def force_commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        news = {tp: end for tp, end in self.done_up_to.items() if end != self._committed.get(tp)}
        if committed := bool(news) and await self._commit(news):
            self._committed |= news
        return committed

    async def wait_empty(self) -> None:
        """Before a rebalance or a stop: finish or give back the batches in hand, and commit."""
        try:
            await asyncio.wait_for(self._until_none_can_send(), GRACE_SECONDS)
        except TimeoutError:
            for batch in self.in_hand:
                batch.recall()
            await self._until_none_can_send()
        await self.force_commit()

    async def _until_none_can_send(self) -> None:
        while any(batch.sending or not batch.void for batch in self.in_hand):
            self._idle.clear()
            await self._idle.wait()

    async def still_owns_partitions(self) -> bool:
        """Asks the group by committing. If the answer is no, the batches in hand are void."""
        if self.streams_are_open and await self._commit(dict(self.done_up_to)):
            return True
        self._rewound_in = None
        for batch in self.in_hand:
            batch.void = True
        return False

    def give_up(self) -> None:
        """After a failure: stop without waiting for the batches in hand, or committing them."""
        self._rewound_in = None
        while self.in_hand:
            self.in_hand.pop().void = True
        self._idle.set()
