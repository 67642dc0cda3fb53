import asyncio
import time
from contextlib import ExitStack, contextmanager

import aiohttp
import pytest
from aiohttp.test_utils import TestServer
from aiokafka import ConsumerRecord

from ccc_stream.console.kafka_sync import KafkaSync
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store import verdicts
from ccc_stream.console.store.file import open_database
from ccc_stream.console.web import application
from tests.stream.console.moderator import Moderator


@pytest.fixture
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture
def visit(runner):
    """Gives a new moderator, with cookies of their own, at the console on a loopback port."""
    sessions = []

    async def connect(port, headers):
        jar = aiohttp.CookieJar(unsafe=True)
        sessions.append(
            aiohttp.ClientSession(f"http://127.0.0.1:{port}", cookie_jar=jar, headers=headers)
        )
        return sessions[-1]

    yield lambda port, headers=None: Moderator(runner, runner.run(connect(port, headers)))
    for session in sessions:
        runner.run(session.close())


class Console:
    """The pages and the file in this process, with records handed over in place of a broker."""

    def __init__(self, settings, db, port, visit):
        self.settings, self.db = settings, db
        self.visitor = lambda headers=None: visit(port, headers)
        self.port = port
        self._link = KafkaSync(settings, db)

    def moderator(self, path="/", headers=None):
        return self.visitor(headers).open(path)

    def hear(self, *records, topic="ccc.review-thread"):
        values = [r if isinstance(r, bytes | None) else r.model_dump_json() for r in records]
        now = 1000 * time.time()
        messages = [ConsumerRecord(topic, 0, 0, now, 0, None, v, None, 0, 0, ()) for v in values]
        self._link.write([messages])

    def outbox(self):
        return list(verdicts.unsent(self.db).values())

    def bytes_on_disk(self):
        return b"".join(path.read_bytes() for path in self.settings.state_dir.iterdir())


@contextmanager
def running(runner, visit, folder, **given):
    settings = ConsoleSettings(state_dir=folder, **given)
    with open_database(settings.file) as db:
        server = TestServer(application(settings, db, lambda: True))
        runner.run(server.start_server())
        try:
            yield Console(settings, db, server.port, visit)
        finally:
            runner.run(server.close())


@pytest.fixture
def start_console(runner, visit, tmp_path):
    with ExitStack() as cleanup:
        folder = tmp_path / "state"
        yield lambda **given: cleanup.enter_context(running(runner, visit, folder, **given))


@pytest.fixture
def console(start_console):
    return start_console()
