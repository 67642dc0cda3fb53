"""Wires a worker together, and runs it until a signal or the first failure."""

import asyncio
import ctypes
import gc
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from aiokafka import AIOKafkaProducer
from faust import StreamT

from ccc_core.rollout.trials import Trial
from ccc_core.text.warm_up import warm_up
from ccc_stream.kafka import clients, rights
from ccc_stream.kafka.messages import send_all
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.topic_id import topic_id
from ccc_stream.model_reloader import ModelReloader
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.server import stop_signal
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker import metrics
from ccc_stream.worker.agents import Agents
from ccc_stream.worker.driver import App
from ccc_stream.worker.erasure import Eraser
from ccc_stream.worker.expiry import ExpirySweeper
from ccc_stream.worker.health import serve_health
from ccc_stream.worker.outbox import Outbox
from ccc_stream.worker.rekey_stage import RekeyStage
from ccc_stream.worker.route_stage import RouteStage
from ccc_stream.worker.scheduler import Scheduler
from ccc_stream.worker.shadow import Shadow
from ccc_stream.worker.state_dir import prepare_cache_dir

log = logging.getLogger(__name__)

# Within the 30 s that Kubernetes allows by default.
DRAIN_SECONDS = 25
_M_ARENA_MAX = -8


async def run_worker(settings: WorkerSettings) -> None:
    _prepare_process()
    load = _a_core_for_each_post(settings).scorer
    models = ModelReloader(load, settings.registry, metrics.start_counts)
    policies = PolicyReloader(settings, lambda new: metrics.REVIEW_BUDGET.set(new.review_budget))
    rekey_stage = RekeyStage(settings)
    await rights.require(settings, rights.of_worker(settings))
    cluster_id = await provision(settings)
    changelog_id = await topic_id(settings, Names(settings.prefix).changelog)
    app = App(settings, prepare_cache_dir(settings, cluster_id, changelog_id))
    await app.fences.enable()
    metrics.FENCED.set(app.fences.enabled)
    # The client's own retries end with the session, so they cannot outlive our turn by much.
    patience_ms = int(settings.session_seconds * 1000)
    async with (
        clients.producer(settings, request_timeout_ms=patience_ms) as producer,
        serve_health(app),
    ):
        await Worker(app, producer, rekey_stage, models, policies).run()


def _prepare_process() -> None:
    warm_up()
    # A full collection would search all that was imported, while every post waits.
    gc.freeze()
    # glibc would give each thread a heap of its own, and none could reuse what another has freed.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _a_core_for_each_post(settings: WorkerSettings) -> WorkerSettings:
    """Most posts take the model a few milliseconds, which is too little to share out."""
    return settings.model_copy(update={"threads": 1})


class Worker:
    def __init__(
        self,
        app: App,
        producer: AIOKafkaProducer,
        rekey_stage: RekeyStage,
        models: ModelReloader,
        policies: PolicyReloader,
    ) -> None:
        settings, names = app.settings, Names(app.settings.prefix)
        self._app = app
        self._ended = stop_signal()
        self._failure: BaseException | None = None

        table = app.cache_table()
        outbox = Outbox(
            partial(send_all, producer), names, app.driver.still_owns_partitions, app.fences
        )

        async def publish(trial: Trial) -> None:
            await producer.send_and_wait(names.shadow, trial.model_dump_json().encode())

        shadow = Shadow(models, policies, publish, lambda: bool(app.driver.in_hand))
        pipeline = _a_core_for_each_post(settings).pipeline(lambda _: models.lineup.live)
        route_stage = RouteStage(
            pipeline, models, policies, names, settings.expiry, shadow.offer, settings.site
        )
        self._scheduler = scheduler = Scheduler(
            route_stage.score, settings.scoring_cores, in_portions=bool(pipeline.perspective)
        )
        agents = Agents(rekey_stage, route_stage, scheduler, table, outbox)
        self._add_agent(settings.input_topic, agents.key_by_thread)
        self._add_agent(names.by_thread, agents.route)
        self._jobs = [
            app.start,
            app.raise_when_crashed,
            ExpirySweeper(table, app.driver, outbox, settings.expiry).run,
            Eraser(app, table, producer).run,
            models.follow,
            policies.follow,
            shadow.run,
        ]

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._fatal_if_failing(job())) for job in self._jobs]
        await self._ended.wait()
        log.info("stopping")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._app.stop(), DRAIN_SECONDS)
        for task in tasks:
            task.cancel()
        await self._app.fences.release()
        await asyncio.to_thread(self._scheduler.close)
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
