"""Fits a forum's head: a logistic regression that starts from the model's own score.

Every weight is drawn toward 0, so with little evidence the score stays as it was.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from ccc_core.model.own_line import BUCKETS, Clues, OwnLine, logit, term_value
from ccc_core.model.runtime import Floats
from ccc_core.rollout.intervals import Array

LABELS_FOR_A_LINE = 50
"""From this many, a community has its own."""
# A rarer term would tell more about one post than about the forum.
_POSTS_FOR_A_TERM = 3
_UNSHOWN_PERCENT = 1


class Lesson(NamedTuple):
    clues: Clues
    community: str
    target: float
    weight: float
    is_anchor: bool = False
    """Nobody judged it, and its target is the score that it has."""


class Freedom(NamedTuple):
    """How far each part may move a typical post's logit, as the variance of its prior."""

    features: float
    words: float
    parent: float
    slope: float = 0.1
    bias: float = 4
    community: float = 1


# Cautious, usual, two for a forum with a jargon, and one for a forum where parents decide.
FREEDOMS = (
    Freedom(0.3, 0.5, 0.05),
    Freedom(1.5, 3, 0.2),
    Freedom(1.5, 12, 0.2),
    Freedom(1.5, 50, 0.2),
    Freedom(1.5, 3, 5),
)


def fit(lessons: Sequence[Lesson], freedom: Freedom) -> OwnLine:
    before = np.array([logit(each.clues.reading.scores.in_thread) for each in lessons])
    width = len(lessons[0].clues.features)
    post, post_mean, post_scale = _standard([each.clues.features for each in lessons], width)
    parent, parent_mean, parent_scale = _standard([each.clues.parent for each in lessons], width)
    terms, words = _terms(lessons)
    communities = _with_a_line(lessons)
    blocks = [
        (post, freedom.features / width),
        (parent, freedom.parent / width),
        (words, freedom.words / max(words.power(2).sum() / len(lessons), 1)),
        (before[:, None], freedom.slope),
        (np.ones((len(lessons), 1)), freedom.bias),
        (np.array([each.community for each in lessons])[:, None] == communities, freedom.community),
    ]
    scaled = [sparse.csr_array(block) * variance**0.5 for block, variance in blocks]
    found = _regress(sparse.hstack(scaled, format="csr"), before, lessons)
    ends = np.cumsum([each.shape[1] for each in scaled])[:-1]
    of_post, of_parent, of_words, slope, bias, shifts = (
        part * variance**0.5
        for part, (_, variance) in zip(np.split(found, ends), blocks, strict=True)
    )
    table = np.zeros(BUCKETS, np.float32)
    table[terms] = of_words
    judged = before[[not each.is_anchor for each in lessons]]
    return OwnLine(
        post=(of_post / post_scale).astype(np.float32),
        parent=(of_parent / parent_scale).astype(np.float32),
        words=table,
        slope=slope.item(),
        bias=float(bias.item() - post_mean @ (of_post / post_scale)),
        reply_bias=float(-parent_mean @ (of_parent / parent_scale)),
        shown_from=float(np.percentile(judged, _UNSHOWN_PERCENT)),
        communities=dict(zip(communities.tolist(), shifts.tolist(), strict=True)),
    )


def _regress(design: sparse.csr_array, before: Array, lessons: Sequence[Lesson]) -> Array:
    targets = np.array([each.target for each in lessons])
    weights = np.array([each.weight for each in lessons])
    transposed = design.T.tocsr()

    def loss(point: Array) -> tuple[float, Array]:
        logits = before + design @ point
        misfit = weights @ (np.logaddexp(0, logits) - targets * logits)
        slopes = transposed @ (weights * (expit(logits) - targets))
        return misfit + point @ point / 2, slopes + point

    start, limits = np.zeros(design.shape[1]), {"maxiter": 300, "ftol": 1e-6}
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=limits).x)


def _standard(rows: Sequence[Floats | None], width: int) -> tuple[Array, Array, Array]:
    """Columns about 0, their means and their scales. A row that is absent is the mean."""
    given = [each for each in rows if each is not None]
    known = np.array(given, float) if given else np.zeros((1, width))
    mean, spread = known.mean(axis=0), known.std(axis=0)
    # A feature that hardly varies here may vary elsewhere, and must not get a huge weight.
    scale = spread + 0.1 * spread.mean() + 0.01
    return (np.array([mean if each is None else each for each in rows]) - mean) / scale, mean, scale


def _terms(lessons: Sequence[Lesson]) -> tuple[np.ndarray, sparse.csr_array]:
    """The buckets that enough posts have, and a column for each."""
    each_posts = [each.clues.terms for each in lessons]
    sizes, buckets = list(map(len, each_posts)), np.concatenate(each_posts)
    values = np.repeat(list(map(term_value, each_posts)), sizes)
    every = sparse.csr_array((values, buckets, np.cumsum([0, *sizes])), (len(lessons), BUCKETS))
    common = np.flatnonzero(np.bincount(buckets) >= _POSTS_FOR_A_TERM)
    return common, every[:, common]


def _with_a_line(lessons: Sequence[Lesson]) -> np.ndarray:
    """If all posts are of one community, the forum's line is that community's."""
    counts = Counter(each.community for each in lessons if not each.is_anchor)
    names = [name for name, count in counts.items() if name and count >= LABELS_FOR_A_LINE]
    return np.array(sorted(names) if len(counts) > 1 else [], str)
