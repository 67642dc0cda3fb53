"""`python -m tests.benchmarks RATED MODERATED LEARNT`: speed beside quality, and the docs' plot."""

import json
import random
import sys
from pathlib import Path

from matplotlib.figure import Figure

from ccc_export.data.reader import read_examples
from tests.benchmarks import model_speed
from tests.benchmarks.rig import unseen_posts
from tests.support import ROOT

POSTS, OF_EACH_VERDICT = 600, 150


def plot(figures, path):
    systems = figures["systems"]
    figure = Figure(figsize=(7.5, 2.8), layout="constrained")
    axes = figure.subplots()
    rates = [each["posts_per_cpu_second"] for each in systems.values()]
    bars = axes.barh(list(systems), rates, color=["#999"] * (len(systems) - 1) + ["#26a"])
    label = "{posts_per_cpu_second:.0f} ({times_baseline:.1f}×), AUC {removal_auc:.1f}"
    axes.bar_label(bars, [label.format_map(each) for each in systems.values()], padding=4)
    axes.set(xlabel=f"Posts per CPU-second, one thread, {figures['processor']['name']}")
    axes.margins(x=0.45)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def of_both_verdicts(posts):
    posts = random.Random(0).sample(posts, len(posts))
    verdicts = ([post for post in posts if post.labels.get("removed") == each] for each in (0, 1))
    return [post for some in verdicts for post in some[:OF_EACH_VERDICT]]


rated, moderated, learnt = map(Path, sys.argv[1:])
results = model_speed.measure(
    unseen_posts(rated)[:POSTS],
    of_both_verdicts(unseen_posts(moderated, "markdown")),
    [post for post in read_examples(learnt, "markdown") if post.part == "train"],
)
print(json.dumps(results, indent=2))
plot(results, ROOT / "docs" / "images" / "speed.png")
