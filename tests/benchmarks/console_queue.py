"""The console's pages with a million items against the same with 100,000, over HTTP."""

import asyncio
import random
import shutil
import statistics
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp.test_utils import TestClient, TestServer

from ccc_core.records.verdicts import Verdict
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store import verdicts
from ccc_stream.console.store.file import open_database
from ccc_stream.console.store.intake import take_in
from ccc_stream.console.web import application
from tests.stream.console.records import decision

SIZES = (100_000, 1_000_000)
COMMUNITIES, MODERATORS, DAYS, JUDGED = 10, 5, 30, 0.3
TAKEN_IN, ROUNDS = 25_000, 30
PAGES = {
    "queue": "/",
    "one community, oldest first": "/?community=c3&sort=oldest",
    "one reason, newest first": "/?reason=toxic&sort=newest",
    "page 100": "/?page=100",
    "search for a common word": "/?q=word0",
    "for two, in one community": "/?q=word0+word1&community=c3",
    "for a rare word": "/?q=word3000",
    "for an id": "/?q=3-7777",
    "statistics": "/stats?days=30",
    "of one moderator": "/stats?days=30&moderator=m1",
}


def fill(db):
    """Posts of 15 words, each of which is as common as its rank allows."""
    chance, now = random.Random(0), datetime.now(UTC)
    for number in range(TAKEN_IN):
        at = now - timedelta(DAYS * (1 - number / TAKEN_IN))
        post = decision(
            str(number),
            chance.choice(["review_thread", "review_post"]),
            toxicity=chance.random(),
            text=" ".join(f"word{int(20_000 ** chance.random()) - 1}" for _ in range(15)),
            above={f"parent-{number}": "The parent."},
            community=f"c{chance.randrange(COMMUNITIES)}",
            decided_at=at,
        )
        take_in(db, post)
        if chance.random() < JUDGED:
            answer, who = chance.choice(["toxic", "harmless"]), f"m{chance.randrange(MODERATORS)}"
            verdicts.apply(db, Verdict.on(post, answer, who).model_copy(update={"judged_at": at}))
    db.commit()


def multiply(db, times):
    """Copies the rows under new ids, which is many times faster than taking posts in."""
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    db.executescript("PRAGMA cache_size = -2000000; PRAGMA secure_delete = OFF")
    ids = {name: f":copy || {name}" for name in ("comment_id", "decision_id", "verdict_id")}
    renamed = ", ".join(f"'$.{name}', {ids[name]}" for name in ("comment_id", "decision_id"))
    changed = ids | {"decision": f"json_set(decision, {renamed})", "id": "NULL", "number": "NULL"}
    for table in ("standing", "posts", "items", "verdicts"):
        columns = [row["name"] for row in db.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(changed.get(name, name) for name in columns)
        db.execute(f"CREATE TEMP TABLE first_{table} AS SELECT * FROM {table}")
        for copy in range(1, times):
            query = f"INSERT INTO {table} SELECT {values} FROM first_{table}"
            db.execute(query, {"copy": f"{copy}-"})
    db.execute("UPDATE lanes SET depth = depth * ?", [times])
    db.commit()


async def milliseconds(client, path):
    start = time.perf_counter()
    page = await (await client.get(path)).text()
    elapsed = time.perf_counter() - start
    assert "data-row" in page or "data-column" in page, path
    return 1000 * elapsed


async def measure():
    async with AsyncExitStack() as stack:
        folder, clients = Path(stack.enter_context(TemporaryDirectory())), []
        with open_database(folder / "first") as db:
            fill(db)
        for size in SIZES:
            with open_database(shutil.copy(folder / "first", folder / str(size))) as db:
                multiply(db, size // TAKEN_IN)
            db = stack.enter_context(open_database(folder / str(size)))
            server = TestServer(application(ConsoleSettings(state_dir=folder), db, lambda: True))
            clients.append(await stack.enter_async_context(TestClient(server)))
        print(f"Median of {ROUNDS} requests, alternating between the two sizes:")
        for name, path in PAGES.items():
            rounds = [[await milliseconds(each, path) for each in clients] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"{name:>28}: {small:.1f} ms with {SIZES[0]:,} items, "
                f"{large:.1f} ms with {SIZES[1]:,}, ratio {large / small:.2f}"
            )


if __name__ == "__main__":
    asyncio.run(measure())
