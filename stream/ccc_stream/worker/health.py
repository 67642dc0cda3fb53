"""How a worker is doing."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import REGISTRY
from prometheus_client.core import GaugeMetricFamily

from ccc_stream.health import METRICS, health_routes
from ccc_stream.server import listening
from ccc_stream.worker.backlog import Backlog
from ccc_stream.worker.driver import App, Consumer


@dataclass(frozen=True, eq=False)
class Health:
    consumer: Consumer
    backlog: Backlog
    stuck_seconds: float

    def stuck(self) -> str | None:
        now = time.monotonic()
        longest = max((now - batch.progressed_at for batch in self.consumer.in_hand), default=0)
        return f"stuck: no progress for {longest:.0f} s" if longest > self.stuck_seconds else None

    def unready(self) -> str | None:
        return (
            None if self.consumer.streams_are_open else "joining the group, or rebuilding the cache"
        )

    def collect(self) -> Iterator[GaugeMetricFamily]:
        lag = GaugeMetricFamily(
            "ccc_lag_events", "Records not yet dealt with.", labels=["topic", "partition"]
        )
        oldest = 0.0
        for (topic, partition), behind, age in self.backlog.by_partition():
            lag.add_metric([topic, str(partition)], behind)
            oldest = max(oldest, age)
        yield lag
        yield GaugeMetricFamily("ccc_oldest_undecided_seconds", "Since its publishing.", oldest)
        silence = time.monotonic() - self.backlog.checked_at
        yield GaugeMetricFamily("ccc_broker_silence_seconds", "Since lag was measured.", silence)
        ready = self.consumer.streams_are_open
        yield GaugeMetricFamily("ccc_ready", "1 while events are being routed.", ready)
        yield GaugeMetricFamily("ccc_stuck", "1 while /healthz fails.", bool(self.stuck()))


@asynccontextmanager
async def serve_health(worker: App) -> AsyncIterator[None]:
    settings = worker.settings
    if not settings.http_port:
        yield
        return
    backlog = Backlog(worker)
    health, app = Health(worker.driver, backlog, settings.stuck_seconds), web.Application()
    REGISTRY.register(health)
    app.add_routes([*health_routes(health.stuck, health.unready), METRICS])
    async with listening(app, settings.http_host, settings.http_port):
        watching = asyncio.create_task(backlog.watch())
        try:
            yield
        finally:
            watching.cancel()
            await asyncio.wait([watching], timeout=2)
