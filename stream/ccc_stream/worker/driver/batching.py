"""Reads an agent's stream a batch at a time.

`stream.take()` acknowledges a batch even when the agent raises, and plain iteration acknowledges
the events that it skips during a rebalance. So the batches come straight from the channel.
"""

from collections.abc import AsyncIterator
from typing import cast

from faust import StreamT
from faust.types import ChannelT, Message

from ccc_stream.worker.driver.batch import Batch
from ccc_stream.worker.driver.consumer import Consumer


async def batches(stream: StreamT[bytes]) -> AsyncIterator[Batch]:
    """Yields whatever has arrived, without waiting for more. Asking again acknowledges it."""
    consumer = cast(Consumer, stream.app.consumer)
    queue = cast(ChannelT[bytes], stream.channel).queue

    def next_if_waiting() -> Message | None:
        if queue.empty() or not consumer.streams_are_open:
            return None
        return cast(Message, queue.get_nowait().message)

    while True:
        try:
            batch = Batch((await queue.get()).message, next_if_waiting)
        except StopAsyncIteration:  # How Faust ends a stream.
            return
        if consumer.streams_are_open:
            consumer.in_hand.add(batch)
            yield batch
            consumer.acknowledge(batch)
