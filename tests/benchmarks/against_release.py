"""`python -m tests.benchmarks.against_release FILE...`: `ccc route` beside the first release's.

They take turns on stretches of each file, so that a change in the machine's pace hits them alike.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from tests.benchmarks.rig import first_release, lines_of, processor, route

POSTS, ROUNDS = 1500, 3


def measure(lines, release):
    size, seconds = -(-len(lines) // ROUNDS), Counter()
    for start in range(0, len(lines), size):
        stretch = lines[start : start + size]
        for name, given, flags, code in (
            ("first release", stretch, (), release),
            ("default", stretch, (), None),
            ("multilingual", stretch, ("--model", "multilingual"), None),
        ):
            seconds[name] += route(given, *flags, code=code).seconds
            seconds[name] -= route([], *flags, code=code).seconds
    return {
        "posts": len(lines),
        "posts_per_cpu_second": {name: len(lines) / each for name, each in seconds.items()},
        "times_the_release": {name: seconds["first release"] / s for name, s in seconds.items()},
    }


if __name__ == "__main__":
    with first_release() as code:
        found = {Path(file).name: measure(lines_of(file)[:POSTS], code) for file in sys.argv[1:]}
    print(json.dumps({"processor": processor()} | found, indent=2))
