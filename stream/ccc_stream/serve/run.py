"""The server's life: load the models, listen, follow the registry, and drain."""

import asyncio
import logging
from contextlib import closing
from typing import Any

from ccc_core.errors import CccError
from ccc_core.text.warm_up import warm_up
from ccc_stream.cores import available_cores
from ccc_stream.model_reloader import ModelReloader
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.admission import Admission
from ccc_stream.serve.app import build_app
from ccc_stream.serve.settings import ServeSettings
from ccc_stream.server import listening, stop_signal

log = logging.getLogger(__name__)

# A small model has too little work in one post to share among more.
_MOST_THREADS_ON_A_POST = 4


async def run_server(settings: ServeSettings) -> None:
    stopped, cores = stop_signal(), available_cores()
    # With no Kafka client to feed, every core may score: one post each, or together a long one.
    threads = settings.threads or min(cores, _MOST_THREADS_ON_A_POST)
    load = settings.model_copy(update={"threads": threads}).scorer
    models = ModelReloader(load, settings.registry, with_shadow=False)
    policies = PolicyReloader(settings)
    warm_up()
    faults: list[CccError] = []

    def give_up(fault: CccError) -> None:
        faults.append(fault)
        stopped.set()

    admission = Admission(settings, give_up)
    # Even on one core a second thread lets a short post pass a long one.
    with closing(ScoringPool(max(2, cores))) as pool:
        app = build_app(settings, lambda: models.lineup, pool, admission, policies)
        # Cancelling drops from the queue what a client has stopped waiting for.
        options: dict[str, Any] = {"handler_cancellation": True, "shutdown_timeout": 5}
        async with listening(app, settings.http_host, settings.http_port, **options) as address:
            following = [asyncio.create_task(each.follow()) for each in (models, policies)]
            log.info("checking posts on %s", address)
            await stopped.wait()
            log.info("stopping, once the requests in hand are answered")
            await admission.drain()
            for task in following:
                task.cancel()
    if faults:
        raise faults[0]
