"""`python -m tests.benchmarks RATED.csv`: speed beside quality, and the plot of the docs."""

import json
import sys

from matplotlib.figure import Figure

from tests.benchmarks import model_speed
from tests.benchmarks.rig import unseen_posts
from tests.support import ROOT

POSTS = 600


def plot(figures, path):
    systems = figures["systems"]
    figure = Figure(figsize=(7.5, 2.4), layout="constrained")
    axes = figure.subplots()
    rates = [each["posts_per_cpu_second"] for each in systems.values()]
    bars = axes.barh(list(systems), rates, color=["#999"] * (len(systems) - 1) + ["#26a"])
    label = "{posts_per_cpu_second:.0f} ({times_baseline:.1f}×), AUC {toxicity_auc:.1f}"
    axes.bar_label(bars, [label.format_map(each) for each in systems.values()], padding=4)
    axes.set(xlabel=f"Posts per CPU-second, one thread, {figures['processor']['name']}")
    axes.margins(x=0.45)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


results = model_speed.measure(unseen_posts(sys.argv[1])[:POSTS])
print(json.dumps(results, indent=2))
plot(results, ROOT / "docs" / "images" / "speed.png")
