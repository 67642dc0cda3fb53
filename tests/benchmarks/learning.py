"""`python -m tests.benchmarks.learning EVENTS FILE...`: what `ccc learn` gains and costs.

Each FILE is a labelled file in the form that `ccc-model` reads. A head learns from 1,000 of its
training posts, and is tested on its test part. Its speed is taken on EVENTS.
"""

import json
import random
import resource
import sys
import tempfile
from pathlib import Path

from ccc_export.data.reader import read_examples
from tests.benchmarks.rig import WARM_UP, lines_of, processor, route_seconds
from tests.support import ccc
from tests.support.past import save

LABELS, POSTS = 1000, 1100
VERDICTS = "removed", "in_context", "toxicity", "identity_attack"
SETTINGS = {"threads": 1, "multilingual_model": "none"}


def as_events(posts):
    return [
        {"id": n, "thread_id": n, "text": post.text, "parent_text": post.parent, "removed": said[0]}
        for n, post in enumerate(posts)
        if (said := [post.labels[name] for name in VERDICTS if name in post.labels])
    ]


def timed(*command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ccc(*command, **SETTINGS)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(file, events, folder):
    posts = read_examples(Path(file), "markdown")
    random.Random(0).shuffle(posts)
    train, test = (as_events(p for p in posts if p.part == part) for part in ("train", "test"))
    train, test = save(folder / "train.jsonl", train[:LABELS]), save(folder / "test.jsonl", test)
    bundle = folder / "bundle"
    learning = timed("learn", train, "--out", bundle)
    both = "--model", bundle, "--against-model", "default", "--json"
    found = json.loads(ccc("backtest", test, *both, **SETTINGS).stdout)
    default, learnt = (
        route_seconds(events, "--model", each) - route_seconds(events[:WARM_UP], "--model", each)
        for each in ("default", bundle)
    )
    return {
        "test_posts": found["total"]["posts"],
        "auc": [round(100 * each["auc"], 1) for each in (found["against"], found)],
        "learning_over_routing_in_full": round(
            learning / timed("route", train, "--model", "full"), 2
        ),
        "speed_over_the_default": round(default / learnt, 2),
    }


if __name__ == "__main__":
    print(json.dumps(processor()))
    for file in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(file, lines_of(sys.argv[1])[:POSTS], Path(folder))
        print(json.dumps({"file": Path(file).name} | figures), flush=True)
