"""`python -m tests.benchmarks.perspective_outage [FILE]`: a worker's rate in an outage.

Each rate is a ratio to the same worker with Perspective off, measured in the same round.
"""

import json
import statistics
import sys
from pathlib import Path

from ccc_stream.embedded import free_port
from tests.benchmarks.rig import fresh_forum
from tests.support import DATA
from tests.support import perspective as replies


def posts_per_second(events, url):
    with fresh_forum() as forum:
        forum.publish(events)
        # No rate limit, so that only the circuit breaker protects the stream.
        asking = {"perspective": "decide", "perspective_url": url, "perspective_per_minute": 10**6}
        forum.worker(**asking if url else {})
        forum.settle(600)
        decisions = forum.standing().values()
        topic = forum.read(forum.names.by_thread)
    assert len(decisions) == len(events)
    assert not url or all(each.perspective.alone is None for each in decisions)
    # From before the first batch, whose wait is the one that the breaker cannot spare.
    started = min(message.timestamp()[1] for message in topic) / 1000
    return len(events) / (max(each.decided_at for each in decisions).timestamp() - started)


def measure(events, rounds):
    with replies.stand_in() as failing, replies.stand_in() as silent:
        failing.reply, silent.reply = (lambda _: replies.DOWN), (lambda _: replies.SILENCE)
        closed = f"http://127.0.0.1:{free_port()}/"
        outages = {"connection_refused": closed, "status_503": failing.url, "silence": silent.url}
        ratios = {name: [] for name in outages}
        for _ in range(rounds):
            usual = posts_per_second(events, None)
            print(f"usual: {usual:.0f} posts a second", file=sys.stderr)
            for name, url in outages.items():
                ratios[name].append(posts_per_second(events, url) / usual)
                print(f"{name}: {ratios[name][-1]:.2f}", file=sys.stderr)
    return {name: round(statistics.median(each), 2) for name, each in ratios.items()}


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else DATA / "wiki_threads.jsonl"
    print(json.dumps(measure(list(map(json.loads, path.read_text().splitlines())), rounds=3)))
