"""A bundle that the first release made, beside the scores and routes that it gave there."""

import json
from pathlib import Path

import pytest

from ccc_core import Policy, Router, Scores
from ccc_core.model import OnnxScorer, recalibrate
from ccc_core.model.window_reader import _worst

FIXTURES = Path(__file__).parents[2] / "fixtures" / "version_1"


def reason_today(released):
    """That release guessed from δ what the parent would do. This model never reads one."""
    if not released["reason"].startswith("may_be_"):
        return released["reason"]
    return "toxic" if released["scores"]["toxicity"] >= 0.5 else "context_sensitive"


def test_it_gives_its_released_name_scores_and_routes():
    released = list(map(json.loads, (FIXTURES / "bundle-routes.jsonl").read_text().splitlines()))
    policy = Policy(review_budget=0.3, toxicity_threshold=0.5)
    router = Router(OnnxScorer(FIXTURES / "bundle"), policy)
    decisions = router.route(each["event"] for each in released)
    for expected in released:
        actual = decisions[expected["event"]["id"]]
        assert (actual.model, actual.route) == (expected["model"], expected["route"])
        assert actual.reason == reason_today(expected)
        assert actual.scores.by_name() == pytest.approx(expected["scores"], abs=1e-3)


def test_recalibrated_it_stays_in_format_1(tmp_path):
    recalibrate(FIXTURES / "bundle", [rank / 500 for rank in range(500)], tmp_path / "ours")
    assert OnnxScorer(tmp_path / "ours").manifest.format_version == 1


def test_a_post_takes_its_most_sensitive_window_and_its_highest_toxicity():
    names, windows = ("delta", "sensitivity", "toxicity"), [(0.1, 0.2, 0.9), (-0.3, 0.6, 0.4)]
    scores = _worst([dict(zip(names, window, strict=True)) for window in windows])
    assert scores == Scores(delta=-0.3, sensitivity=0.6, toxicity=0.9)
