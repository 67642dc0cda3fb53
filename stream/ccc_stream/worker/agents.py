"""The two Faust agents.

    comments → parse, key by thread → join with the cache → score, apply the policy → routes

A batch is acknowledged when the loop asks for the next one, so only after the broker has every
record and changelog write that the batch caused. An exception acknowledges nothing.
"""

import asyncio
from dataclasses import dataclass

from faust import StreamT

from ccc_stream.worker.deciding import Decider
from ccc_stream.worker.driver import CacheTable, batches
from ccc_stream.worker.outbox import Outbox
from ccc_stream.worker.rekeying import Rekeyer


@dataclass(frozen=True)
class Agents:
    rekeyer: Rekeyer
    decider: Decider
    table: CacheTable
    outbox: Outbox

    async def key_by_thread(self, comments: StreamT[bytes]) -> None:
        async for batch in batches(comments):
            await self.outbox.deliver([self.rekeyer.rekey(message) for message in batch])

    async def route(self, by_thread: StreamT[bytes]) -> None:
        async for batch in batches(by_thread):
            joined = [self.decider.join(message, self.table) for message in batch]
            parcels = await asyncio.to_thread(self.decider.decide, joined)
            self.table.remember_changelog(await self.outbox.deliver(parcels))
