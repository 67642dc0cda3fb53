"""`python -m tests.benchmarks.scale EVENTS`: the rate by cores and by workers, on Apache Kafka."""

import json
import sys
import time
from itertools import islice

from ccc_stream.cores import available_cores
from tests.benchmarks.rig import cpu_seconds, fresh_forum, lines_of, processor, resident_mb
from tests.benchmarks.stream_speed import endless
from tests.kafka.cluster import kafka_cluster
from tests.support import eventually

EVENTS, WARM_UP = 4000, 500


def measure(address, sample, workers, threads):
    with fresh_forum(address) as forum:
        fleet = [forum.worker(threads=threads, multilingual_model="none") for _ in range(workers)]
        eventually(lambda: all(each.partitions for each in fleet) and _are_even(fleet))
        events, published = endless(sample), 0

        def decided():
            return sum(each.metric("ccc_end_to_end_seconds_count") for each in fleet)

        for count in (WARM_UP, EVENTS):
            started, cpu_before = time.monotonic(), sum(map(cpu_seconds, fleet))
            forum.publish(islice(events, count))
            published += count
            eventually(lambda goal=published: decided() >= goal, 3600, pause=0.5)
        return {
            "workers": workers,
            "threads": threads,
            "posts_per_second": EVENTS / (time.monotonic() - started),
            "posts_per_cpu_second": EVENTS / (sum(map(cpu_seconds, fleet)) - cpu_before),
            "resident_mb_each": max(map(resident_mb, fleet)),
        }


def _are_even(fleet):
    shares = [each.partitions for each in fleet]
    return max(shares) - min(shares) <= 2


if __name__ == "__main__":
    sample = list(map(json.loads, lines_of(sys.argv[1])))
    counts = [count for count in (2, 4, 8) if count <= available_cores()]
    shapes = [(1, 1), *((1, count) for count in counts), *((count, 1) for count in counts)]
    print(json.dumps(processor()))
    with kafka_cluster() as cluster:
        for shape in shapes:
            print(json.dumps(measure(cluster.address, sample, *shape)), flush=True)
