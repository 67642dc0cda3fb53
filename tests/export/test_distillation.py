"""Learning from a bundle: as a teacher, and as the first weights."""

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.runtime import Graph
from ccc_export.data.reader import read_examples
from ccc_export.model.encoder import OUTPUTS, SentenceEncoder, pretrained
from ccc_export.model.warm_start import warm_start
from ccc_export.package import export as exporting
from ccc_export.package.graph import PRECISIONS
from ccc_export.train.corpus import Corpus
from ccc_export.train.lessons import Lessons
from ccc_export.train.run import Run
from tests.export import tiny
from tests.support import TINY_BUNDLE

RUDE, CALM = "well the plan is stupid", "well the plan is fine"


def test_a_student_is_shallower_and_follows_its_teacher(
    ccc_model, bundle, encoder, rated_file, tmp_path
):
    # Only the teacher knows toxicity.
    posts, run = tiny.write_posts(tmp_path / "posts.jsonl", "removed"), tmp_path / "run"
    flags = "--teacher", bundle, "--layers", 1, "--epochs", 8, *tiny.flags(encoder)
    assert ccc_model("distil", posts, "--out", run, *flags)[0] == 0
    assert ccc_model("export", run, "--out", tmp_path / "student")[0] == 0
    teacher, student = OnnxScorer(bundle), OnnxScorer(tmp_path / "student")
    assert len(Run(run).model().sentence.encoder.encoder.layer) == 1
    assert student.manifest.provenance["teachers"] == {teacher.name: teacher.manifest.provenance}
    assert str(bundle.parent) not in student.manifest.model_dump_json()
    texts = [post.text for post in read_examples(rated_file) if post.part == "test"]
    answers = [[each.score(text).toxicity for text in texts] for each in (teacher, student)]
    assert np.corrcoef(answers)[0, 1] > 0.95


def test_a_teacher_answers_only_what_the_labels_leave_open(
    run, bundle, encoder, rated_file, tmp_path
):
    rows = [{"text": RUDE + " yes", "part": "train"} | each for each in ({}, {"toxicity": 0.25})]
    file = tiny.write_rows(tmp_path / "more.jsonl", rows)
    recipe = tiny.recipe(encoder, rated_file, file, teachers=[bundle]).adjusted({"rated": 0}, [])
    (batch,) = Lessons(recipe, Corpus(recipe), run.model()).batches(0)
    answers = OnnxScorer(bundle).score(RUDE + " yes").by_name()
    labelled, unlabelled = sorted(batch, key=lambda lesson: lesson.labels["toxicity"])
    assert unlabelled.labels.items() >= answers.items()
    assert (labelled.labels["toxicity"], labelled.labels["delta"]) == (0.25, answers["delta"])


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_warm_start_gives_the_bundles_own_outputs(run, encoder, tmp_path, monkeypatch, precision):
    monkeypatch.setattr(exporting, "PRECISIONS", [precision])
    exporting.export(run, tmp_path / "bundle", "tiny")
    model, original = SentenceEncoder(pretrained(str(encoder), 32)[0]), run.model()
    warm_start(model, encoder.name, tmp_path / "bundle")
    sentences = [original.cutter.cut(text)[0] for text in (RUDE, CALM)]
    with torch.no_grad():
        actual, expected = (
            each(sentences)[:, : len(OUTPUTS)] for each in (model, original.sentence)
        )
    assert torch.allclose(actual, expected, atol=0.1)


@torch.no_grad()
def test_the_default_bundle_gives_its_weights_back():
    scorer = OnnxScorer()
    sizes = {"num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
    model = SentenceEncoder(BertModel(BertConfig(hidden_size=384, **sizes))).eval()
    warm_start(model, scorer.manifest.encoder, DEFAULT_BUNDLE)
    ids = [101, 2017, 2024, 2019, 10041, 102]
    graph = Graph((DEFAULT_BUNDLE / "model.onnx").read_bytes())
    theirs = graph.run(input_ids=np.array([ids]))["embedding"][0, : len(OUTPUTS)]
    assert np.corrcoef(model([ids])[0, : len(OUTPUTS)].numpy(), theirs)[0, 1] > 0.99


def test_a_bundle_of_the_first_release_gives_its_encoder_and_not_its_head(encoder):
    model = SentenceEncoder(pretrained(str(encoder), 32)[0])
    before = {name: each.clone() for name, each in model.named_parameters()}
    warm_start(model, OnnxScorer(TINY_BUNDLE).manifest.encoder, TINY_BUNDLE)
    kept = {name for name, each in model.named_parameters() if each.equal(before[name])}
    assert kept == {name for name in before if name.startswith(("head.", "encoder.pooler."))}


def test_start_from_keeps_what_the_bundle_knew(ccc_model, bundle, encoder, tmp_path):
    posts, run = tiny.write_posts(tmp_path / "posts.jsonl", "removed"), tmp_path / "run"
    flags = *tiny.flags(encoder), "--start-from", bundle, "--learning-rate", 1e-9, "--epochs", 1
    assert ccc_model("train", posts, "--out", run, *flags)[0] == 0
    assert ccc_model("export", run, "--out", tmp_path / "next")[0] == 0
    scorer = OnnxScorer(tmp_path / "next")
    assert scorer.score(CALM).toxicity < 0.5 < scorer.score(RUDE).toxicity
    assert scorer.manifest.provenance["recipe"]["start_from"] == "bundle"
