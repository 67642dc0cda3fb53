"""aiokafka clients that log in as configured, and say in one line when they cannot."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import (
    KafkaConnectionError,
    KafkaError,
    NodeNotReadyError,
    TransactionalIdAuthorizationFailed,
)

from ccc_core import limits
from ccc_core.errors import CccError
from ccc_stream.kafka.empty_markers import read_past_empty_markers
from ccc_stream.settings import ClusterSettings
from ccc_stream.settings.cluster import IDLE_MS

read_past_empty_markers()  # Faust's consumer needs it too.

CONNECT_SECONDS = 15

# Event Hubs promises nothing for a timeout under 20 s. It answers a request over 1,046,528 bytes
# by hanging up, and a request holds one batch for each partition.
_EVENT_HUBS_LEAST_TIMEOUT_MS = 30_000
_EVENT_HUBS_SIZES = {"max_request_size": 1_000_000, "max_batch_size": 2**14}


class NoTransactionsAllowed(CccError):
    pass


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

    loggers = [logging.getLogger(name) for name in ("aiokafka", "aiokafka.cluster")]
    for logger in loggers:
        logger.addFilter(hold_back)
    try:
        yield complaints
    finally:
        for logger in loggers:
            logger.removeFilter(hold_back)


def _options(settings: ClusterSettings, options: dict[str, Any]) -> dict[str, Any]:
    options = settings.client_options() | {"metadata_max_age_ms": IDLE_MS} | options
    if settings.is_event_hubs and "request_timeout_ms" in options:
        timeout = max(options["request_timeout_ms"], _EVENT_HUBS_LEAST_TIMEOUT_MS)
        options["request_timeout_ms"] = timeout
    return options


def _why_not_connected(settings: ClusterSettings, complaints: list[str]) -> str:
    complaint, broker = complaints[-1] if complaints else "", settings.broker
    if "CCC_OAUTH_TOKEN_URL" in complaint:
        return f"{complaint.partition(': ')[2]}; check the CCC_OAUTH_* settings"
    if "Sasl" in complaint:
        cause = complaint.partition(": ")[2]
        return f"the broker at {broker} refused the login ({cause}); check the CCC_SASL_* settings"
    cause = f" ({complaint})" if complaint else ""
    return (
        f"cannot reach a broker at {broker}{cause}; check CCC_BROKER and any TLS or SASL settings"
    )


@contextmanager
def reaching_brokers(admin: AIOKafkaAdminClient, settings: ClusterSettings) -> Iterator[None]:
    """After the first contact, a client goes to the addresses that the cluster gives for itself."""
    with _held_back_complaints() as complaints:
        try:
            yield
        except NodeNotReadyError:
            given = ", ".join(sorted(f"{b.host}:{b.port}" for b in admin._client.cluster.brokers()))
            raise CccError(
                f"cannot reach a broker among {given}, to which {settings.broker} sends its "
                f"clients ({''.join(complaints[:1])}); check the cluster's advertised.listeners"
            ) from None


@asynccontextmanager
async def _started(
    start: Callable[[], Awaitable[None]],
    stop: Callable[[], Awaitable[None]],
    settings: ClusterSettings,
) -> AsyncIterator[None]:
    try:
        try:
            with _held_back_complaints() as complaints:
                await asyncio.wait_for(start(), CONNECT_SECONDS)
        except (KafkaConnectionError, TimeoutError):
            raise CccError(_why_not_connected(settings, complaints)) from None
        except TransactionalIdAuthorizationFailed:
            cause = f"this account lacks Write on the transactional ids {settings.prefix}.*"
            raise NoTransactionsAllowed(cause) from None
        except KafkaError as error:
            cause = f"the broker at {settings.broker} refused this client: {error}"
            raise CccError(cause) from None
        # aiokafka does not read the answer to a token, so a refusal shows only in the next reply.
        if settings.oauth_token_url and any("No broker metadata" in each for each in complaints):
            raise CccError(
                f"the broker at {settings.broker} refused the token; check CCC_OAUTH_SCOPE, and "
                "the issuer and audience that the broker expects"
            )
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
    sizes = _EVENT_HUBS_SIZES if settings.is_event_hubs else {}
    client = AIOKafkaProducer(**_options(settings, defaults | sizes | options))
    async with _started(client.start, client.stop, settings):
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
    client = _Consumer(*topics, **_options(settings, defaults | options))
    async with _started(client.start, client.stop, settings):
        yield client


@asynccontextmanager
async def admin(settings: ClusterSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    client = AIOKafkaAdminClient(**_options(settings, {}))
    async with _started(client.start, client.close, settings):
        yield client
