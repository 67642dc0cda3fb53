"""Wires the console together, and runs it until a signal or the first failure."""

import asyncio
import logging
import signal
from datetime import timedelta

from aiohttp import web

from ccc_core.errors import CccError
from ccc_stream.console.link import Link, topics_to_read
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.database import Database, open_database, scrub, sweep
from ccc_stream.console.tasks import first_to_end
from ccc_stream.console.web import application
from ccc_stream.kafka.provision import provision

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600


async def run_console(settings: ConsoleSettings) -> None:
    with open_database(settings.file) as db:
        # The link outlasts any failure to connect, which at the start is more likely a mistake.
        await provision(settings, topics_to_read(settings))
        link = Link(settings, db)
        app = application(settings, db, lambda: link.is_up)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await _listen(runner, settings)
            await first_to_end(link.run(), _keep_sweeping(db, settings), _until_signalled())
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: ConsoleSettings) -> None:
    site = web.TCPSite(runner, settings.http_host, settings.http_port)
    try:
        await site.start()
    except OSError as error:
        raise CccError(f"cannot listen on {site.name} (CCC_HTTP_PORT): {error.strerror}") from None
    log.info("the console is at %s", settings.console_url or site.name)


async def _keep_sweeping(db: Database, settings: ConsoleSettings) -> None:
    while True:
        with db:
            sweep(db, timedelta(settings.retention_days), settings.expiry.markers)
        scrub(db)
        await asyncio.sleep(SWEEP_SECONDS)


async def _until_signalled() -> None:
    signalled = asyncio.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signum, signalled.set)
    await signalled.wait()
