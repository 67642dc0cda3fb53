"""Runs the whole study and writes its report."""

from collections.abc import Mapping
from pathlib import Path

from ccc_core.model import OnnxScorer
from ccc_export.data.sources import Sources
from ccc_export.study.comparison import compare
from ccc_export.study.context_gain import ToxicityScorer, context_gain
from ccc_export.study.describe import describe
from ccc_export.study.findings import Findings
from ccc_export.study.plots import draw_plots
from ccc_export.study.report import render_report
from ccc_export.study.settings import SPLITS, StudySettings
from ccc_export.study.split import random_split


def local_scorer() -> dict[str, ToxicityScorer]:
    scorer = OnnxScorer()
    return {scorer.name: lambda text: scorer.score(text).toxicity}


def run_study(
    sources: Sources,
    settings: StudySettings,
    scorers: Mapping[str, ToxicityScorer],
    work: Path,
    out: Path,
) -> Findings:
    """Figure 5 gets a pair of curves for each of `scorers`, under its name."""
    posts, toxicity = sources.rated_posts(), sources.toxicity_posts()
    splits = [random_split(posts, toxicity, seed) for seed in range(SPLITS)]
    out.mkdir(parents=True, exist_ok=True)
    # No model that `ccc-model train` made has seen these, whatever files it was given.
    unseen = [post for post in posts if post.part == "test"]
    findings = Findings(
        settings=settings,
        files=sources.fingerprints(),
        data=describe(posts),
        context_gain={name: context_gain(unseen, scorer) for name, scorer in scorers.items()},
        systems=compare(splits, settings, sources.fingerprints(), work),
    )
    (out / "figures.json").write_text(findings.model_dump_json() + "\n", encoding="utf-8")
    draw_plots(findings, out)
    (out / "README.md").write_text(render_report(findings), encoding="utf-8")
    return findings
