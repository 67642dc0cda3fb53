import json
import re
from pathlib import Path

import pytest

from ccc_export.data.files import read_rated
from ccc_export.data.posts import RatedPost
from ccc_export.study.comparison import random_split
from ccc_export.study.context_gain import context_gain
from ccc_export.study.describe import describe, pairwise_agreement
from ccc_export.study.findings import mean_and_error
from ccc_export.study.report import clear_winners

CCC_SAMPLE = Path(__file__).parents[3] / "shared/data/ccc_sample.csv"


def test_the_whole_study_runs_and_resumes(ccc_model, encoder, rated_file, tmp_path):
    out, work = tmp_path / "report", tmp_path / "work"
    command = ["study", rated_file, "--out", out, "--work", work, "--encoder", encoder]
    command += ["--second-encoder", encoder, "--epochs", 1, "--second-epochs", 1]
    command += ["--max-tokens", 32]
    assert ccc_model(*command)[0] == 0
    report, figures = (out / "README.md").read_text(), (out / "figures.json").read_text()
    systems = json.loads(figures)["systems"]
    assert [len(trials) for trials in systems.values()] == [3] * 10 + [1]
    assert {trial["metrics"]["auc"] for trial in systems["B1: the training mean"]} == {50}
    assert all(trial["metrics"]["auc"] > 90 for trial in systems["LR on TF-IDF"])
    assert "**Caps.** Every encoder reads 32 tokens" in report
    assert set(re.findall(r"\((\S+\.png)\)", report)) == {plot.name for plot in out.glob("*.png")}

    trained = {path: path.stat().st_mtime_ns for path in work.glob("*/weights.pt")}
    lost = next(iter(trained))
    (lost.parent / "outcome.json").unlink()
    assert ccc_model(*command)[0] == 0
    assert [path for path, time in trained.items() if path.stat().st_mtime_ns != time] == [lost]
    assert (out / "figures.json").read_text() == figures


def test_splits_are_80_10_10_and_differ_by_seed(rated_file):
    first, second = (random_split(read_rated([rated_file]), [], seed) for seed in (0, 1))
    assert [len(first.train), len(first.validation), len(first.test)] == [240, 30, 30]
    assert len({*first.train, *first.validation, *first.test}) == 300
    assert first.test != second.test


def test_agreement_matches_a_case_worked_by_hand():
    posts = [
        RatedPost("6 of 10 pairs agree", "", (0,), (1, 0, 0, 0, 0), weight=1),
        RatedPost("all agree", "", (0,), (0, 0, 0), weight=3),
        RatedPost("no pairs", "", (0,), (1,), weight=5),
    ]
    assert pairwise_agreement(posts) == pytest.approx((0.6 + 3) / 4)


def test_standard_error_over_splits():
    assert mean_and_error([1, 2, 3]) == pytest.approx((2, 1 / 3**0.5))


def test_a_winner_is_ahead_by_a_margin_that_is_neither_trivial_nor_noise():
    gains = {"clear": [2, 3, 4], "trivial": [0.1, 0.1, 0.1], "noisy": [-4, 2, 8], "one split": [5]}
    assert clear_winners(gains) == ["clear"]


def test_context_gain_takes_any_scorer_and_skips_what_it_declines():
    posts = [
        RatedPost("calm", "hi", (0,), (0,), weight=3),
        RatedPost("rude", "joke", (1,), (0,), weight=1),
        RatedPost("declined", "hi", (1,), (0,)),
    ]
    answers = {"calm": 0.1, "hi\ncalm": 0.2, "rude": 0.9, "joke\nrude": 0.4, "declined": 1}
    everything, sensitive, *_ = context_gain(posts, answers.get)
    assert (everything.posts, sensitive.posts) == (2, 1)
    assert (everything.alone, everything.with_parent) == pytest.approx((0.3, 0.25))
    assert (sensitive.alone, sensitive.with_parent) == pytest.approx((0.9, 0.4))


@pytest.mark.skipif(not CCC_SAMPLE.exists(), reason="the CCC sample is not distributed with this")
def test_the_ccc_sample_has_its_known_shares():
    shares = describe(read_rated([CCC_SAMPLE])).percentages
    known = {"delta_zero": 66.6, "delta_positive": 24.2, "same_verdict": 94.5, "kappa": 84.3}
    assert {name: round(shares[name], 1) for name in known} == known
