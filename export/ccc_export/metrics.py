"""Weighted measures of how well a model finds the posts whose toxicity depends on context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from ccc_core.routing.policy import Policy
from ccc_export.data.example import Example

Array = NDArray[np.float64]

POLICY = Policy()
# Flips are counted among this share of the posts, as in the paper.
TOP_SHARE = 0.1


@dataclass(frozen=True)
class Labels:
    delta: Array
    s_oc: Array
    s_ic: Array
    sensitive: Array
    flip: Array
    weight: Array

    @classmethod
    def of(cls, posts: Sequence[Example]) -> Self:
        names = ("delta", "toxicity", "s_ic", "sensitivity", "flip")
        rows = [[*(post.labels[name] for name in names), post.weight] for post in posts]
        return cls(*np.array(rows, float).T)


def mean(values: Array | NDArray[np.bool_], weight: Array) -> float:
    return float((values * weight).sum() / weight.sum()) if weight.sum() else np.nan


def auc(truth: Array, ranking: Array, weight: Array) -> float:
    if not 0 < mean(truth, weight) < 1:
        return np.nan
    return 100 * float(roc_auc_score(truth, ranking, sample_weight=weight))


def aupr(truth: Array, ranking: Array, weight: Array) -> float:
    if not mean(truth, weight) > 0:
        return np.nan
    return 100 * float(average_precision_score(truth, ranking, sample_weight=weight))


def caught(truth: Array, ranking: Array, weight: Array, budgets: Array) -> Array:
    """The percentage of true posts among each share read from the top. Ties are read evenly."""
    if not mean(truth, weight) > 0:
        return np.full(len(budgets), np.nan)
    _, rank = np.unique(-ranking, return_inverse=True)
    read = np.append(0, np.bincount(rank, weight).cumsum())
    found = np.append(0, np.bincount(rank, weight * truth).cumsum())
    return np.asarray(np.interp(budgets, read / read[-1], 100 * found / found[-1]))


def sensitivity_metrics(labels: Labels, delta: Array, ranking: Array) -> dict[str, float]:
    """NaN stands for a measure that these posts cannot give, such as AUC with one class."""
    weight = labels.weight
    squared_error = mean((delta - labels.delta) ** 2, weight)
    variance = mean((labels.delta - mean(labels.delta, weight)) ** 2, weight)
    budget = np.array([TOP_SHARE])
    return {
        "mse": squared_error,
        "mse_ratio": squared_error / variance if variance else np.nan,
        "mae": mean(abs(delta - labels.delta), weight),
        "aupr": aupr(labels.sensitive, ranking, weight),
        "auc": auc(labels.sensitive, ranking, weight),
        "flips_caught": float(caught(labels.flip, ranking, weight, budget)[0]),
    }


def toxicity_metrics(share: Array, predicted: Array, weight: Array) -> dict[str, float]:
    """Toxic means that half the raters or more said so, as in Civil Comments."""
    if np.isnan(predicted).any():
        return {}
    toxic, flagged = (share >= 0.5).astype(float), predicted >= 0.5
    return {
        "toxicity_auc": auc(toxic, predicted, weight),
        "toxicity_precision": 100 * mean(toxic, weight * flagged),
        "toxicity_recall": 100 * mean(flagged, weight * toxic),
        "toxicity_bias": mean(predicted - share, weight),
    }
