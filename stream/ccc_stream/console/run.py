"""Wires the console together, and runs it until a signal or the first failure."""

import asyncio
import logging
from datetime import timedelta
from itertools import chain

from ccc_core.errors import CccError
from ccc_stream.console.kafka_sync import KafkaSync
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store import retention, search
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.file import open_database
from ccc_stream.console.web import application
from ccc_stream.kafka import rights
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.mirror.database import scrub
from ccc_stream.server import listening, stop_signal
from ccc_stream.tasks import first_to_end

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600
PATIENCE_SECONDS = 5


async def run_console(settings: ConsoleSettings) -> None:
    with open_database(settings.file) as db:
        sync = KafkaSync(settings, db)
        sync.is_up = await _reaches_broker(settings, sync)
        app = application(settings, db, lambda: sync.is_up)
        async with listening(app, settings.http_host, settings.http_port, shutdown_timeout=2) as at:
            log.info("the console is at %s", settings.console_url or at)
            await first_to_end(sync.run(), _keep_sweeping(db, settings), stop_signal().wait())


async def _reaches_broker(settings: ConsoleSettings, sync: KafkaSync) -> bool:
    """Raises `MissingRight`, which no waiting would mend. Moderators can work through the rest."""
    needed = rights.on_topics("Read", *(topic.name for topic in sync.topics))
    names = Names(settings.prefix)
    needed += rights.on_topics("Write", names.verdicts, names.by_thread)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS), rights.using(settings, needed):
            await provision(settings, sync.topics)
    except rights.MissingRight:
        raise
    except (CccError, OSError) as error:
        log.warning("starting without the broker: %s", str(error) or "it gave no answer in time")
        return False
    return True


async def _keep_sweeping(db: Database, settings: ConsoleSettings) -> None:
    spans = timedelta(settings.retention_days), settings.expiry.markers
    while True:
        sweep = retention.sweep(db, *spans, audit=timedelta(settings.audit_days))
        for _ in chain(sweep, search.tidy(db)):
            await asyncio.sleep(0.02)
        scrub(db)
        await asyncio.sleep(SWEEP_SECONDS)
