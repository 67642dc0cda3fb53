"""`python -m tests.benchmarks.serve EVENTS`: `ccc serve` against `ccc route`, in one run.

1. Both decide every thread, in turns, so that a change in the machine's pace hits them alike.
2. A share of the posts is sent singly, each when the last is answered.
3. Several clients send the same posts, which gives the server's top rate.
4. They arrive at random, at half of that rate.
5. Posts arrive at ten times that rate.

Each step has a fresh server, so none finds a text in the model's cache from the step before. The
start of `ccc route` is timed and taken off, which leaves mostly noise on a file of few posts.
"""

import asyncio
import json
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import aiohttp
import numpy as np
import uvloop

from ccc_stream.cores import available_cores
from tests.benchmarks.rig import cpu_seconds, resident_mb
from tests.stream.serve.servers import serve_process
from tests.stream.serve.threads import by_thread, routed, standing

ROUNDS = 4
CLIENTS = 4
SINGLE_POSTS = 800
OVERLOAD_LAPS = 3
OVERLOAD_SECONDS = 30
MOST_CONNECTIONS = 500


@contextmanager
def fresh_server(**settings):
    with tempfile.TemporaryDirectory() as folder, serve_process(Path(folder), **settings) as server:
        yield server


async def ask(server, bodies, *, at_once=MOST_CONNECTIONS, moments=None):
    """Status, body and seconds of each. Given `moments`, time counts from when it was due."""
    url, started = f"http://127.0.0.1:{server.port}/v1/check", time.perf_counter()
    turns = asyncio.Semaphore(at_once)

    async def one(session, body, due):
        async with turns:
            since = due or time.perf_counter()
            try:
                async with session.post(url, json=body) as reply:
                    return reply.status, await reply.read(), time.perf_counter() - since
            except (aiohttp.ClientError, TimeoutError):
                return "unanswered", b"", time.perf_counter() - since

    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(120)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
        tasks = []
        for place, body in enumerate(bodies):
            if due := moments and started + moments[place]:
                await asyncio.sleep(max(0, due - time.perf_counter()))
            tasks.append(asyncio.create_task(one(session, body, due)))
        return await asyncio.gather(*tasks)


def served(server, bodies, **options):
    """The replies, and the CPU seconds that the server spent on them."""
    before = cpu_seconds(server)
    replies = uvloop.run(ask(server, bodies, **options))
    assert {status for status, *_ in replies} == {200}, Counter(status for status, *_ in replies)
    return replies, cpu_seconds(server) - before


def route_timed(events):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    decisions = routed(events, threads=1)
    return decisions, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def singly(events):
    """Each event as a request of its own, which brings its parent's text."""
    texts = {event["id"]: event.get("text") for event in events}
    return [{"parent_text": texts.get(event.get("parent_id"))} | event for event in events]


def arrivals(count, rate):
    chance = random.Random(0)
    return list(accumulate(chance.expovariate(rate) for _ in range(count)))


def latency(replies):
    median, p99 = np.percentile([seconds for *_, seconds in replies], [50, 99]) * 1000
    return {"median_ms": median, "p99_ms": p99, "p99_over_median": p99 / median}


def compare(shares, start_seconds):
    expected, got, route_seconds, serve_seconds = {}, {}, 0, 0
    longest = max(len(thread) for share in shares for thread in by_thread(share))
    with fresh_server(serve_batch=longest, serve_seconds=100) as server:
        for share in shares:
            decisions, seconds = route_timed(share)
            expected |= decisions
            route_seconds += seconds - start_seconds
            replies, seconds = served(server, by_thread(share), at_once=CLIENTS)
            records = (each for _, body, _ in replies for each in json.loads(body))
            got |= standing(json.dumps(each) for each in records if each and "error" not in each)
            serve_seconds += seconds
    differing = [id for id in expected.keys() | got.keys() if expected.get(id) != got.get(id)]
    return {
        "model": next(iter(expected.values()))["model"],
        "posts_compared": len(expected),
        "posts_that_differ": len(differing),
        "some_that_differ": sorted(differing)[:5],
        "rate_by_thread_over_route": route_seconds / serve_seconds,
        "route_posts_per_cpu_second": sum(map(len, shares)) / route_seconds,
    }


def overload(posts, rate):
    posts = (posts * OVERLOAD_LAPS)[: int(rate * OVERLOAD_SECONDS)]
    memory = []

    async def watched(server):
        asking = asyncio.create_task(ask(server, posts, moments=arrivals(len(posts), rate)))
        while not asking.done():
            memory.append(resident_mb(server))
            await asyncio.wait([asking], timeout=0.05)
        return asking.result()

    with fresh_server() as server:
        started = time.perf_counter()
        replies = uvloop.run(watched(server))
        seconds = time.perf_counter() - started
        server.ready()
    return {
        "offered_per_second": rate,
        "settled_per_second": len(posts) / seconds,
        "statuses": Counter(str(status) for status, *_ in replies),
        "peak_mb_in_each_third": [round(max(third)) for third in np.array_split(memory, 3)],
    }


def measure(events):
    threads = by_thread(events)
    shares = [[e for thread in threads[turn::ROUNDS] for e in thread] for turn in range(ROUNDS)]
    start_seconds = min(route_timed([])[1] for _ in range(2))
    figures = compare(shares, start_seconds)
    yield figures | {"cores": available_cores()}

    # `ccc route` gets these very events: on the file's own it also decides late parents' replies.
    posts = singly(shares[-1])[:SINGLE_POSTS]
    route_seconds = route_timed(posts)[1] - start_seconds
    with fresh_server() as server:
        replies, seconds = served(server, posts, at_once=1)
    yield {"rate_singly_over_route": route_seconds / seconds, "unloaded": latency(replies)}

    with fresh_server() as server:
        started = time.perf_counter()
        served(server, posts, at_once=CLIENTS)
        rate = len(posts) / (time.perf_counter() - started)
    yield {"top_rate_per_second": rate}

    with fresh_server() as server:
        loaded, _ = served(server, posts, moments=arrivals(len(posts), rate / 2))
    slowdowns = [busy[2] / idle[2] for busy, idle in zip(loaded, replies, strict=True)]
    median, p99 = np.percentile(slowdowns, [50, 99])
    own = {"median": median, "p99": p99}
    yield {"at_half_the_rate": latency(loaded), "over_the_same_post_unloaded": own}

    yield {"at_ten_times_the_rate": overload(singly(events), rate * 10)}


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_bytes().splitlines()
    for figures in measure([json.loads(line) for line in lines if line.strip()]):
        rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 2))
        print(json.dumps(rounded), flush=True)
