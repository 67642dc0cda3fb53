"""The two Faust agents, and the steps by which each commits a batch.

    comments → parse, key by thread → join with the cache → score → follow the thread → routes

An exception in any step commits nothing, so the batch comes again after the restart.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass

from aiokafka.structs import RecordMetadata
from faust import StreamT

from ccc_stream.worker import metrics
from ccc_stream.worker.driver import Batch, CacheTable, Disowned, batches
from ccc_stream.worker.outbox import Outbox
from ccc_stream.worker.rekey_stage import RekeyStage
from ccc_stream.worker.route_stage import RouteStage
from ccc_stream.worker.scheduler import Round, Scheduler

log = logging.getLogger(__name__)

Stage = Callable[[Batch], AsyncGenerator[Round]]


@dataclass(frozen=True)
class Agents:
    rekey_stage: RekeyStage
    route_stage: RouteStage
    scheduler: Scheduler
    table: CacheTable
    outbox: Outbox

    async def key_by_thread(self, comments: StreamT[bytes]) -> None:
        async def stage(batch: Batch) -> AsyncGenerator[Round]:
            yield [(message.partition, self.rekey_stage.rekey(message)) for message in batch]

        # These need no fence: the cache knows a late copy of an event by its first offset.
        await self._commit_each_batch(comments, stage, lambda _: self.outbox)

    async def route(self, by_thread: StreamT[bytes]) -> None:
        async def stage(batch: Batch) -> AsyncGenerator[Round]:
            scored = self.scheduler.rounds(batch, lambda: self.route_stage.join(batch, self.table))
            async with aclosing(scored) as rounds:
                async for ready in rounds:
                    yield self.route_stage.decide(ready, self.table)

        def once_sent(sent: Round) -> Round:
            return self.route_stage.forget_parents(sent, self.table)

        await self._commit_each_batch(by_thread, stage, self.outbox.on_behalf_of, once_sent)

    async def _commit_each_batch(
        self,
        stream: StreamT[bytes],
        stage: Stage,
        outbox_for: Callable[[int], Outbox],
        once_sent: Callable[[Round], Round] = lambda _: [],
    ) -> None:
        async for batch in batches(stream):
            try:
                # 1. Work out the records and changelog writes that the batch causes. They come in
                #    one round, or in several if a long post would keep others waiting.
                async with aclosing(stage(batch)) as rounds:
                    async for ready in rounds:
                        with batch.in_a_round():
                            await self._deliver(ready, outbox_for)
                            # 5. Erase the deleted parents that a replay would have read again.
                            if writes := once_sent(ready):
                                await self._deliver(writes, outbox_for)
            except Disowned:
                batch.void = True
                log.warning("gave back a batch, which its partitions' next owner will route")
            # 6. Ask for the next batch. That marks this one done, and its offsets are committed
            #    within a second, or before a rebalance or a stop.

    async def _deliver(self, ready: Round, outbox_for: Callable[[int], Outbox]) -> None:
        # 2. Send them, and wait until the broker has every one.
        receipts = await _send(ready, outbox_for)
        # 3. Send the dead letters, among them those for what the broker just refused.
        parcels = [parcel for _, parcel in ready]
        await self.outbox.send_letters([p.dead_letter(f) for p in parcels for f in p.failures])
        # 4. Note how much of the changelog the local store holds.
        self.table.remember_changelog(receipts)
        metrics.count_latencies(each.published_at for each in parcels if each.published_at)


async def _send(ready: Round, outbox_for: Callable[[int], Outbox]) -> list[RecordMetadata]:
    """Each fence has a transaction of its own. All are seen through, even if one fails."""
    shares = defaultdict(list)
    for partition, parcel in ready:
        shares[outbox_for(partition)].append(parcel)
    sending = [asyncio.create_task(outbox.send_records(share)) for outbox, share in shares.items()]
    await asyncio.gather(*sending, return_exceptions=True)
    return [receipt for task in sending for receipt in task.result()]
