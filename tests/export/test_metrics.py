import math

import numpy as np
import pytest

from ccc_core.rollout.intervals import bootstrap
from ccc_export.metrics import Labels, auc, caught, mean, sensitivity_metrics, toxicity_metrics
from tests.export.tiny import rated

# From the highest rank down: sensitive, not, sensitive, not. The weights sum to 10.
POSTS = [
    rated("a", "", (1,), (0,), weight=1),
    rated("b", "", (0,), (0,), weight=2),
    rated("c", "", (1,), (0,), weight=1),
    rated("d", "", (0,), (0,), weight=6),
]
RANKING = np.array([0.9, 0.7, 0.5, 0.1])


def test_weighted_metrics_match_a_case_worked_by_hand():
    figures = sensitivity_metrics(Labels.of(POSTS), np.array([0.5, 0.5, 1, 0]), RANKING)
    assert figures == pytest.approx(
        {
            "mse": (0.25 + 2 * 0.25) / 10,
            "mse_ratio": 0.075 / (0.2 * 0.8),
            "mae": (0.5 + 2 * 0.5) / 10,
            "auc": 100 * (8 + 6) / 16,
            "aupr": 100 * (1 + 2 / 4) / 2,
            "flips_caught": 50,
        }
    )


def test_toxicity_metrics_match_a_case_worked_by_hand():
    labels = Labels.of(POSTS)
    assert toxicity_metrics(labels.s_oc, RANKING, labels.weight) == pytest.approx(
        {
            "toxicity_auc": 87.5,
            "toxicity_precision": 50,
            "toxicity_recall": 100,
            "toxicity_bias": (-0.1 + 1.4 - 0.5 + 0.6) / 10,
        }
    )


def test_a_constant_ranking_catches_flips_at_the_rate_of_chance():
    labels = Labels.of(POSTS)
    assert caught(labels.flip, np.zeros(4), labels.weight, np.array([0.1, 0.5])) == pytest.approx(
        [10, 50]
    )


def test_auc_of_one_class_is_unknown():
    assert math.isnan(auc(np.zeros(4), RANKING, np.ones(4)))


def test_bootstrap_gives_the_textbook_interval_of_a_mean():
    coins = np.tile([0.0, 1.0], 200)
    estimate = bootstrap(lambda weight: {"heads": mean(coins, weight)}, np.ones(400))["heads"]
    assert estimate.value == 0.5
    assert (estimate.low, estimate.high) == pytest.approx((0.451, 0.549), abs=0.008)
