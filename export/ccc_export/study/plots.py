"""The report's plots."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccc_export.study.comparison import BUDGETS
from ccc_export.study.describe import THRESHOLDS
from ccc_export.study.findings import Findings, mean_and_error

_HISTOGRAMS = {
    "lengths": ("characters", {"post": "post", "parent": "parent"}),
    "toxicity": ("share of raters who say toxic", {"s_oc": "alone", "s_ic": "with the parent"}),
    "delta": ("δ", {"delta": "toxicity alone minus toxicity with the parent"}),
}


def draw_plots(findings: Findings, out: Path) -> None:
    for name, (quantity, series) in _HISTOGRAMS.items():
        with _plot(out / f"{name}.png", quantity, "% of posts") as axes:
            for key, label in series.items():
                bars = findings.data.histograms[key]
                axes.stairs(bars.percentages, bars.edges, label=label, fill=True, alpha=0.55)

    with _plot(out / "thresholds.png", "t", "posts, by weight") as axes:
        axes.plot(THRESHOLDS, findings.data.posts_by_threshold, "o-", label="|δ| ≥ t")

    with _plot(out / "context-gain.png", "t, over posts with |δ| ≥ t", "MAE against s_ic") as axes:
        for scorer, rows in findings.context_gain.items():
            thresholds = [row.threshold for row in rows]
            axes.plot(thresholds, [row.alone for row in rows], "o-", label=f"{scorer}, alone")
            label = f"{scorer}, with the parent"
            axes.plot(thresholds, [row.with_parent for row in rows], "s--", label=label)

    with _plot(out / "flips.png", "% of threads read", "% of flips caught") as axes:
        for place, (system, trials) in enumerate(findings.systems.items()):
            by_budget = zip(*(trial.flips_caught_by_budget for trial in trials), strict=True)
            curve = [mean_and_error(values)[0] for values in by_budget]
            axes.plot(100 * BUDGETS, curve, ":" if place < 5 else "-", label=system)


@contextmanager
def _plot(path: Path, x_label: str, y_label: str) -> Iterator[Axes]:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    yield axes
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    figure.savefig(path, dpi=100)
