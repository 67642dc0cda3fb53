"""Ends a transaction that the broker has lost track of.

Kafka 4.4 writes no marker to a partition that has no leader just then, as after a crash of a lone
broker, and yet takes the transaction for ended (KAFKA-20734). Nothing could be read past it.
"""

import asyncio
import logging

from aiokafka import TopicPartition

from ccc_stream.kafka.names import Names
from ccc_stream.kafka.reading import end_offsets, partitions_of
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.driver.fence import Fences

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2


async def end_hanging_transactions(settings: WorkerSettings, fences: Fences) -> None:
    """For just after the claims, when no transaction should be open on those changelogs."""
    names = Names(settings.prefix)
    changelogs = [TopicPartition(names.changelog, number) for number in fences.held]
    ends = await end_offsets(settings, changelogs)
    while True:
        stable = await end_offsets(settings, changelogs, stable=True)
        if not (hanging := [each for each in changelogs if stable[each] < ends[each]]):
            return
        outputs = await partitions_of(settings, [*names.routing, names.topic("sample")])
        for each in hanging:
            log.warning("ending a transaction that hangs on %s, partition %d", *each)
            await fences.held[each.partition].write_marker([each, *outputs])
        await asyncio.sleep(_RETRY_SECONDS)
