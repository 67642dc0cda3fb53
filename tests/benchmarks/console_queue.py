"""The queue page's time with 100,000 items against its time with 10,000, over HTTP."""

import asyncio
import random
import statistics
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp.test_utils import TestClient, TestServer

from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.database import open_database
from ccc_stream.console.store.intake import take_in
from ccc_stream.console.web import application
from tests.stream.console.records import decision
from tests.support.events import CALM, RUDE

SIZES = (10_000, 100_000)
ROUNDS = 200
PAGES = {
    "first page": "/",
    "one route": "/?route=review_post",
    "one reason": "/?reason=may_be_harmless_in_context",
    "halfway down": "/?rank=-0.5&after=1",
}


def fill(db, size):
    chance = random.Random(0)
    with db:
        for number in range(size):
            route = chance.choice(["review_thread", "review_post"])
            above = {f"parent-{number}": CALM * 6}
            text, toxicity = RUDE * 6, chance.random()
            take_in(db, decision(str(number), route, toxicity=toxicity, text=text, above=above))


async def milliseconds(client, path):
    start = time.perf_counter()
    page = await (await client.get(path)).text()
    elapsed = time.perf_counter() - start
    assert page.count("data-row") == 50
    return 1000 * elapsed


async def measure():
    async with AsyncExitStack() as stack:
        folder, clients = Path(stack.enter_context(TemporaryDirectory())), []
        for size in SIZES:
            db = stack.enter_context(open_database(folder / str(size)))
            fill(db, size)
            server = TestServer(application(ConsoleSettings(), db, lambda: True))
            clients.append(await stack.enter_async_context(TestClient(server)))
        print(f"Median of {ROUNDS} requests, alternating between the two sizes:")
        for name, path in PAGES.items():
            rounds = [[await milliseconds(each, path) for each in clients] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"{name:>13}: {small:.1f} ms with {SIZES[0]:,} items, "
                f"{large:.1f} ms with {SIZES[1]:,}, ratio {large / small:.2f}"
            )


if __name__ == "__main__":
    asyncio.run(measure())
