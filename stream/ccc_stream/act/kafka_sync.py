"""The side of `ccc act` that faces Kafka: it reads, plans, and publishes what came of actions."""

from datetime import UTC, datetime

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord

from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Source
from ccc_core.records import DeadLetter, Withdrawal
from ccc_core.records.actions import Action
from ccc_core.records.decisions import ROUTING_RECORD
from ccc_core.records.verdicts import Verdict
from ccc_stream.act import authors, intake, metrics, planning, subjects
from ccc_stream.act.settings import ActionSettings
from ccc_stream.kafka.messages import to_actions, to_dead_letters
from ccc_stream.kafka.names import Names
from ccc_stream.mirror.database import Database, scrub
from ccc_stream.mirror.follower import Ends, Follower


class KafkaSync(Follower):
    def __init__(self, settings: ActionSettings, db: Database) -> None:
        self._names = names = Names(settings.prefix)
        self._hold_above, self._dry_run = settings.hold_above, settings.dry_run
        topics = [*names.routing, names.topic("sample"), names.verdicts, names.actions]
        super().__init__(settings, db, topics, "ccc act")
        self.is_current = False
        """Until it is, an action that waited through a restart may be about an edited post."""
        self._is_live, self._log_holds_names = False, True
        with db:
            intake.set_holding(db, self._hold_above is not None)

    def take(self, message: ConsumerRecord) -> None:
        value, db = message.value or b"", self._db
        source = Source(
            topic=message.topic,
            partition=message.partition,
            offset=message.offset,
            timestamp_ms=message.timestamp,
        )
        if message.topic == self._names.verdicts:
            intake.hear_verdict(db, Verdict.model_validate_json(value), source)
        elif message.topic == self._names.actions:
            intake.hear_action(db, Action.model_validate_json(value), source)
        elif message.topic == self._names.topic("sample"):
            # Only this topic tells an erasure from a delete.
            if isinstance(notice := ROUTING_RECORD.validate_json(value), Withdrawal):
                authors.hear_erasure(db, notice)
                self._log_holds_names |= notice.erased is not None
        else:
            record = ROUTING_RECORD.validate_json(value)
            intake.hear_record(db, record, source, self._hold_above, self._is_live)
            self._log_holds_names |= record.reason == "deleted"

    async def exchange(
        self, consumer: AIOKafkaConsumer, producer: AIOKafkaProducer, ends: Ends
    ) -> None:
        self._is_live = False
        await self.read_until(consumer, ends)
        while True:
            # The topics have no common order, so a verdict waits for the edits that were before it.
            heard = planning.inbox_end(self._db)
            await self.read(consumer)
            await self.read_until(consumer, {p: consumer.highwater(p) or 0 for p in ends})
            self.plan(heard)
            if not self._dry_run:
                await self.publish_outcomes(producer)

    def plan(self, up_to: int) -> None:
        """For when every topic has been read to its end."""
        db, cached_since = self._db, datetime.now(UTC) - self._settings.expiry.comments
        with db:
            intake.set_holding(db, self._hold_above is not None)
            planning.plan(db, up_to)
            self._log_holds_names |= subjects.expire_names(db, cached_since)
        if self._log_holds_names:
            self._log_holds_names = not scrub(db)
        self.is_current = self._is_live = True

    async def publish_outcomes(self, producer: AIOKafkaProducer) -> None:
        query = "SELECT * FROM actions WHERE unpublished ORDER BY number LIMIT 500"
        rows = self._db.execute(query).fetchall()
        actions = [subjects.with_names(self._db, row["record"]) for row in rows]
        records = [
            action.model_copy(update={"outcome": row["outcome"] or "failing"})
            for row, action in zip(rows, actions, strict=True)
        ]
        for sent in [await to_actions(each, self._names).send(producer) for each in records]:
            await sent
        # A letter comes after its outcome, so that a replay cannot come before that.
        for row, action in zip(rows, actions, strict=True):
            if row["outcome"] == "refused":
                refusal = BadRecord("refused_by_forum", row["cause"])
                source = Source.model_validate_json(row["source"])
                letter = DeadLetter.of(refusal, source, action.model_dump_json().encode())
                await (await to_dead_letters(letter, self._names).send(producer))
        with self._db:
            done = [(row["number"], row["outcome"]) for row in rows]
            query = "UPDATE actions SET unpublished = 0 WHERE number = ? AND outcome IS ?"
            self._db.executemany(query, done)
        for each in records:
            if each.outcome != "failing":
                metrics.ACTIONS.labels(each.action, each.outcome).inc()
