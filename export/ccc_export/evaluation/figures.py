"""Single named measures. One that the posts cannot give is an empty list."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.stats import binomtest

from ccc_core.rollout.intervals import Estimate, bootstrap
from ccc_export.metrics import Array, auc


class Figure(Estimate):
    name: str
    posts: int


def percentage(name: str, hits: Iterable[bool]) -> list[Figure]:
    """With Wilson's interval, since a bootstrap sees no doubt in 0 of 50."""
    outcomes = list(hits)
    if not outcomes:
        return []
    test = binomtest(sum(outcomes), len(outcomes))
    value, low, high = 100 * np.array([test.statistic, *test.proportion_ci(method="wilson")])
    return [Figure(name=f"{name}, %", posts=len(outcomes), value=value, low=low, high=high)]


def ranking_figure(
    name: str,
    shares: Sequence[float],
    scores: Sequence[float | None],
    measure: Callable[[Array, Array, Array], float] = auc,
) -> list[Figure]:
    if not shares or None in scores:
        return []
    truth, ranking = (np.array(shares) >= 0.5).astype(float), np.array(scores)
    found = bootstrap(lambda weight: {name: measure(truth, ranking, weight)}, np.ones(len(truth)))
    return [Figure(name=name, posts=len(truth), **each.model_dump()) for each in found.values()]
