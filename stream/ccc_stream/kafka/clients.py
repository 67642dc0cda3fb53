"""aiokafka clients that log in as configured, and say in one line when they cannot."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError, KafkaError

from ccc_core import limits
from ccc_core.errors import CccError
from ccc_stream.settings import ClusterSettings

CONNECT_SECONDS = 15


class _Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def stop(self) -> None:
        """In an outage aiokafka lets the cancellation of its own fetch escape, and stays open."""
        try:
            await super().stop()
        except asyncio.CancelledError:
            await self._client.close()
            if (task := asyncio.current_task()) and task.cancelling():
                raise


@contextmanager
def _held_back_complaints() -> Iterator[list[str]]:
    """aiokafka logs why it could not connect, and then raises an error that does not say."""
    complaints: list[str] = []

    def hold_back(record: logging.LogRecord) -> bool:
        complaints.append(record.getMessage())
        return False

    logger = logging.getLogger("aiokafka")
    logger.addFilter(hold_back)
    try:
        yield complaints
    finally:
        logger.removeFilter(hold_back)


@asynccontextmanager
async def _started(
    start: Callable[[], Awaitable[None]], stop: Callable[[], Awaitable[None]], broker: str
) -> AsyncIterator[None]:
    try:
        try:
            with _held_back_complaints() as complaints:
                await asyncio.wait_for(start(), CONNECT_SECONDS)
        except (KafkaConnectionError, TimeoutError):
            cause = f" ({complaints[-1]})" if complaints else ""
            raise CccError(
                f"cannot reach a broker at {broker}{cause}; "
                "check CCC_BROKER and any TLS or SASL settings"
            ) from None
        except KafkaError as error:
            raise CccError(f"the broker at {broker} refused the connection: {error}") from None
        yield
    finally:
        await stop()


@asynccontextmanager
async def producer(settings: ClusterSettings, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
    defaults = {
        "acks": "all",
        "max_batch_size": 2**17,
        # What is too large is for the broker to say.
        "max_request_size": 2 * limits.RECORD_BYTES,
    }
    client = AIOKafkaProducer(**settings.client_options() | defaults | options)
    async with _started(client.start, client.stop, settings.broker):
        yield client


@asynccontextmanager
async def consumer(
    settings: ClusterSettings, *topics: str, **options: Any
) -> AsyncIterator[AIOKafkaConsumer]:
    defaults = {
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        # The embedded broker sits out the whole wait even when records come.
        "fetch_max_wait_ms": 50,
    }
    client = _Consumer(*topics, **settings.client_options() | defaults | options)
    async with _started(client.start, client.stop, settings.broker):
        yield client


@asynccontextmanager
async def admin(settings: ClusterSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    client = AIOKafkaAdminClient(**settings.client_options())
    async with _started(client.start, client.close, settings.broker):
        yield client
