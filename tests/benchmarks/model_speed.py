"""Posts per CPU-second, and quality on the same posts: `ccc route` beside the alternatives."""

import json
import time
from collections import Counter

import torch
from sklearn.metrics import roc_auc_score

from ccc_core.model import OnnxScorer
from ccc_core.model.scores import Scores
from tests.benchmarks import alternatives
from tests.benchmarks.rig import WARM_UP, as_lines, last_release, processor, route

ROUNDS = 3


def measure(rated, moderated, learnt):
    """Each round gives every system a turn, so a change in the machine's pace hits them alike.

    Only the `rated` posts are timed. The bag of words is fitted to those that are `learnt`.
    """
    torch.set_num_threads(1)
    texts, lines = [post.text for post in rated], as_lines(post.text for post in rated)
    in_process = {
        "bert-base, transformers": alternatives.under_transformers(),
        "bert-base, fused int8 ONNX": alternatives.as_fused_int8(),
        "TF-IDF, scikit-learn": alternatives.as_bag_of_words(learnt),
    }
    seconds, toxicity = Counter(), {name: [None] * len(texts) for name in in_process}
    removal = {name: [score(post.text) for post in moderated] for name, score in in_process.items()}
    with last_release() as release:
        commands = {"ccc route, last release": release, "ccc route": None}
        for turn in range(ROUNDS):
            for name, score in in_process.items():
                started = time.process_time()
                toxicity[name][turn::ROUNDS] = list(map(score, texts[turn::ROUNDS]))
                seconds[name] += time.process_time() - started
            # A share of the posts would drown in the start-up's noise, so each turn routes all.
            for name, code in commands.items():
                spent, output = route(lines, code=code)
                spent -= route(lines[:WARM_UP], code=code).seconds
                seconds[name] += spent / ROUNDS * len(lines) / len(lines[WARM_UP:])
                toxicity[name] = [each.toxicity for each in scores_in(output)]
        for name, code in commands.items():
            routed = route(as_lines(post.text for post in moderated), code=code)
            removal[name] = [each.alone for each in scores_in(routed.records)]
    is_toxic = [post.labels["toxicity"] >= 0.5 for post in rated]
    is_removed = [post.labels["removed"] for post in moderated]
    slowest = next(iter(seconds.values()))
    return {
        "processor": processor(),
        "model": OnnxScorer().name,
        "posts": len(texts),
        "toxic_posts": sum(is_toxic),
        "moderated_posts": len(moderated),
        "removed_posts": sum(is_removed),
        "systems": {
            name: {
                "posts_per_cpu_second": len(texts) / spent,
                "times_baseline": slowest / spent,
                "toxicity_auc": 100 * roc_auc_score(is_toxic, toxicity[name]),
                "removal_auc": 100 * roc_auc_score(is_removed, removal[name]),
            }
            for name, spent in seconds.items()
        },
    }


def scores_in(records):
    return [Scores.model_validate(json.loads(line)["scores"]) for line in records]
