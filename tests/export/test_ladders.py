"""`add-exits` and `multilingual`, from the command to a bundle that scores."""

import json

import pytest
import torch

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.bundle import Bundle
from ccc_export.exits.bar import highest_bar
from ccc_export.thread.network import ThreadBertr
from ccc_export.thread.warm_start import warm_start
from ccc_export.training.batches import predict
from tests.export import tiny

RUDE, CALM = "well the plan is stupid", "well plan vote fine"


@pytest.fixture(autouse=True)
def few_written_posts(monkeypatch):
    """The tiny vocabularies know none of their words."""
    monkeypatch.setattr("ccc_export.data.written.VALIDATION_SHARE", 0.9)
    monkeypatch.setattr("ccc_export.thread.pairs._PAIRS_OF_A_CROSSING", 10)
    monkeypatch.setattr("ccc_export.thread.pair_fit.STEPS", 10)
    monkeypatch.setattr("ccc_core.rollout.intervals.RESAMPLES", 10)


def figures(report):
    return {each["name"]: each["value"] for each in json.loads(report)["figures"]}


def test_exits_keep_the_flags_and_the_weights(
    ccc_model, thread_bundle, rated_file, encoder, tmp_path, monkeypatch
):
    # The tiny pair head has learnt so little that every calm post would be a near miss.
    monkeypatch.setattr("ccc_export.exits.risk._STEEPNESS", 50)
    posts = tiny.write_posts(tmp_path / "posts.jsonl", tiny.CALM, tiny.RUDE[:1], "en")
    given = thread_bundle, rated_file, "--corpus", posts, "--natural", "posts", "--exits", 2
    status, name = ccc_model(
        "add-exits", *given, "--shortest", 0, "--work", tmp_path / "w", "--out", tmp_path / "out"
    )
    before, after = OnnxScorer(thread_bundle), OnnxScorer(tmp_path / "out")
    assert (status, name.strip(), after.manifest.format_version) == (0, after.name, 3)
    assert after.score(RUDE) == before.score(RUDE)
    assert after.score(CALM) != before.score(CALM)
    assert after.score(CALM).toxicity < 0.5

    _, report = ccc_model(
        "agreement", tmp_path / "out", posts, "--against", thread_bundle, "--json"
    )
    found = figures(report)
    assert found["posts.jsonl: its flags that are kept, %"] >= 97
    assert found["posts.jsonl: flags that are new, %"] <= 3

    models = [ThreadBertr.pretrained(tiny.recipe(encoder, head="thread")) for _ in range(2)]
    for model, folder in zip(models, (thread_bundle, tmp_path / "out"), strict=True):
        warm_start(model, folder)
    assert torch.equal(*(predict(model, [RUDE]) for model in models))


def test_exits_are_refused_where_they_cannot_go(
    ccc_model, bundle, thread_bundle, rated_file, tmp_path
):
    for start, flags, cause in (
        (DEFAULT_BUNDLE, (), "has exits already"),
        (bundle, (), "reads no parent"),
        (thread_bundle, (), "2 fused layers, too few for 4 exits"),
        (thread_bundle, ("--exits", 2), "name a file with --natural"),
        (thread_bundle, ("--exits", 2, "--rows", "nowhere=1"), "no source is named nowhere"),
    ):
        places = "--work", tmp_path / "w", "--out", tmp_path / "out"
        assert cause in ccc_model("add-exits", start, rated_file, *places, *flags)[0]
    assert not (tmp_path / "out").exists()


def test_the_bar_stops_below_the_flag_that_would_be_one_too_many():
    risks, flagged = torch.tensor([[-12.0], [-9.0], [-7.0], [3.0]]), torch.tensor([0, 1, 1, 1]) > 0
    bar = highest_bar(risks, torch.ones(4), flagged, most_lost=0.4)
    assert (bar.height, bar.flags_lost) == (pytest.approx(-7, abs=0.06), 1)
    with pytest.raises(CccError, match="no validation post is flagged"):
        highest_bar(risks, torch.ones(4), flagged & False, 0.4)


def test_a_multilingual_bundle_learns_another_language_in_a_pruned_vocabulary(
    ccc_model, thread_bundle, rated_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("ccc_export.multilingual.vocabulary._common_words", lambda _: {})
    posts = tiny.write_posts(tmp_path / "posts.jsonl", ["bueno"], ["tonto"], "es")
    status, _ = ccc_model(
        *("multilingual", rated_file, "--corpus", posts, "--natural", "posts", "--language", "es"),
        *("--language", "en", "--encoder", tiny.build_multilingual_encoder(tmp_path / "encoder")),
        *("--teacher", thread_bundle, "--tap", 1, "--tap", 2, "--frozen-layers", 1),
        *("--max-tokens", 32, "--vocabulary", 25),
        *("--work", tmp_path / "w", "--out", tmp_path / "out"),
    )
    assert status == 0
    scorer = OnnxScorer(tmp_path / "out")
    assert scorer.languages == ["es", "en"]
    assert scorer.read("yes", "tonto").scores.by_name().keys() == set(scorer.manifest.outputs)
    vocabulary = Bundle.read(tmp_path / "out").tokenizer
    assert b"tonto" in vocabulary and b"suomi" not in vocabulary
    found = figures(ccc_model("evaluate", tmp_path / "out", "--corpus", posts, "--json")[1])
    assert found["posts, es: AUC of toxicity"] > 97
    assert found["posts, es: other posts flagged, %"] < 20


def test_an_exported_model_can_declare_its_languages(ccc_model, thread_run, tmp_path):
    ccc_model("export", thread_run.folder, "--out", tmp_path / "out", "--language", "de-AT")
    assert OnnxScorer(tmp_path / "out").languages == ["de"]
