"""Posts per CPU-second, and quality on the same posts: `ccc route` beside the alternatives."""

import json
import time

import torch
from sklearn.metrics import roc_auc_score

from ccc_core.model import OnnxScorer
from tests.benchmarks import alternatives
from tests.benchmarks.rig import as_lines, first_release, processor, route

ROUNDS = 3


def measure(posts):
    """Each round gives every system a turn, so a change in the machine's pace hits them alike."""
    torch.set_num_threads(1)
    texts, lines = [post.text for post in posts], as_lines(post.text for post in posts)
    in_process = {
        "bert-base, transformers": alternatives.under_transformers(),
        "bert-base, fused int8 ONNX": alternatives.as_fused_int8(),
    }
    seconds, scores = {}, {name: [None] * len(texts) for name in in_process}
    for score in in_process.values():
        score(max(texts, key=len))
    with first_release() as release:
        for turn in range(ROUNDS):
            for name, score in in_process.items():
                started = time.process_time()
                scores[name][turn::ROUNDS] = list(map(score, texts[turn::ROUNDS]))
                seconds[name] = seconds.get(name, 0) + time.process_time() - started
            # A share of the posts would drown in the start-up's noise, so each turn routes all.
            for name, code in (("ccc route, first release", release), ("ccc route", None)):
                spent, output = route(lines, code=code)
                spent -= route([], code=code).seconds
                seconds[name] = seconds.get(name, 0) + spent / ROUNDS
                scores[name] = [json.loads(line)["scores"]["toxicity"] for line in output]
    is_toxic = [post.labels["toxicity"] >= 0.5 for post in posts]
    slowest = next(iter(seconds.values()))
    return {
        "processor": processor(),
        "model": OnnxScorer().name,
        "posts": len(texts),
        "toxic_posts": sum(is_toxic),
        "systems": {
            name: {
                "posts_per_cpu_second": len(texts) / spent,
                "times_baseline": slowest / spent,
                "toxicity_auc": 100 * roc_auc_score(is_toxic, scores[name]),
            }
            for name, spent in seconds.items()
        },
    }
