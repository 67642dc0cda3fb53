"""95% intervals."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Array = NDArray[np.float64]

RESAMPLES = 500
Z = 1.96


class Estimate(BaseModel):
    value: float
    low: float
    high: float


def bootstrap(measure: Callable[[Array], dict[str, float]], weight: Array) -> dict[str, Estimate]:
    """95% intervals for the measures that these posts can give.

    Drawing a post twice is the same as doubling its weight, so only the weights are resampled.
    """
    rng = np.random.default_rng(0)
    draws = rng.multinomial(len(weight), np.full(len(weight), 1 / len(weight)), RESAMPLES)
    resampled = [measure(weight * counts) for counts in draws]
    estimates = {}
    for name, value in measure(weight).items():
        if not np.isnan(value):
            low, high = np.nanpercentile([figures[name] for figures in resampled], [2.5, 97.5])
            estimates[name] = Estimate(value=value, low=low, high=high)
    return estimates


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * size)
    spread = Z * math.sqrt(share * (1 - share) / size + (Z / (2 * size)) ** 2)
    scale = 1 + Z**2 / size
    return max(0, centre - spread) / scale, min((centre + spread) / scale, 1)
