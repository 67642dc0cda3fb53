"""Wires a worker together, and runs it until a signal or the first failure."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaProducer
from faust import StreamT

from ccc_core.judge import Judge
from ccc_core.rollout.trials import Trial
from ccc_stream.kafka import clients
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker import metrics
from ccc_stream.worker.agents import Agents
from ccc_stream.worker.deciding import Decider
from ccc_stream.worker.driver import App
from ccc_stream.worker.health import serve_health
from ccc_stream.worker.outbox import Outbox
from ccc_stream.worker.rekeying import Rekeyer
from ccc_stream.worker.shadowing import Shadow
from ccc_stream.worker.state import prepare_cache_dir
from ccc_stream.worker.swapping import Models
from ccc_stream.worker.sweeping import Sweeper

log = logging.getLogger(__name__)

# Within the 30 s that Kubernetes allows by default.
DRAIN_SECONDS = 25


async def run_worker(settings: WorkerSettings) -> None:
    models = Models(settings.scorer, settings.require_registry() if settings.registry else None)
    rekeyer, judge = Rekeyer(settings), settings.judge(models.scorer_for_thread)
    app = App(settings, prepare_cache_dir(settings, await provision(settings)))
    metrics.REVIEW_BUDGET.set(settings.review_budget)
    # The client's own retries end with the session, so they cannot outlive our turn by much.
    patience_ms = int(settings.session_seconds * 1000)
    async with (
        clients.producer(settings, request_timeout_ms=patience_ms) as producer,
        serve_health(app),
    ):
        await Worker(app, producer, rekeyer, judge, models).run()


class Worker:
    def __init__(
        self, app: App, producer: AIOKafkaProducer, rekeyer: Rekeyer, judge: Judge, models: Models
    ) -> None:
        settings, names = app.settings, Names(app.settings.prefix)
        self._app = app
        self._ended = asyncio.Event()
        self._failure: BaseException | None = None

        table = app.cache_table()
        outbox = Outbox(producer, names, app.driver.still_owns_partitions)

        async def publish(trial: Trial) -> None:
            await producer.send_and_wait(names.shadow, trial.model_dump_json().encode())

        shadow = Shadow(models, settings, publish, lambda: bool(app.driver.in_hand))
        decider = Decider(judge, models, names, settings.expiry, shadow.offer)
        agents = Agents(rekeyer, decider, table, outbox)
        self._add_agent(settings.input_topic, agents.key_by_thread)
        self._add_agent(names.by_thread, agents.route)
        self._jobs = [
            app.start,
            app.raise_when_crashed,
            Sweeper(table, app.driver, producer, settings.expiry).run,
            models.follow,
            shadow.run,
        ]

    async def run(self) -> None:
        for signum in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(signum, self._ended.set)
        tasks = [asyncio.create_task(self._fatal_if_failing(job())) for job in self._jobs]
        await self._ended.wait()
        log.info("stopping")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._app.stop(), DRAIN_SECONDS)
        for task in tasks:
            task.cancel()
        if self._failure:
            raise self._failure

    def _add_agent(self, topic: str, body: Callable[[StreamT[bytes]], Awaitable[None]]) -> None:
        async def agent(stream: StreamT[Any]) -> None:
            await self._fatal_if_failing(body(stream))

        self._app.agent(self._app.raw_topic(topic), name=body.__name__)(agent)

    async def _fatal_if_failing(self, job: Awaitable[None]) -> None:
        """Faust would restart a failed agent, and skip the events that it held."""
        try:
            await job
        except Exception as failure:
            self._failure = self._failure or failure
            self._app.driver.give_up()
            self._ended.set()
