"""`/healthz`, `/readyz` and `/metrics`."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily

from ccc_core.errors import CccError
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.driver import Consumer


@dataclass(frozen=True, eq=False)
class Health:
    """Served from the event loop, so a loop that hangs fails the checks as well."""

    consumer: Consumer
    stuck_seconds: float

    async def healthz(self, _: web.Request) -> web.Response:
        now = time.monotonic()
        longest = max((now - batch.since for batch in self.consumer.in_hand), default=0)
        if longest > self.stuck_seconds:
            return web.Response(status=503, text=f"stuck on one batch for {longest:.0f} s\n")
        return web.Response(text="alive\n")

    async def readyz(self, _: web.Request) -> web.Response:
        if self.consumer.streams_are_open:
            return web.Response(text="ready\n")
        return web.Response(status=503, text="joining the group, or rebuilding the cache\n")

    async def metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    def collect(self) -> Iterator[GaugeMetricFamily]:
        lag = GaugeMetricFamily(
            "ccc_lag_events", "Records not yet dealt with.", labels=["topic", "partition"]
        )
        for (topic, partition), behind in self.consumer.lag().items():
            lag.add_metric([topic, str(partition)], behind)
        yield lag

        now = time.time()
        waiting = [m.timestamp or now for batch in self.consumer.in_hand for m in batch.messages]
        age = now - min([now, *waiting])
        yield GaugeMetricFamily("ccc_oldest_undecided_seconds", "Its age, or 0.", value=age)
        ready = self.consumer.streams_are_open
        yield GaugeMetricFamily("ccc_ready", "1 while events are being routed.", value=ready)


@asynccontextmanager
async def serve_health(consumer: Consumer, settings: WorkerSettings) -> AsyncIterator[None]:
    health, app = Health(consumer, settings.stuck_seconds), web.Application()
    REGISTRY.register(health)
    for handler in (health.healthz, health.readyz, health.metrics):
        app.router.add_get(f"/{handler.__name__}", handler)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        if settings.http_port:
            await _listen(runner, settings.http_host, settings.http_port)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise CccError(
            f"cannot listen on {host}:{port} (CCC_HTTP_PORT): {error.strerror}"
        ) from None
