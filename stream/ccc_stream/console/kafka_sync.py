"""The console's side of Kafka: the topics into the file, and the outboxes onto theirs."""

import asyncio
import logging
from collections.abc import Iterable

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import KafkaError

from ccc_core.errors import CccError
from ccc_core.events.envelope import Recall
from ccc_core.records.actions import Action
from ccc_core.records.decisions import ROUTING_RECORD
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store import history, recalls, verdicts
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.intake import take_in
from ccc_stream.kafka import rights
from ccc_stream.kafka.messages import to_partitions
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.reading import partitions_of
from ccc_stream.kafka.topics import all_topics
from ccc_stream.mirror.database import scrub
from ccc_stream.mirror.follower import CHECK_SECONDS, Ends, Follower
from ccc_stream.tasks import first_to_end

log = logging.getLogger(__name__)

_RECALL_SECONDS = 0.25


class KafkaSync(Follower):
    """During the broker's outages, moderators work on from the file."""

    def __init__(self, settings: ConsoleSettings, db: Database) -> None:
        self._names = names = Names(settings.prefix)
        topics = [*names.routing, names.topic("sample"), names.verdicts]
        super().__init__(settings, db, topics, "the console")
        self._verdicts, self._actions = names.verdicts, names.actions
        self._log_holds_erased_text = True

    async def optional_topics(self) -> list[str]:
        wanted = [topic for topic in all_topics(self._settings) if topic.name == self._actions]
        try:
            await rights.require(self._settings, rights.on_topics("Read", self._actions))
            await provision(self._settings, wanted)
        except CccError as error:
            log.warning("posts' histories will lack their actions: %s", error)
            return []
        return [self._actions]

    async def exchange(
        self, consumer: AIOKafkaConsumer, producer: AIOKafkaProducer, ends: Ends
    ) -> None:
        # A verdict that was sent just before a kill is found on its topic, and not sent again.
        await self.read_until(
            consumer, {p: n for p, n in ends.items() if p.topic == self._verdicts}
        )
        await first_to_end(self._read_and_publish(consumer, producer), self._recall(producer))

    async def _read_and_publish(
        self, consumer: AIOKafkaConsumer, producer: AIOKafkaProducer
    ) -> None:
        sent = 0
        while True:
            for number, verdict in verdicts.unsent(self._db, after=sent).items():
                value, key = verdict.model_dump_json().encode(), verdict.comment_id.encode()
                await producer.send_and_wait(self._verdicts, value, key)
                sent = number
            await self.read(consumer)

    async def _recall(self, producer: AIOKafkaProducer) -> None:
        """Apart from the verdicts, which a request that fails must not hold up."""
        while True:
            await asyncio.sleep(_RECALL_SECONDS)
            try:
                for comment_id in recalls.unsent(self._db):
                    await self._send_recall(producer, comment_id)
            except (CccError, KafkaError, OSError) as error:
                log.warning("cannot ask the workers for a post, and trying again: %r", error)
                await asyncio.sleep(CHECK_SECONDS)

    async def _send_recall(self, producer: AIOKafkaProducer, comment_id: str) -> None:
        call = Recall(kind="recall", comment_id=comment_id, requested=True)
        partitions = await partitions_of(self._settings, [self._names.by_thread])
        for record in to_partitions(call, self._names, (each.partition for each in partitions)):
            await (await record.send(producer))
        with self._db:
            recalls.mark_sent(self._db, comment_id)

    def write(self, batches: Iterable[list[ConsumerRecord]]) -> None:
        super().write(batches)
        if self._log_holds_erased_text:
            self._log_holds_erased_text = not scrub(self._db)

    def take(self, message: ConsumerRecord) -> None:
        if message.topic == self._verdicts:
            verdicts.hear(self._db, Verdict.model_validate_json(message.value or b""))
        elif message.topic == self._actions:
            action = Action.model_validate_json(message.value or b"")
            history.add_action(self._db, action, message.timestamp / 1000)
        else:
            record = ROUTING_RECORD.validate_json(message.value or b"")
            take_in(self._db, record)
            # What a withdrawal replaces may have shown an erased post above it.
            self._log_holds_erased_text |= (
                record.route == "withdrawn" or record.context.status == "deleted"
            )
