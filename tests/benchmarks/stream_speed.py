"""What the broker and Faust add to `ccc route`, on the same real posts."""

import json
import statistics
import sys
import time
from itertools import count, islice
from pathlib import Path

import confluent_kafka as kafka

from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.sentence_reader import read_sentences
from ccc_core.model.windows import WindowCutter
from tests.benchmarks.rig import WARM_UP, cpu_seconds, fresh_forum, resident_mb, route_seconds
from tests.support import eventually

EVENTS = 2000
LATENCY_SECONDS = 20
ONE_THREAD = {"threads": 1, "multilingual_model": "none"}


def endless(events):
    """The same threads again and again, with new ids, and spaces that defeat the cache of posts.

    A lap is longer than the caches of sentences and of languages.
    """
    for lap in count():
        for event in events:
            ids = ("id", "thread_id", "parent_id")
            renamed = {key: f"{lap}-{event[key]}" for key in ids if event.get(key)}
            yield event | renamed | {"text": event["text"] + " " * lap}


def drain(forum, worker, events):
    """Wall and CPU seconds that the worker spends on this backlog."""
    goal = worker.metric("ccc_end_to_end_seconds_count") + len(events)
    started, cpu_before = time.monotonic(), cpu_seconds(worker)
    forum.publish(events)
    eventually(lambda: worker.metric("ccc_end_to_end_seconds_count") >= goal, 3600, pause=0.5)
    return time.monotonic() - started, cpu_seconds(worker) - cpu_before


def latencies(forum, events, rate):
    """From the call to `produce` until another client holds the decision."""
    client = {"bootstrap.servers": forum.settings["broker"], "log_level": 0}
    producer = kafka.Producer(client | {"linger.ms": 0, "socket.nagle.disable": True})
    consumer = kafka.Consumer(client | {"group.id": "timer", "fetch.wait.max.ms": 10})
    known = consumer.list_topics().topics
    consumer.assign(
        [
            kafka.TopicPartition(topic, number, kafka.OFFSET_BEGINNING)
            for topic in forum.names.routing
            for number in known[topic].partitions
        ]
    )
    producer.list_topics(forum.settings["input_topic"])
    sent, seconds, started = {}, {}, time.monotonic()
    while len(seconds) < len(events):
        while len(sent) < min(len(events), (time.monotonic() - started) * rate):
            event = events[len(sent)]
            sent[event["id"]] = time.monotonic()
            producer.produce(forum.settings["input_topic"], json.dumps(event), event["thread_id"])
        if message := consumer.poll(0.002):
            comment_id = message.key().decode()
            seconds.setdefault(comment_id, time.monotonic() - sent[comment_id])
    consumer.close()
    return seconds


def of_one_sentence(events):
    scorer = OnnxScorer()
    cutter = WindowCutter((DEFAULT_BUNDLE / "tokenizer.json").read_bytes(), scorer.manifest.windows)
    return [event for event in events if len(read_sentences(cutter, event["text"])[0]) == 1]


def percentiles_ms(seconds):
    found = statistics.quantiles(seconds, n=100)
    return {"p50": 1000 * found[49], "p99": 1000 * found[98], "ratio": found[98] / found[49]}


def measure(events_file):
    sample = [json.loads(line) for line in Path(events_file).read_text().splitlines()][:EVENTS]
    events, size = endless(sample), len(sample)
    lines = [json.dumps(event).encode() for event in sample]
    walls, worker_cpu, route_cpu = [], [], []
    with fresh_forum() as forum:
        started = time.monotonic()
        worker = forum.worker(**ONE_THREAD).ready()
        worker_start = time.monotonic() - started
        drain(forum, worker, list(islice(events, size)))
        for _ in range(3):
            wall, cpu = drain(forum, worker, list(islice(events, size)))
            walls.append(wall)
            worker_cpu.append(cpu)
            route_start = route_seconds(lines[:WARM_UP])
            route_cpu.append((route_seconds(lines) - route_start) * size / (size - WARM_UP))
        long_wall, _ = drain(forum, worker, list(islice(events, 10 * size)))
        memory = resident_mb(worker)

    top_rate = 10 * size / long_wall
    with fresh_forum() as forum:
        forum.worker(**ONE_THREAD).ready()
        paced = list(islice(events, int(top_rate / 2 * LATENCY_SECONDS)))
        waits = latencies(forum, paced, top_rate / 2)
    return {
        "events": size,
        "route_per_cpu_second": size / statistics.mean(route_cpu),
        "worker_per_cpu_second": size / statistics.mean(worker_cpu),
        "worker_share_of_route": sum(route_cpu) / sum(worker_cpu),
        "top_rate_per_second": top_rate,
        "ms_at_half_rate": percentiles_ms(waits.values()),
        "ms_for_one_sentence": percentiles_ms(waits[each["id"]] for each in of_one_sentence(paced)),
        "time_at_ten_times_the_events": long_wall / statistics.mean(walls),
        "worker_resident_mb": memory,
        "worker_start_seconds": worker_start,
        "route_start_cpu_seconds": route_start,
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1]), indent=2))
