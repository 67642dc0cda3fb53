import json
import re

import pytest
import torch

from ccc_export.data.example import Example
from ccc_export.data.reader import read_examples
from ccc_export.study import fitting
from ccc_export.study.bertr import Setup
from ccc_export.study.context_gain import context_gain
from ccc_export.study.describe import describe, pairwise_agreement
from ccc_export.study.findings import mean_and_error
from ccc_export.study.report import clear_winners
from ccc_export.study.split import Split, random_split
from tests.export import tiny
from tests.export.tiny import rated
from tests.support import data_file


def papers(encoder, **schedule):
    return Setup(head="paper", encoder=str(encoder), max_tokens=32, batch_size=16, **schedule)


def test_the_whole_study_runs_and_resumes(ccc_model, encoder, rated_file, tmp_path):
    out, work = tmp_path / "report", tmp_path / "work"
    command = ["study", rated_file, "--out", out, "--work", work, "--encoder", encoder]
    command += ["--second-encoder", encoder, "--epochs", 1, "--second-epochs", 1]
    command += ["--max-tokens", 32, "--toxicity-rows", 10]
    command += [
        "--toxicity",
        tiny.write_posts(tmp_path / "alone.jsonl", calm=["about"], rude=["what"]),
    ]
    assert ccc_model(*command)[0] == 0
    report, figures = (out / "README.md").read_text(), (out / "figures.json").read_text()
    systems = json.loads(figures)["systems"]
    assert [len(trials) for trials in systems.values()] == [3] * 10 + [1]
    assert {trial["metrics"]["auc"] for trial in systems["B1: the training mean"]} == {50}
    assert all(trial["metrics"]["auc"] > 90 for trial in systems["LR on TF-IDF"])
    assert "**Caps.** Every encoder reads 32 tokens" in report
    assert set(re.findall(r"\((\S+\.png)\)", report)) == {plot.name for plot in out.glob("*.png")}

    trained = {path: path.stat().st_mtime_ns for path in work.glob("*/best.pt")}
    lost = next(iter(trained))
    (lost.parent / "checkpoint.pt").unlink()
    assert ccc_model(*command)[0] == 0
    assert [path for path, time in trained.items() if path.stat().st_mtime_ns != time] == [lost]
    assert (out / "figures.json").read_text() == figures


def test_splits_are_80_10_10_and_differ_by_seed(rated_file):
    first, second = (random_split(read_examples(rated_file), [], seed) for seed in (0, 1))
    assert [len(first.train), len(first.validation), len(first.test)] == [240, 30, 30]
    assert len({post.text for post in (*first.train, *first.validation, *first.test)}) == 300
    assert first.test != second.test


def test_no_judged_text_is_borrowed_from_another_file(rated_file):
    posts = read_examples(rated_file)
    split = random_split(posts, [Example(post.text.upper()) for post in posts], 0)
    assert [post.text.lower() for post in split.toxicity] == [post.text for post in split.train]


def test_training_stops_early_and_keeps_the_best_epoch(encoder, tmp_path, monkeypatch):
    errors, seen = iter([0.5, 0.2, 0.3, 0.4, 0.1]), []

    def scripted(model, validation):
        seen.append(model.regressor[0].weight.clone())
        return next(errors)

    monkeypatch.setattr(fitting, "_error", scripted)
    monkeypatch.setattr(fitting, "_PATIENCE", 2)
    posts = [rated("the plan", "", (1,), (0,))]
    for _ in ("first", "resumed"):
        model = fitting.trained(papers(encoder, epochs=9), Split(posts, posts, [], []), tmp_path)
        assert len(seen) == 4
        assert torch.equal(model.regressor[0].weight, seen[1])
        assert not torch.equal(seen[1], seen[3])


def test_heavier_rows_count_for_more(encoder, tmp_path):
    posts = [rated("the plan", "", (1,), (0,), 1), rated("the plan", "", (0,), (0,), 9)] * 40
    setup = papers(encoder, epochs=8, learning_rate=1e-3)
    model = fitting.trained(setup, Split(posts, posts[:2], [], []), tmp_path)
    assert model.outputs(posts[:1]).item() == pytest.approx(0.1, abs=0.06)


def test_agreement_matches_a_case_worked_by_hand():
    posts = [
        rated("6 of 10 pairs agree", "", (0,), (1, 0, 0, 0, 0), weight=1),
        rated("all agree", "", (0,), (0, 0, 0), weight=3),
        rated("no pairs", "", (0,), (1,), weight=5),
    ]
    assert pairwise_agreement(posts) == pytest.approx((0.6 + 3) / 4)


def test_standard_error_over_splits():
    assert mean_and_error([1, 2, 3]) == pytest.approx((2, 1 / 3**0.5))


def test_a_winner_is_ahead_by_a_margin_that_is_neither_trivial_nor_noise():
    gains = {"clear": [2, 3, 4], "trivial": [0.1, 0.1, 0.1], "noisy": [-4, 2, 8], "one split": [5]}
    assert clear_winners(gains) == ["clear"]


def test_context_gain_takes_any_scorer_and_skips_what_it_declines():
    posts = [
        rated("calm", "hi", (0,), (0,), weight=3),
        rated("rude", "joke", (1,), (0,), weight=1),
        rated("declined", "hi", (1,), (0,)),
    ]
    answers = {"calm": 0.1, "hi\ncalm": 0.2, "rude": 0.9, "joke\nrude": 0.4, "declined": 1}
    everything, sensitive, *_ = context_gain(posts, answers.get)
    assert (everything.posts, sensitive.posts) == (2, 1)
    assert (everything.alone, everything.with_parent) == pytest.approx((0.3, 0.25))
    assert (sensitive.alone, sensitive.with_parent) == pytest.approx((0.9, 0.4))


def test_the_ccc_sample_has_its_known_shares():
    shares = describe(read_examples(data_file("ccc_sample.csv"))).percentages
    known = {"delta_zero": 66.6, "delta_positive": 24.2, "same_verdict": 94.5, "kappa": 84.3}
    assert {name: round(shares[name], 1) for name in known} == known
