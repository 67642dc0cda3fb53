"""Sends dead letters through again, without writing to the forum's own topic."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError
from pydantic import ValidationError

from ccc_core.errors import BadRecord, CccError, explain
from ccc_core.events.envelope import Arrival, Truncation
from ccc_core.events.parsing import Format, Headers, native, parse_event
from ccc_core.formats import is_truncation, split_record
from ccc_core.records import DeadLetter
from ccc_core.records.actions import Action
from ccc_stream.kafka import clients, rights
from ccc_stream.kafka.messages import read_headers, to_actions, to_partitions, to_thread
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.reading import read_topics
from ccc_stream.settings import ClusterSettings


async def read_dead_letters(settings: ClusterSettings) -> AsyncGenerator[DeadLetter, None]:
    """Each failed record once, however often it was delivered."""
    seen = set()
    async with aclosing(read_topics(settings, [Names(settings.prefix).dead_letter])) as messages:
        async for message in messages:
            try:
                letter = DeadLetter.model_validate_json(message.value or b"")
            except ValidationError as error:
                where = f"{message.topic}, offset {message.offset}"
                raise CccError(
                    f"{where} is no dead letter of version 1: {explain(error)}"
                ) from None
            if (letter.source, letter.cause) not in seen:
                seen.add((letter.source, letter.cause))
                yield letter


async def replay(
    letter: DeadLetter, read: Format, producer: AIOKafkaProducer, settings: ClusterSettings
) -> None:
    """Raises `BadRecord` if it still fails.

    The event keeps its first source, so it cannot overtake an edit or a delete that came since.
    """
    if letter.kind == "refused_by_forum":
        await _replay_action(letter, producer, settings)
        return
    if letter.truncated:
        original = await _read_again(letter, read, settings)
    else:
        original = letter.original, native if letter.parsed else read, letter.headers
    names, (value, read, headers) = Names(settings.prefix), original
    posts = split_record(value, read) if value else []
    events = [event for post in posts if (event := parse_event(post, read, headers))]
    partitions = len(await producer.partitions_for(names.by_thread))
    if events:
        arrivals = (Arrival.of(event, letter.source) for event in events)
        records = [record for each in arrivals for record in to_thread(each, names, partitions)]
    elif is_truncation(*original):
        truncation = Truncation(kind="truncation", source=letter.source)
        records = to_partitions(truncation, names, range(partitions))
    else:
        return
    try:
        for record in records:
            await (await record.send(producer))
    except KafkaError as error:
        raise BadRecord("refused_by_broker", f"the broker refused it: {error}") from None


async def _replay_action(
    letter: DeadLetter, producer: AIOKafkaProducer, settings: ClusterSettings
) -> None:
    """`ccc act` alone knows whether a later action has overtaken this one."""
    names = Names(settings.prefix)
    await rights.require(settings, rights.on_topics("Write", names.actions))
    action = Action.model_validate_json(letter.original).model_copy(update={"outcome": "replay"})
    await (await to_actions(action, names).send(producer))


async def _read_again(
    letter: DeadLetter, read: Format, settings: ClusterSettings
) -> tuple[bytes | None, Format, Headers]:
    await rights.require(settings, rights.on_topics("Read", letter.topic))
    partition = TopicPartition(letter.topic, letter.partition)
    async with clients.consumer(settings) as consumer:
        consumer.assign([partition])
        consumer.seek(partition, letter.offset)
        found = await consumer.getmany(timeout_ms=1000 * clients.CONNECT_SECONDS, max_records=1)
    for message in found.get(partition, ()):
        if message.offset == letter.offset:
            return message.value, read, read_headers(message.headers)
    raise BadRecord(letter.kind, f"only its start was kept, and {letter.topic} no longer has it")
