"""How many posts each `abuse_threshold` would flag."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from ccc_core.rollout.intervals import Array

STEPS = 1000
"""Thresholds go by thousandths. A post at this step is flagged under all of them."""


def step_of(score: float) -> int:
    """The highest threshold, in thousandths, that the score reaches."""
    return min(round(score * 10**6) * STEPS // 10**6, STEPS - 1)


class Load(NamedTuple):
    flagged: Array
    """At each step's threshold."""

    @classmethod
    def of(cls, steps: Iterable[int], weights: Iterable[float]) -> Self:
        at_each = np.bincount(np.fromiter(steps, int), np.fromiter(weights, float), STEPS + 1)
        return cls(at_each[::-1].cumsum()[::-1].astype(float))

    def nearest(self, flags: float) -> int:
        """Of the steps that come as near, the one closest to the default threshold."""
        misses = np.abs(self.flagged[1:] - flags)
        steps = np.flatnonzero(misses == misses.min()) + 1
        return int(steps[np.abs(steps - STEPS // 2).argmin()])

    def highest_with(self, share: float) -> int:
        """The strictest step that flags this share of all, or else the loosest."""
        enough = self.flagged[1:] >= share * self.flagged[0] * (1 - 1e-9)
        return max(int(enough.sum()), 1)
