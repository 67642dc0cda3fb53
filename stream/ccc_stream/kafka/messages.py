"""What we hand to a producer, and how an event finds its thread's partition."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.structs import RecordMetadata

from ccc_core import limits
from ccc_core.events.envelope import Arrival, Recall, Truncation
from ccc_core.events.parsing import Headers
from ccc_core.records import DeadLetter
from ccc_core.records.actions import Action
from ccc_stream.kafka.names import Names

_PARTITIONER = DefaultPartitioner()


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None

    async def send(self, producer: AIOKafkaProducer) -> asyncio.Future[RecordMetadata]:
        future: asyncio.Future[RecordMetadata] = await producer.send(
            self.topic, self.value, self.key, self.partition
        )
        return future


Receipt: TypeAlias = RecordMetadata | KafkaError


async def send_all(producer: AIOKafkaProducer, records: Sequence[Outgoing]) -> list[Receipt]:
    """The broker's answer to each record, up to the first that could not even be queued."""
    futures, unsent = [], []
    try:
        for record in records:
            futures.append(await record.send(producer))
    except KafkaError as error:
        unsent.append(error)
    receipts: list[Receipt] = []
    for future in futures:
        try:
            receipts.append(await future)
        except KafkaError as error:
            receipts.append(error)
    return receipts + unsent


def read_headers(headers: Sequence[tuple[str, bytes | None]] | None) -> Headers:
    return {name.lower(): (value or b"").decode(errors="replace") for name, value in headers or ()}


def to_dead_letters(letter: DeadLetter, names: Names) -> Outgoing:
    return Outgoing(names.dead_letter, None, letter.model_dump_json().encode())


def to_thread(arrival: Arrival, names: Names, partitions: int) -> list[Outgoing]:
    """One record for the thread's partition, or one for each when the event names no thread."""
    event, every = arrival.event, list(range(partitions))
    key = (event.thread_id or event.id).encode()
    home = _PARTITIONER(key, every, every)
    if event.parent_text and len(event.parent_text) > limits.ANCESTOR_CHARS:
        # No more is ever shown. The extra character tells that there was more.
        shortened = {"parent_text": event.parent_text[: limits.ANCESTOR_CHARS + 1]}
        arrival = arrival.model_copy(update={"event": event.model_copy(update=shortened)})
    copies = {home: arrival}
    if event.thread_id is None:
        copies = dict.fromkeys(every, arrival.model_copy(update={"broadcast": True})) | copies
    return [
        Outgoing(names.by_thread, key, copy.model_dump_json().encode(), partition)
        for partition, copy in copies.items()
    ]


def to_partitions(
    record: Arrival | Recall | Truncation, names: Names, numbers: Iterable[int]
) -> list[Outgoing]:
    """For what has no thread to be keyed by, or stays in the partition that it came from."""
    value = record.model_dump_json().encode()
    return [Outgoing(names.by_thread, None, value, number) for number in numbers]


def to_actions(action: Action, names: Names) -> Outgoing:
    return Outgoing(names.actions, action.comment_id.encode(), action.model_dump_json().encode())
