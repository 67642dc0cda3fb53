"""Turns a review budget into a sensitivity threshold that does not depend on the stream."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccc_core.errors import CccError
from ccc_core.model.bundle import Bundle
from ccc_core.model.manifest import Quantiles

# With 500 replies a 10% budget has a standard error of 1.3 points.
MIN_CALIBRATION_REPLIES = 500
RANKS = np.linspace(0, 1, 201)


def measure_quantiles(
    sensitivities: Sequence[float], weights: Sequence[float], source: str
) -> Quantiles:
    order = np.argsort(sensitivities)
    mass = np.asarray(weights, dtype=float)[order]
    ranks = (mass.cumsum() - mass / 2) / mass.sum()
    values = np.interp(RANKS, ranks, np.asarray(sensitivities)[order])
    return Quantiles(source=source, replies=len(order), values=values.round(7).tolist())


def threshold(quantiles: Quantiles, review_budget: float) -> float:
    """A budget of 0 reviews no reply and 1 reviews all, even beyond the range that was seen."""
    if review_budget <= 0:
        return math.inf
    if review_budget >= 1:
        return -math.inf
    share, step = math.modf((1 - review_budget) * (len(quantiles.values) - 1))
    nearest = quantiles.values[int(step) : int(step) + 2]
    return nearest[0] + share * (nearest[-1] - nearest[0])


def recalibrate(bundle_dir: Path, sensitivities: Sequence[float], out_dir: Path) -> None:
    """Write a copy of a bundle whose quantiles are those of a forum's own replies."""
    if len(sensitivities) < MIN_CALIBRATION_REPLIES:
        raise CccError(
            f"calibration needs at least {MIN_CALIBRATION_REPLIES} replies, "
            f"and got {len(sensitivities)}"
        )
    if min(sensitivities) == max(sensitivities):
        raise CccError("calibration needs varied replies, and these all have the same score")
    bundle = Bundle.read(bundle_dir)
    source = f"own traffic, recalibrated from {bundle.manifest.name}"
    quantiles = measure_quantiles(sensitivities, [1.0] * len(sensitivities), source)
    manifest = bundle.manifest.model_copy(update={"quantiles": quantiles})
    replace(bundle, manifest=manifest).write(out_dir)
