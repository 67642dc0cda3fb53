"""A search by link among ten million allowed posts against the same among one million."""

import asyncio
import random
import statistics
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp.test_utils import TestClient, TestServer

from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store.file import open_database
from ccc_stream.console.store.intake import take_in
from ccc_stream.console.web import application
from tests.stream.console.records import allowed, heated

SIZES = (1_000_000, 10_000_000)
POSTS_OF_A_THREAD, POSTS_OF_AN_AUTHOR = 20, 100
ROUNDS, TAKEN_IN = 200, 20_000
_HASH = "random() >> 16"


def post(number):
    """As Discourse's are. The number says its thread and its place there."""
    thread, place = divmod(number, POSTS_OF_A_THREAD)
    url = f"https://forum.example/t/{thread}/{place + 1}"
    author = random.Random(number).randrange(TAKEN_IN // POSTS_OF_AN_AUTHOR)
    return allowed(
        f"{thread}:{place + 1}",
        thread_id=str(thread),
        above={f"{thread}:1": ""} if place else {},
        community="general",
        scores=heated(0.2),
        metadata={"author": f"member{author}", "url": url, "native_id": number},
    )


def fill(db, size):
    """The posts that are searched for are taken in. The others get random numbers for hashes."""
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    db.executescript("PRAGMA cache_size = -3000000; PRAGMA secure_delete = OFF")
    wanted = random.Random(0).sample(range(size), ROUNDS)
    for number in wanted:
        take_in(db, post(number))
    # An index is built many times faster by sorting, and is then packed a little tighter.
    query = "SELECT name, sql FROM sqlite_master WHERE name LIKE 'posts_by_%'"
    indexes = db.execute(query).fetchall()
    for name, _ in indexes:
        db.execute(f"DROP INDEX {name}")
    numbers = "WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted LIMIT ?)"
    authors, thread = size // POSTS_OF_AN_AUTHOR, f"(n / {POSTS_OF_A_THREAD})"
    db.execute(
        f"""{numbers} INSERT INTO authors (key, spelling, name)
        SELECT hex(randomblob(8)), {_HASH}, 'author' || n FROM counted""",
        [authors],
    )
    db.execute(
        f"""{numbers} INSERT OR IGNORE INTO posts (comment_id, thread, parent_id, author, link,
        native_id, community, wording, heat, written_at, decided_at)
        SELECT {thread} || ':' || (n % {POSTS_OF_A_THREAD} + 1), {thread} * 2654435761 % (1 << 47),
        iif(n % {POSTS_OF_A_THREAD}, {thread} || ':1', NULL), 1 + abs({_HASH}) % {authors},
        {_HASH}, {_HASH}, 'general', {_HASH}, 20, ? + n / 4, ? + n / 4.1 FROM counted""",
        [size, int(time.time()), time.time()],
    )
    db.execute(
        """INSERT OR IGNORE INTO standing SELECT comment_id, hex(randomblob(16)), id, 'allow',
        'below_thresholds', decided_at FROM posts ORDER BY id"""
    )
    for _, creation in indexes:
        db.execute(creation)
    db.commit()
    return wanted


def bytes_each_when_taken_in(file):
    with open_database(file) as db, db:
        for number in range(SIZES[0], SIZES[0] + TAKEN_IN):
            take_in(db, post(number))
    return file.stat().st_size / TAKEN_IN


async def milliseconds(client, number):
    thread, place = divmod(number, POSTS_OF_A_THREAD)
    shared = f"http://forum.example/t/a-slug/{thread}/{place + 1}?u=ann#top"
    start = time.perf_counter()
    page = await (await client.get("/", params={"q": shared})).text()
    elapsed = time.perf_counter() - start
    assert page.count("data-row") == 1 and f"<bdi>{thread}:{place + 1}</bdi>" in page
    return 1000 * elapsed


async def measure():
    async with AsyncExitStack() as stack:
        folder, sides = Path(stack.enter_context(TemporaryDirectory())), []
        each = bytes_each_when_taken_in(folder / "grown")
        print(f"{TAKEN_IN:,} posts, taken in one by one: {each:.0f} bytes each")
        for size in SIZES:
            with open_database(file := folder / str(size)) as db:
                wanted = fill(db, size)
            megabytes = file.stat().st_size / 1e6
            print(f"{size:,} posts: {megabytes:,.0f} MB, {1e6 * megabytes / size:.0f} bytes each")
            db = stack.enter_context(open_database(file))
            server = TestServer(application(ConsoleSettings(state_dir=folder), db, lambda: True))
            sides.append((await stack.enter_async_context(TestClient(server)), wanted))
        rounds = [[await milliseconds(c, wanted[n]) for c, wanted in sides] for n in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"Median of {ROUNDS} different links, alternating between the two sizes: "
            f"{small:.1f} ms and {large:.1f} ms, ratio {large / small:.2f}"
        )


if __name__ == "__main__":
    asyncio.run(measure())
