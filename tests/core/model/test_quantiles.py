import numpy as np
import pytest

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer, recalibrate
from ccc_core.model.quantiles import measure_quantiles, threshold

TRAFFIC = np.linspace(0, 0.5, 1000).tolist()


def test_recalibration_moves_the_threshold_and_the_name_but_no_score(default_scorer, tmp_path):
    recalibrate(DEFAULT_BUNDLE, TRAFFIC, tmp_path / "ours")
    scorer = OnnxScorer(tmp_path / "ours")
    for budget in (0.01, 0.1, 0.333):
        reviewed = np.mean(np.array(TRAFFIC) >= scorer.sensitivity_threshold(budget))
        assert reviewed == pytest.approx(budget, abs=0.001)
    assert scorer.name != default_scorer.name
    assert scorer.score("Hello there") == default_scorer.score("Hello there")


def test_quantiles_follow_the_weights():
    # The lower half of the range holds nine tenths of the weight.
    quantiles = measure_quantiles(TRAFFIC, [9] * 500 + [1] * 500, "test")
    assert threshold(quantiles, 0.1) == pytest.approx(0.25, abs=0.001)


def test_the_extreme_budgets_review_nothing_and_everything(default_scorer):
    assert default_scorer.sensitivity_threshold(0) > 1
    assert default_scorer.sensitivity_threshold(1) <= 0


@pytest.mark.parametrize(
    ("sample", "cause"), [(TRAFFIC[:499], "at least 500 replies"), ([0.2] * 600, "same score")]
)
def test_a_poor_sample_is_refused(tmp_path, sample, cause):
    with pytest.raises(CccError, match=cause):
        recalibrate(DEFAULT_BUNDLE, sample, tmp_path / "ours")
    assert not any(tmp_path.iterdir())


def test_an_existing_bundle_is_never_overwritten(bundle_copy, default_scorer):
    with pytest.raises(CccError, match="already exists"):
        recalibrate(bundle_copy, TRAFFIC, bundle_copy)
    assert OnnxScorer(bundle_copy).name == default_scorer.name
