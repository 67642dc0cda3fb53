"""Measures a bundle on whichever labels a corpus file has."""

import random
from collections.abc import Sequence

from ccc_core.events.languages import ENGLISH
from ccc_core.model.scores import Scorer
from ccc_export.data.corpus import CorpusPost
from ccc_export.evaluation.figures import Figure, percentage, roc_auc
from ccc_export.evaluation.languages import language_figures
from ccc_export.evaluation.routes import decide
from ccc_export.thread.outputs import ATTRIBUTES


def corpus_figures(scorer: Scorer, posts: Sequence[CorpusPost]) -> list[Figure]:
    figures = []
    for language, kind in sorted({(post.language, post.kind) for post in posts}):
        chosen = [post for post in posts if (post.language, post.kind) == (language, kind)]
        is_english = language == ENGLISH
        name = ", ".join(filter(None, [posts[0].source, "" if is_english else language, kind]))
        figures += _in_context(scorer, name, chosen)
        figures += (_alone if is_english else language_figures)(scorer, name, chosen)
    return figures


def _in_context(scorer: Scorer, name: str, posts: Sequence[CorpusPost]) -> list[Figure]:
    """The two other readings show how much of the first is owed to the parent."""
    replies = [post for post in posts if post.parent and "in_context" in post.labels]
    texts, parents = [post.text for post in replies], [post.parent for post in replies]
    strangers = random.Random(0).sample(parents, len(parents))
    true = [each.scores for each in decide(scorer, zip(texts, parents, strict=True))]
    shuffled = [each.scores for each in decide(scorer, zip(texts, strangers, strict=True))]
    labels = [post.labels["in_context"] for post in replies]
    return [
        *roc_auc(f"{name}: AUC of in_context", labels, [each.in_context for each in true]),
        *roc_auc(f"{name}: with parents shuffled", labels, [each.in_context for each in shuffled]),
        *roc_auc(f"{name}: with toxicity in its place", labels, [each.toxicity for each in true]),
    ]


def _alone(scorer: Scorer, name: str, posts: Sequence[CorpusPost]) -> list[Figure]:
    outputs = ("toxicity", *ATTRIBUTES)
    posts = [post for post in posts if post.labels.keys() & {*outputs, "perspective"}]
    read = [(post.labels, scorer.score(post.text).by_name()) for post in posts]
    figures = []
    for output in outputs:
        known = [
            (labels[output], scores.get(output)) for labels, scores in read if output in labels
        ]
        shares, estimates = [share for share, _ in known], [estimate for _, estimate in known]
        figures += roc_auc(f"{name}: AUC of {output}", shares, estimates)
    compared = [
        (labels["perspective"], scores["toxicity"] > 0.8)
        for labels, scores in read
        if "perspective" in labels and "toxicity" in scores
    ]
    return [
        *figures,
        *percentage(
            f"{name}: over 0.8, of Perspective's over 0.8",
            (ours for theirs, ours in compared if theirs > 0.8),
        ),
        *percentage(
            f"{name}: over 0.8, of Perspective's under 0.5",
            (ours for theirs, ours in compared if theirs < 0.5),
        ),
    ]
