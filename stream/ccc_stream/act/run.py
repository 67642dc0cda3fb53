"""Wires `ccc act` together, and runs it until a signal or the first failure."""

import asyncio
import logging
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from aiohttp import web

from ccc_core.errors import CccError
from ccc_core.records.actions import Action
from ccc_stream.act import intake, metrics
from ccc_stream.act.calls import Forum
from ccc_stream.act.delivery import Delivery
from ccc_stream.act.discourse import DiscourseForum
from ccc_stream.act.file import open_database
from ccc_stream.act.kafka_sync import KafkaSync
from ccc_stream.act.lemmy import LemmyForum
from ccc_stream.act.mastodon import MastodonForum
from ccc_stream.act.settings import ActionSettings
from ccc_stream.act.webhook import WebhookForum
from ccc_stream.health import METRICS, health_routes
from ccc_stream.kafka import rights
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.topics import all_topics
from ccc_stream.mirror.database import Database
from ccc_stream.secret_files import secret
from ccc_stream.server import listening, stop_signal
from ccc_stream.tasks import first_to_end
from ccc_stream.terminal import json_line

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600


async def run_act(settings: ActionSettings) -> None:
    async with AsyncExitStack() as stack:
        stopped, folder = stop_signal(), settings.state_dir
        if settings.dry_run:
            folder = Path(stack.enter_context(TemporaryDirectory()))
        timeout = aiohttp.ClientTimeout(settings.action_seconds)
        session = aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())
        forum = _forum(settings, await stack.enter_async_context(session))
        db = stack.enter_context(open_database(folder / f"{settings.prefix}.act.sqlite3"))
        sync = KafkaSync(settings, db)
        await _check_cluster(settings, sync)
        if settings.http_port:
            metrics.watch(db, lambda: sync.is_up)
            health = listening(_health(sync), settings.http_host, settings.http_port)
            await stack.enter_async_context(health)
        log.info("acting on the verdicts of topic %s", Names(settings.prefix).verdicts)
        delivery = Delivery(db, forum, settings.backoff_seconds, settings.action_seconds)
        sending = delivery.run(lambda: sync.is_current)
        await first_to_end(sync.run(), sending, _keep_sweeping(db, settings), stopped.wait())


def _forum(settings: ActionSettings, session: aiohttp.ClientSession) -> Forum:
    if settings.dry_run:
        return _print
    key = secret(settings.action_secret, settings.action_secret_file)
    if not (settings.action_url and key):
        raise CccError("set CCC_ACTION_URL and CCC_ACTION_SECRET, or try it with --dry-run")
    if settings.action_format == "discourse":
        return DiscourseForum(session, str(settings.action_url), key, settings.action_user)
    if settings.action_format == "mastodon":
        return MastodonForum(session, str(settings.action_url), key)
    if settings.action_format == "lemmy":
        return LemmyForum(session, str(settings.action_url), key)
    return WebhookForum(session, str(settings.action_url), key)


async def _print(action: Action) -> None:
    print(json_line(action), flush=True)


async def _check_cluster(settings: ActionSettings, sync: KafkaSync) -> None:
    """The sync outlasts any failure to connect, which at the start is more likely a mistake."""
    names = Names(settings.prefix)
    read = [topic.name for topic in sync.topics]
    written = [] if settings.dry_run else [names.actions, names.dead_letter]
    needed = rights.on_topics("Read", *read) + rights.on_topics("Write", *written)
    async with rights.using(settings, needed):
        await provision(settings, [t for t in all_topics(settings) if t.name in read + written])


def _health(sync: KafkaSync) -> web.Application:
    def unready() -> str | None:
        return (
            None
            if sync.is_up and sync.is_current
            else "reading the topics, or waiting for the broker"
        )

    app = web.Application()
    app.add_routes([*health_routes(unready=unready), METRICS])
    return app


async def _keep_sweeping(db: Database, settings: ActionSettings) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        with db:
            intake.sweep(db, settings.expiry.markers)
