"""`python -m tests.benchmarks.long_thread`: what each post costs in one thread of two sizes.

A few texts repeat, so the model's readings are cached and the thread's state is most of the cost.
"""

import json
import random
import time

from ccc_core import Policy
from ccc_core.model import OnnxScorer
from ccc_core.routing.local import route_lines
from ccc_core.routing.pipeline import Pipeline
from tests.support.events import CALM, RUDE, by

SMALL, LARGE = 10_000, 100_000
TEXTS = CALM, CALM, RUDE, "Do you ever get tired of being wrong?"


def thread(size):
    """A third of the posts answer the root, a third the post before, and a third any."""
    chance = random.Random(0)
    for n in range(size):
        parent = chance.choice((0, n - 1, chance.randrange(n))) if n else None
        event = by(f"user{chance.randrange(size // 10)}", n, parent, text=chance.choice(TEXTS))
        yield n + 1, json.dumps(event).encode()


def microseconds_each(pipeline, size):
    started = time.process_time()
    piling = sum(
        getattr(each, "reason", "") == "pile_on" for each in route_lines(thread(size), pipeline)
    )
    assert piling > size / 100
    return 1e6 * (time.process_time() - started) / size


if __name__ == "__main__":
    scorer = OnnxScorer()
    pipeline = Pipeline(lambda _: scorer, Policy(heat_threshold=0.2))
    before, large, after = (microseconds_each(pipeline, size) for size in (SMALL, LARGE, SMALL))
    small = (before + after) / 2
    print(json.dumps({"small_us": small, "large_us": large, "large_over_small": large / small}))
