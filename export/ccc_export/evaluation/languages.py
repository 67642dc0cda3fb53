"""Measures a bundle, and the detector, on a corpus file's posts in one other language."""

from collections.abc import Sequence

from ccc_core.model.scores import Scorer
from ccc_core.text.language import language_of
from ccc_export.data.corpus import CorpusPost
from ccc_export.evaluation.figures import Figure, percentage, roc_auc
from ccc_export.metrics import POLICY

_LONG_ENOUGH_TO_TELL = 30


def language_figures(scorer: Scorer, name: str, posts: Sequence[CorpusPost]) -> list[Figure]:
    """A file that rates only hate is measured by whether toxicity finds the hate."""
    is_rated = any(post.labels.get("toxicity", 1) < 0.5 for post in posts)
    label = "toxicity" if is_rated else "identity_attack"
    known = [post for post in posts if label in post.labels]
    shares = [post.labels[label] for post in known]
    scores = [scorer.score(post.text).toxicity for post in known]
    flags = [
        (share >= 0.5, score >= POLICY.toxicity_threshold)
        for share, score in zip(shares, scores, strict=True)
        if score is not None
    ]
    recognised = (
        language_of(post.text).code == post.language
        for post in posts
        if len(post.text) >= _LONG_ENOUGH_TO_TELL
    )
    return [
        *roc_auc(f"{name}: AUC of toxicity", shares, scores),
        *percentage(f"{name}: abusive posts flagged", (flag for bad, flag in flags if bad)),
        *percentage(f"{name}: other posts flagged", (flag for bad, flag in flags if not bad)),
        *percentage(f"{name}: language recognised", recognised),
    ]
