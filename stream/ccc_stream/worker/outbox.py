"""Gets records to the broker, and returns only when it has acknowledged every one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from aiokafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
)
from aiokafka.structs import RecordMetadata

from ccc_core.errors import BadRecord, CccError
from ccc_core.records import DeadLetter
from ccc_core.routing.pipeline import ScoredStep
from ccc_core.threads.join import Step
from ccc_stream.kafka.messages import Outgoing, Receipt, to_dead_letters
from ccc_stream.kafka.names import Names
from ccc_stream.worker import metrics
from ccc_stream.worker.driver import Disowned, Fences

log = logging.getLogger(__name__)


@dataclass
class Parcel:
    """All that one event causes."""

    dead_letter: Callable[[BadRecord], DeadLetter]
    records: list[Outgoing] = field(default_factory=list)
    failures: list[BadRecord] = field(default_factory=list)
    published_at: float | None = None
    steps: Sequence[Step] = ()
    scored: Sequence[ScoredStep] = ()
    """One for each step."""
    seconds_each: float = 0


class _TooLarge(CccError):
    pass


@dataclass(frozen=True)
class Outbox:
    attempt: Callable[[Sequence[Outgoing]], Awaitable[list[Receipt]]]
    names: Names
    still_owns_partitions: Callable[[], Awaitable[bool]]
    fences: Fences

    def on_behalf_of(self, partition: int) -> "Outbox":
        """For what only the owner of this partition of the cache may write."""
        fence = self.fences.held.get(partition)
        return replace(self, attempt=fence.send) if fence else self

    async def send_records(self, parcels: Sequence[Parcel]) -> list[RecordMetadata]:
        try:
            return await self._send([record for parcel in parcels for record in parcel.records])
        except _TooLarge:
            pass
        # The broker refuses a record together with its neighbours. All go again, so that
        # compaction still finds each comment's newest record last.
        receipts = []
        for parcel in parcels:
            refusals = []
            for record in parcel.records:
                try:
                    receipts += await self._send([record])
                except _TooLarge as refusal:
                    refusals.append(BadRecord("refused_by_broker", str(refusal)))
            parcel.failures += refusals[:1]
        return receipts

    async def send_letters(self, letters: list[DeadLetter]) -> None:
        try:
            await self._send([to_dead_letters(letter, self.names) for letter in letters])
        except _TooLarge:
            for letter in letters:
                await self._send_letter_alone(letter)
        for letter in letters:
            metrics.DEAD_LETTERS.labels(letter.kind).inc()
            where = letter.topic, letter.partition, letter.offset
            log.warning("dead letter from %s, partition %d, offset %d: %s", *where, letter.cause)

    async def _send_letter_alone(self, letter: DeadLetter) -> None:
        try:
            await self._send([to_dead_letters(letter, self.names)])
        except _TooLarge:
            bare = letter.model_copy(update={"original": b"", "truncated": True, "headers": {}})
            await self._send([to_dead_letters(bare, self.names)])

    async def _send(self, records: Sequence[Outgoing]) -> list[RecordMetadata]:
        """Outlasts an outage, but sends nothing again once another worker may have taken over."""
        while records:
            results = await self.attempt(records)
            failed = [
                (r, e) for r, e in zip(records, results, strict=False) if isinstance(e, KafkaError)
            ]
            if not failed:
                return results
            for record, error in failed:
                _raise_unless_passing(record, error)
            log.warning("the broker did not take %d records: %r", len(failed), failed[0][1])
            await asyncio.sleep(0.5)
            if not await self.still_owns_partitions():
                raise Disowned
        return []


def _raise_unless_passing(record: Outgoing, error: KafkaError) -> None:
    if isinstance(error, MessageSizeTooLargeError | RecordListTooLargeError):
        size = len(record.value or b"")
        raise _TooLarge(f"the broker refused {size:,} bytes for {record.topic} as too large")
    if not (error.retriable or isinstance(error, KafkaTimeoutError)):
        raise CccError(f"the broker rejected a record for {record.topic}: {error}")
