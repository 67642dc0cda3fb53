"""How well scores and flags agree with moderators. Each post counts by its weight."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccc_core.rollout.intervals import Array, Estimate, Z, wilson

Mask = NDArray[np.bool_]


class Judgements(NamedTuple):
    removed: Mask
    weight: Array
    """It is 0 for a post that nobody judged."""

    def among(self, chosen: Mask) -> "Judgements":
        return Judgements(self.removed[chosen], self.weight[chosen])

    def recall(self, flagged: Mask) -> Estimate | None:
        return _share(flagged, self.weight * self.removed)

    def precision(self, flagged: Mask) -> Estimate | None:
        return _share(self.removed, self.weight * flagged)

    def auc(self, scores: Array) -> Estimate | None:
        """With DeLong's interval. A tie counts half."""
        bad, good = self.weight * self.removed, self.weight * ~self.removed
        if not (bad.any() and good.any()):
            return None
        ranks = np.unique(scores, return_inverse=True)[1]
        over_good, under_bad = _share_below(ranks, good), 1 - _share_below(ranks, bad)
        value = float(np.average(over_good, weights=bad))
        variance = sum(
            np.average((places - value) ** 2, weights=weight) / _effective_size(weight)
            for places, weight in ((over_good, bad), (under_bad, good))
        )
        spread = Z * math.sqrt(variance)
        return Estimate(value=value, low=max(value - spread, 0), high=min(value + spread, 1))

    def beyond_chance(self, scores: Array) -> float:
        """By how many standard errors the AUC exceeds that of shuffled labels."""
        if not (found := self.auc(scores)):
            return 0
        bad, good = (_effective_size(self.weight * each) for each in (self.removed, ~self.removed))
        return (found.value - 0.5) / math.sqrt((bad + good + 1) / (12 * bad * good))

    def log_loss(self, chances: Array) -> float:
        of_the_truth = np.where(self.removed, chances, 1 - chances).clip(1e-4)
        return float(np.average(-np.log(of_the_truth), weights=self.weight))


def _share(counted: Mask, weight: Array) -> Estimate | None:
    if not weight.any():
        return None
    value = float(np.average(counted, weights=weight))
    low, high = wilson(value, _effective_size(weight))
    return Estimate(value=value, low=low, high=high)


def _share_below(ranks: NDArray[np.intp], weight: Array) -> Array:
    at_each = np.bincount(ranks, weight) / weight.sum()
    return np.asarray((at_each.cumsum() - at_each / 2)[ranks], float)


def _effective_size(weight: Array) -> float:
    """Kish's: how many posts of equal weight would be as telling."""
    return float(weight.sum() ** 2 / (weight @ weight))
