"""A console in a thread of this process, and a page of each browser at each width."""

import asyncio
import os
import threading
from contextlib import ExitStack

import pytest
from aiohttp.test_utils import TestServer
from playwright.sync_api import expect

from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.file import open_database
from ccc_stream.console.web import application
from tests.stream.console import browser as browsers
from tests.stream.console.conftest import Console

expect.set_options(timeout=60_000)

WIDTHS = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 640}}
POLICY = 'site_rules = [{name = "Be civil"}, {name = "No threats"}, {name = "Stay on topic"}]'


class LiveConsole:
    """SQLite's connection belongs to the server's thread, so all is done there."""

    def __init__(self, folder, cleanup):
        self.broker_is_up = True
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        cleanup.callback(self._loop.call_soon_threadsafe, self._loop.stop)
        (policy := folder / "policy.toml").write_text(POLICY)
        self.settings, files = ConsoleSettings(state_dir=folder, policy=policy), ExitStack()
        db = self._call(lambda: files.enter_context(open_database(self.settings.file)))
        cleanup.callback(self._call, files.close)
        server = TestServer(application(self.settings, db, lambda: self.broker_is_up))
        self._run(server.start_server())
        cleanup.callback(lambda: self._run(server.close()))
        self.url, self._console = (
            f"http://127.0.0.1:{server.port}",
            Console(self.settings, db, 0, None),
        )

    def hear(self, *records, **topic):
        self._call(lambda: self._console.hear(*records, **topic))

    def outbox(self):
        return self._call(self._console.outbox)

    def with_file(self, change):
        def committed():
            with self._console.db as db:
                return change(db)

        return self._call(committed)

    def verdicts(self):
        return [(v.comment_id, v.verdict_alone, v.verdict) for v in self.outbox()]

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _call(self, function):
        async def call():
            return function()

        return self._run(call())


@pytest.fixture
def console(tmp_path):
    with ExitStack() as cleanup:
        yield LiveConsole(tmp_path, cleanup)


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request):
    if not getattr(browsers, request.param.upper()):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"there is no {request.param} on the PATH")
    with getattr(browsers, request.param)() as browser:
        yield browser


@pytest.fixture(params=WIDTHS)
def page(request, browser, console):
    options = {"viewport": WIDTHS[request.param], "base_url": console.url}
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []
