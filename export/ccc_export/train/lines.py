"""Finds where each language's line lies, for the same share of false alarms in all of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import median

import numpy as np
from torch import Tensor

from ccc_core.events.languages import ENGLISH
from ccc_core.model.lines import OTHER_LANGUAGES
from ccc_export.data.example import Example
from ccc_export.model.heads import PostHead

_FEWEST_HARMLESS_POSTS = 40
# Where posts were found by their slurs, even the harmless ones look bad. A line that cleared nearly
# all of those would let most plain insults pass.
_FARTHEST = 1.25


def fit_lines(
    head: PostHead, posts: Iterable[Example], sentences: Mapping[str, Tensor], false_alarms: float
) -> dict[str, float] | None:
    """English keeps the head's own line. A language with too few real posts gets the middle one."""
    harmless = defaultdict(list)
    for post in posts:
        if post.language != ENGLISH and post.labels.get("abuse", 1) < 0.5:
            harmless[post.language].append(head(sentences[post.text])["abuse"].logit().item())
    lines = {
        # Weibull's rule aims at the share among new posts, which a small sample's own exceeds.
        language: np.quantile(logits, 1 - false_alarms, method="weibull").item()
        for language, logits in sorted(harmless.items())
        if len(logits) >= _FEWEST_HARMLESS_POSTS
    }
    if not lines:
        return None
    lines |= {OTHER_LANGUAGES: median(lines.values()), ENGLISH: 0}
    return {name: round(min(max(line, -_FARTHEST), _FARTHEST), 2) for name, line in lines.items()}
