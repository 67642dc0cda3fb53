"""Reads an agent's stream a batch at a time.

`stream.take()` acknowledges a batch even when the agent raises, and plain iteration acknowledges
the events that it skips during a rebalance. So the batches come straight from the channel.
"""

import time
from collections.abc import AsyncIterator
from typing import cast

from faust import StreamT
from faust.types import ChannelT, Message

from ccc_stream.worker.driver.consumer import Consumer, InHand

MOST_EVENTS = 128
# Scoring time follows length, and a rebalance has to wait for the batch in hand.
MOST_BYTES = 2**17


async def batches(stream: StreamT[bytes]) -> AsyncIterator[list[Message]]:
    """Yields whatever has arrived, without waiting for more. Asking again acknowledges it."""
    consumer, queue = (
        cast(Consumer, stream.app.consumer),
        cast(ChannelT[bytes], stream.channel).queue,
    )
    while True:
        try:
            batch: list[Message] = [(await queue.get()).message]
        except StopAsyncIteration:  # How Faust ends a stream.
            return
        size = len(batch[0].value or b"")
        while not queue.empty() and len(batch) < MOST_EVENTS and size < MOST_BYTES:
            batch.append(queue.get_nowait().message)
            size += len(batch[-1].value or b"")
        if consumer.streams_are_open:
            in_hand = InHand(batch, time.monotonic())
            consumer.in_hand.add(in_hand)
            yield batch
            consumer.acknowledge(in_hand)
