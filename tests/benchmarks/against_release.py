"""`python -m tests.benchmarks.against_release FILE...`: `ccc route` beside the last release's.

They take turns on stretches of each file, so that a change in the machine's pace hits them alike.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from ccc_core.model.bundle import NAMES
from tests.benchmarks.rig import WARM_UP, last_release, lines_of, processor, route

POSTS, ROUNDS = 2000, 2


def measure(lines, release):
    size, seconds, posts = -(-len(lines) // ROUNDS), Counter(), 0
    for start in range(0, len(lines), size):
        stretch = lines[start : start + size]
        for name, flags, code in (
            ("last release", (), release),
            *((name, ("--model", name), None) for name in NAMES),
        ):
            seconds[name] += route(stretch, *flags, code=code).seconds
            seconds[name] -= route(stretch[:WARM_UP], *flags, code=code).seconds
        posts += len(stretch[WARM_UP:])
    return {
        "posts": posts,
        "posts_per_cpu_second": {name: posts / each for name, each in seconds.items()},
        "times_the_release": {name: seconds["last release"] / s for name, s in seconds.items()},
    }


if __name__ == "__main__":
    with last_release() as code:
        found = {Path(file).name: measure(lines_of(file)[:POSTS], code) for file in sys.argv[1:]}
    print(json.dumps({"processor": processor()} | found, indent=2))
