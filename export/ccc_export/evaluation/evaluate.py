"""Scores labelled posts with a bundle, just as a worker would, and measures the result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_core.events.languages import ENGLISH
from ccc_core.model import OnnxScorer
from ccc_core.rollout.intervals import bootstrap
from ccc_export.data.corpus import CorpusPost, read_corpus
from ccc_export.data.files import has_only_toxicity, read_rated, read_toxicity
from ccc_export.data.posts import RatedPost, ToxicityPost
from ccc_export.data.sources import Sources, fingerprint
from ccc_export.data.splits import Part, part_of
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

Post = TypeVar("Post", RatedPost, ToxicityPost, CorpusPost)


def evaluate(
    scorer: OnnxScorer,
    sources: Sources,
    part: Part | None = None,
    hatecheck: Path | None = None,
    *,
    written: bool = False,
    threads: Path | None = None,
) -> Evaluation:
    provenance = scorer.manifest.model_dump_json(include={"provenance"})

    def select(
        paths: Sequence[Path], read: Callable[[list[Path], Markup], list[Post]]
    ) -> list[Post]:
        chosen: list[Post] = []
        for path in paths:
            posts, wanted = read([path], sources.markup), part
            if wanted is None and fingerprint(path) in provenance:
                say(f"{path.name} trained this bundle, so only its test part is used")
                wanted = "test"
            chosen += [post for post in posts if wanted in (None, _part(post))]
        if paths and not chosen:
            raise CccError(f"no post of {paths[0]} lies in the {part or 'test'} part")
        return chosen

    plain = [path for path in sources.rated if has_only_toxicity(path)]
    rated = select([path for path in sources.rated if path not in plain], read_rated)
    alone = select([*plain, *sources.toxicity], read_toxicity)
    figures = []
    for path in sources.corpus:
        figures += corpus_figures(scorer, select([path], _read_corpora))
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


def _read_corpora(paths: list[Path], markup: Markup) -> list[CorpusPost]:
    return [post for path in paths for post in read_corpus(path, markup, english_only=False)]


def _part(post: RatedPost | ToxicityPost | CorpusPost) -> Part:
    return post.part if isinstance(post, CorpusPost) else part_of(post)


def _judge_rated(scorer: OnnxScorer, posts: Sequence[RatedPost]) -> Section:
    labels = Labels.of(posts)
    delta, sensitivity, toxicity = _score(scorer, [post.text for post in posts])
    readings = (scorer.read(post.text, post.parent or None) for post in posts)
    priorities = [POLICY.thread_priority(each.scores, each.evidence) for each in readings]
    reviewed = np.array(priorities, dtype=float) >= scorer.sensitivity_threshold(
        POLICY.review_budget
    )
    top = np.argsort(-sensitivity)[:100]

    def measure(weight: Array) -> dict[str, float]:
        return {
            **sensitivity_metrics(replace(labels, weight=weight), delta, sensitivity),
            "reviewed": 100 * mean(reviewed, weight),
            "sensitive": 100 * mean(labels.sensitive, weight),
            "sensitive_in_top_100": 100 * mean(labels.sensitive[top], weight[top]),
            **toxicity_metrics(labels.s_oc, toxicity, weight),
        }

    return Section(posts=len(posts), measures=bootstrap(measure, labels.weight))


def _judge_toxicity(scorer: OnnxScorer, posts: Sequence[ToxicityPost]) -> Section:
    truth = np.array([post.toxicity for post in posts])
    _, _, toxicity = _score(scorer, [post.text for post in posts])
    measures = bootstrap(
        lambda w: toxicity_metrics(truth, toxicity, w), np.array([post.weight for post in posts])
    )
    return Section(posts=len(posts), measures=measures)


def _score(scorer: OnnxScorer, texts: Sequence[str]) -> Array:
    """A row for each of δ, sensitivity and toxicity, with NaN for an output the model lacks."""
    scores = map(scorer.score, with_progress(texts, "scoring"))
    return np.array([(s.delta, s.sensitivity, s.toxicity) for s in scores], dtype=float).T
