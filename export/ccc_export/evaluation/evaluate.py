"""Scores labelled posts with a bundle, just as a worker would, and measures the result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_core.events.languages import ENGLISH
from ccc_core.model import OnnxScorer
from ccc_core.rollout.intervals import bootstrap
from ccc_export.data.example import Example, Part
from ccc_export.data.reader import LABEL_COLUMNS, fingerprint, read_examples
from ccc_export.data.written import Written
from ccc_export.evaluation.bias import flags_by_group, hatecheck_figures, judge_hatecheck
from ccc_export.evaluation.corpus import corpus_figures
from ccc_export.evaluation.result import Evaluation, Section
from ccc_export.evaluation.routes import thread_figures, written_figures
from ccc_export.metrics import (
    POLICY,
    Array,
    Labels,
    mean,
    sensitivity_metrics,
    toxicity_metrics,
)
from ccc_export.progress import say, with_progress

_RATED_ALONE = {"toxicity", "confirming"}


def evaluate(
    scorer: OnnxScorer,
    pooled: Sequence[Path],
    apart: Sequence[Path] = (),
    markup: Markup = "plain",
    part: Part | None = None,
    hatecheck: Path | None = None,
    *,
    written: bool = False,
    threads: Path | None = None,
) -> Evaluation:
    """Ratings and toxicity in `pooled` are measured together. Any other label goes file by file."""
    provenance = scorer.manifest.model_dump_json(include={"provenance"})
    rated, alone, figures = list[Example](), list[Example](), []
    for path in (*pooled, *apart):
        wanted = part
        if wanted is None and fingerprint(path) in provenance:
            say(f"{path.name} trained this bundle, so only its test part is used")
            wanted = "test"
        if not (posts := [post for post in read_examples(path, markup) if post.labels]):
            raise CccError(f"{path} has no post with any of {', '.join(LABEL_COLUMNS)}")
        if not (posts := [post for post in posts if wanted in (None, post.part)]):
            raise CccError(f"no post of {path} lies in the {wanted} part")
        if path in pooled and all(post.ratings for post in posts):
            rated += posts
        elif path in pooled and all(post.labels.keys() <= _RATED_ALONE for post in posts):
            alone += posts
        else:
            figures += corpus_figures(scorer, posts)
    if written:
        for language in scorer.languages:
            found = written_figures(scorer, Written(part or "test", language))
            prefix = "" if language == ENGLISH else f"{language}: "
            figures += [each.model_copy(update={"name": prefix + each.name}) for each in found]
    if threads:
        figures += thread_figures(scorer, threads)
    cases = judge_hatecheck(scorer, hatecheck) if hatecheck else []
    return Evaluation(
        model=scorer.name,
        rated=_judge_rated(scorer, rated) if rated else None,
        toxicity=_judge_toxicity(scorer, alone) if alone else None,
        figures=figures + hatecheck_figures(cases),
        hatecheck=flags_by_group(cases) or None,
    )


def _judge_rated(scorer: OnnxScorer, posts: Sequence[Example]) -> Section:
    labels = Labels.of(posts)
    delta, sensitivity, toxicity = _score(scorer, [post.text for post in posts])
    readings = (scorer.read(post.text, post.parent or None) for post in posts)
    priorities = [POLICY.thread_priority(each.scores, each.evidence) for each in readings]
    reviewed = np.array(priorities, dtype=float) >= scorer.sensitivity_threshold(
        POLICY.review_budget
    )
    top = np.argsort(-sensitivity)[:100]

    def measure(weight: Array) -> dict[str, float]:
        if np.isnan([delta, sensitivity]).any():
            return toxicity_metrics(labels.s_oc, toxicity, weight)
        return {
            **sensitivity_metrics(replace(labels, weight=weight), delta, sensitivity),
            "reviewed": 100 * mean(reviewed, weight),
            "sensitive": 100 * mean(labels.sensitive, weight),
            "sensitive_in_top_100": 100 * mean(labels.sensitive[top], weight[top]),
            **toxicity_metrics(labels.s_oc, toxicity, weight),
        }

    return Section(posts=len(posts), measures=bootstrap(measure, labels.weight))


def _judge_toxicity(scorer: OnnxScorer, posts: Sequence[Example]) -> Section:
    truth = np.array([post.labels["toxicity"] for post in posts])
    _, _, toxicity = _score(scorer, [post.text for post in posts])
    measures = bootstrap(
        lambda w: toxicity_metrics(truth, toxicity, w), np.array([post.weight for post in posts])
    )
    return Section(posts=len(posts), measures=measures)


def _score(scorer: OnnxScorer, texts: Sequence[str]) -> Array:
    """A row for each of δ, sensitivity and toxicity, with NaN for an output the model lacks."""
    scores = map(scorer.score, with_progress(texts, "scoring"))
    return np.array([(s.delta, s.sensitivity, s.toxicity) for s in scores], dtype=float).T
