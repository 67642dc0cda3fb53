"""The paper's data study: what the ratings themselves show."""

from collections import Counter
from collections.abc import Sequence
from math import comb

import numpy as np
from pydantic import BaseModel

from ccc_export.data.example import MARGIN, Example
from ccc_export.metrics import Array, Labels, mean

THRESHOLDS = [step / 10 for step in range(10)]


class Histogram(BaseModel):
    edges: list[float]
    percentages: list[float]


class DataStudy(BaseModel):
    posts: int
    total_weight: float
    percentages: dict[str, float]
    correlation_of_delta_with_s_oc: float
    histograms: dict[str, Histogram]
    posts_by_threshold: list[float]


def describe(posts: Sequence[Example]) -> DataStudy:
    labels = Labels.of(posts)
    delta, weight = labels.delta, labels.weight
    agreement = pairwise_agreement(posts)
    shares = {
        "delta_zero": mean(abs(delta) <= MARGIN, weight),
        "delta_positive": mean(delta > MARGIN, weight),
        "delta_negative": mean(delta < -MARGIN, weight),
        "same_verdict": 1 - mean(labels.flip, weight),
        "agreement": agreement,
        # Free-marginal kappa: with two verdicts, chance agreement is a half.
        "kappa": 2 * agreement - 1,
        "sensitive": mean(labels.sensitive, weight),
        "sensitive_one_sided": mean(labels.sensitive * (delta > 0), weight),
    }
    covariance = np.cov(delta, labels.s_oc, aweights=weight)
    lengths, tenths = np.linspace(0, 1050, 22), np.arange(-10.5, 11) / 10
    post_lengths, parent_lengths = np.array([(len(p.text), len(p.parent)) for p in posts]).T
    return DataStudy(
        posts=len(posts),
        total_weight=weight.sum(),
        percentages={name: 100 * share for name, share in shares.items()},
        correlation_of_delta_with_s_oc=covariance[0, 1] / np.sqrt(covariance.diagonal().prod()),
        histograms={
            "post": _histogram(post_lengths, weight, lengths),
            "parent": _histogram(parent_lengths, weight, lengths),
            "s_oc": _histogram(labels.s_oc, weight, tenths[10:]),
            "s_ic": _histogram(labels.s_ic, weight, tenths[10:]),
            "delta": _histogram(delta, weight, tenths),
        },
        posts_by_threshold=[weight[abs(delta) >= t - MARGIN].sum() for t in THRESHOLDS],
    )


def pairwise_agreement(posts: Sequence[Example]) -> float:
    """The share of pairs of a post's in-context raters who agree, averaged over posts."""
    panels = [(post.ratings.in_context, post.weight) for post in posts if post.ratings]
    rows = [
        (sum(comb(count, 2) for count in Counter(panel).values()) / comb(len(panel), 2), weight)
        for panel, weight in panels
        if len(panel) > 1
    ]
    return mean(*np.array(rows).reshape(-1, 2).T)


def _histogram(values: Array, weight: Array, edges: Array) -> Histogram:
    mass, _ = np.histogram(values.clip(edges[0], edges[-1]), edges, weights=weight)
    return Histogram(edges=edges.tolist(), percentages=(100 * mass / weight.sum()).tolist())
