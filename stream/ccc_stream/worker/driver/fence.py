"""Keeps a worker that has lost a partition from writing on its behalf.

Each partition has one transactional id. A worker claims the id before it reads the changelog, and
from then on the broker refuses whatever an earlier holder sends.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack

from aiokafka import AIOKafkaProducer, TopicPartition, errors

from ccc_core.errors import CccError
from ccc_stream.kafka import clients
from ccc_stream.kafka.messages import Outgoing, Receipt, send_all
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.driver.batch import Disowned

log = logging.getLogger(__name__)

# A transactional producer would retry for ever, and a rebalance waits for it.
_PATIENCE_SECONDS = 15
# After this long the broker aborts the transaction of a dead worker, which readers wait for.
_TRANSACTION_MS = 30_000
# Once its sender has failed, aiokafka takes any further step for a misuse.
_GIVING_UP = errors.KafkaError, CccError, TimeoutError, errors.IllegalOperation, AssertionError
# Any other error is the producer's own, and a new producer does not inherit it.
_ABOUT_THE_RECORD = (
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
    errors.TopicAuthorizationFailedError,
    errors.InvalidTopicError,
    errors.PolicyViolationError,
    errors.UnknownError,  # Such as an invalid record, for which aiokafka has no class.
)


class Interrupted(errors.KafkaError):  # type: ignore[misc]
    retriable = True


class Fence:
    """Writes for one partition, until the next rebalance."""

    def __init__(
        self, settings: WorkerSettings, name: object, still_owner: Callable[[], Awaitable[bool]]
    ) -> None:
        self._settings = settings
        self._id = f"{settings.prefix}.fence-{name}"
        self._still_owner = still_owner
        self._producer: AIOKafkaProducer | None = None
        self._connection = AsyncExitStack()
        self._turn = asyncio.Lock()
        self._confirmed = self._released = False

    async def claim(self) -> AIOKafkaProducer:
        """The broker first ends any transaction that the last holder left open."""
        if not self._producer:
            self._confirmed = False
            options = {"transactional_id": self._id, "transaction_timeout_ms": _TRANSACTION_MS}
            self._producer = await self._connection.enter_async_context(
                clients.producer(self._settings, **options)
            )
        return self._producer

    async def send(
        self, records: Sequence[Outgoing], also_mark: Iterable[TopicPartition] = ()
    ) -> list[Receipt]:
        """One transaction. Its marker also goes to the partitions `also_mark`."""
        async with self._turn:
            if self._released:
                raise Disowned
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    receipts = await self._transact(records, also_mark)
            except _GIVING_UP as error:
                receipts = [Interrupted(repr(error))]
            if self._released or any(isinstance(each, errors.KafkaError) for each in receipts):
                await self._disconnect()
            return list(map(_judged, receipts))

    async def write_marker(self, partitions: Iterable[TopicPartition]) -> None:
        """Commits whatever this id has left open there. With no record, it needs no vouching."""
        async with self._turn:
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    producer = await self.claim()
                    await _begin(producer, partitions)
                    await producer.commit_transaction()
            except _GIVING_UP as error:
                log.warning("cannot write a marker yet: %r", error)
                await self._disconnect()

    async def release(self) -> None:
        self._released = True
        if not self._turn.locked():
            await self._disconnect()

    async def _transact(
        self, records: Sequence[Outgoing], also_mark: Iterable[TopicPartition]
    ) -> list[Receipt]:
        producer = await self.claim()
        # A worker that wakes could claim the id back, so the group has to vouch for each claim.
        if self._released or not (self._confirmed or await self._still_owner()):
            raise Disowned
        self._confirmed = True
        await _begin(producer, also_mark)
        receipts = await send_all(producer, records)
        if not any(isinstance(each, errors.KafkaError) for each in receipts):
            await producer.commit_transaction()
        return receipts

    async def _disconnect(self) -> None:
        """Drops what is unsent. `stop` alone would wait until it was delivered."""
        producer, self._producer = self._producer, None
        if producer:
            sender = producer._sender.sender_task
            while sender.cancel():
                await asyncio.wait([sender], timeout=0.05)
            producer._message_accumulator.fail_all(Interrupted("given up"))
        await self._connection.aclose()


class Fences:
    """Those of the partitions that this worker owns. There are none unless `enable` finds a way."""

    def __init__(
        self, settings: WorkerSettings, still_owner: Callable[[], Awaitable[bool]]
    ) -> None:
        self._settings, self._still_owner = settings, still_owner
        self.enabled = False
        self.held: dict[int, Fence] = {}

    async def enable(self) -> None:
        if self._settings.fence == "off":
            return
        probe = Fence(self._settings, "probe", self._still_owner)
        try:
            await probe.claim()
            self.enabled = True
        except CccError as error:
            problem = f"cannot use transactions as {self._settings.prefix}.fence-*: {error}"
            if self._settings.fence == "on":
                raise CccError(f"CCC_FENCE is on, but the worker {problem}") from None
            log.warning("running with no fence against frozen workers, since it %s", problem)
        finally:
            await probe.release()

    async def claim(self, numbers: Iterable[int]) -> None:
        await self.release()
        if self.enabled:
            self.held = {n: Fence(self._settings, n, self._still_owner) for n in numbers}
            await asyncio.gather(*map(_claim_patiently, self.held.values()))

    async def release(self) -> None:
        await asyncio.gather(*(fence.release() for fence in self.held.values()))

    async def mark(self, number: int, partitions: Iterable[TopicPartition]) -> None:
        """Appends a marker and no record to each partition. Raises `KafkaError`.

        The cleaner keeps an empty batch for every such marker of a producer's present epoch, and
        aiokafka's consumers stop at those. So each call takes a new epoch, of an id that is no
        partition's fence.
        """
        marker = Fence(self._settings, f"marker-{number}", _needs_no_vouching)
        try:
            if failures := await marker.send([], also_mark=partitions):
                raise failures[0]
        finally:
            await marker.release()


async def _begin(producer: AIOKafkaProducer, marked: Iterable[TopicPartition]) -> None:
    await producer.begin_transaction()
    for partition in marked:
        producer._txn_manager.maybe_add_partition_to_txn(partition)


async def _needs_no_vouching() -> bool:
    return True


async def _claim_patiently(fence: Fence) -> None:
    while True:
        try:
            await fence.claim()
            return
        except CccError as error:
            log.warning("cannot claim a partition yet: %s", error)
            await asyncio.sleep(0.5)


def _judged(receipt: Receipt) -> Receipt:
    if isinstance(receipt, errors.KafkaError) and not isinstance(receipt, _ABOUT_THE_RECORD):
        return receipt if receipt.retriable else Interrupted(repr(receipt))
    return receipt
