"""The paper's figure 5: does a toxicity scorer do better when it is shown the parent?"""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel

from ccc_export.data.example import MARGIN, Example
from ccc_export.metrics import Labels, mean
from ccc_export.progress import with_progress
from ccc_export.study.describe import THRESHOLDS

ToxicityScorer = Callable[[str], float | None]


class ErrorsAtThreshold(BaseModel):
    """MAE against s_ic, over the posts with |δ| at or above the threshold."""

    threshold: float
    posts: int
    alone: float
    with_parent: float


def context_gain(posts: Sequence[Example], scorer: ToxicityScorer) -> list[ErrorsAtThreshold]:
    """A post that the scorer declines either way is left out of both errors."""
    labels = Labels.of(posts)
    pairs = [
        (scorer(post.text), scorer(f"{post.parent}\n{post.text}"))
        for post in with_progress(posts, "scoring toxicity")
    ]
    errors = abs(np.array(pairs, dtype=float).reshape(-1, 2) - labels.s_ic[:, None])
    scored = ~np.isnan(errors).any(axis=1)
    return [
        ErrorsAtThreshold(
            threshold=threshold,
            posts=rows.sum(),
            alone=mean(errors[rows, 0], labels.weight[rows]),
            with_parent=mean(errors[rows, 1], labels.weight[rows]),
        )
        for threshold in THRESHOLDS
        if (rows := scored & (abs(labels.delta) >= threshold - MARGIN)).any()
    ]
