import json
import random

import pytest
import torch

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_export.data.corpus import CorpusPost, read_corpus
from ccc_export.data.sources import Sources
from ccc_export.data.written import Written
from ccc_export.packaging import export as exporting
from ccc_export.packaging.gate import GateError
from ccc_export.packaging.graph import pair_to_onnx
from ccc_export.thread.labels import WRITTEN_LABELS
from ccc_export.thread.network import ThreadBertr
from ccc_export.thread.pools import gather
from ccc_export.thread.warm_start import warm_start
from ccc_export.training.batches import predict
from ccc_export.training.network import TARGETS, Bertr
from tests.export import tiny

RUDE, CALM = "well the plan is stupid", "well the plan is fine"


def test_it_learns_that_agreeing_is_as_bad_as_the_parent(
    ccc_model, thread_bundle, corpus_file, monkeypatch
):
    monkeypatch.setattr("ccc_core.rollout.intervals.RESAMPLES", 10)
    _, report = ccc_model("evaluate", thread_bundle, "--corpus", corpus_file, "--json")
    figures = {each["name"]: each for each in json.loads(report)["figures"]}
    true, shuffled = (
        figures["replies: AUC of in_context"],
        figures["replies: with parents shuffled"],
    )
    assert true["value"] > 97 > 90 > shuffled["value"]
    assert true["posts"] == sum(post.part == "test" for post in read_corpus(corpus_file))


def test_only_a_model_that_reads_parents_needs_format_2(thread_bundle, bundle):
    assert OnnxScorer(bundle).manifest.format_version == 1
    scorer = OnnxScorer(thread_bundle)
    assert scorer.manifest.format_version == 2
    assert set(scorer.read(CALM, RUDE).scores.by_name()) == set(scorer.manifest.outputs)


def test_a_faulty_pair_graph_writes_nothing(thread_run, tmp_path, monkeypatch):
    head = thread_run.model(ThreadBertr).pair
    head.residual.bias.data += 2
    monkeypatch.setattr(exporting, "pair_to_onnx", lambda _: pair_to_onnx(head))
    with pytest.raises(GateError, match=r"float32, .* reply"):
        exporting.export(thread_run, tmp_path / "bundle", "thread")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("trained", "exported"), [("run", "bundle"), ("thread_run", "thread_bundle")]
)
def test_a_warm_start_gives_the_bundles_own_outputs(request, encoder, trained, exported):
    model = ThreadBertr.pretrained(tiny.recipe(encoder, head="thread"))
    warm_start(model, request.getfixturevalue(exported))
    network = ThreadBertr if trained == "thread_run" else Bertr
    original = request.getfixturevalue(trained).model(network)
    actual, expected = (
        predict(each, [RUDE, CALM])[:, : len(TARGETS)] for each in (model, original)
    )
    assert torch.allclose(actual, expected, atol=0.1)


def test_a_text_that_any_file_holds_back_is_not_learnt(encoder, rated_file):
    split = Sources([rated_file]).split()
    texts = ["Seen", "Held  back", "A held-back parent", split.test[0].text]
    corpus = [CorpusPost(text, {"toxicity": 1}, "ours", "train") for text in texts]
    corpus.append(CorpusPost("held back", {}, "theirs", "test", parent="A held-back parent"))
    pools = gather(split, corpus, [], tiny.recipe(encoder, corpus_rows={"ours": 9}))
    assert [post.text for post in pools["ours"]] == ["Seen"]


@pytest.mark.parametrize("kind", WRITTEN_LABELS)
def test_written_posts_are_filled_in_and_kept_apart(kind):
    train, validation = Written("train"), Written("validation")
    assert validation.lines(kind)
    assert not set(train.lines(kind)) & set(validation.lines(kind))
    assert not any("{" in post for post in train.posts(kind, random.Random(0)))


def test_a_corpus_reads_alike_from_csv_and_json_lines(tmp_path):
    table, lines = tmp_path / "ours.csv", tmp_path / "ours.jsonl"
    table.write_text('Text,Parent,In context,threat,markup\n"> rude\n\n**No**",Hi,1,,markdown\n')
    lines.write_text('{"text": "No", "parent_text": "Hi", "in_context": 1}\n')
    (post,) = read_corpus(table)
    assert (post.text, post.parent, post.labels) == ("No", "Hi", {"in_context": 1})
    assert read_corpus(lines) == [post]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"text": "Hi", "threat": 7}', "line 1: threat"),
        ('{"threat": 1}', "line 1: has no text"),
        ('{"text": "Hi", "threat": 1, "markup": "tex"}', "line 1: markup is 'tex'"),
        ("[1]", "line 1: not a JSON object"),
        ('{"text": "Hi"}', "no English post with any of toxicity"),
    ],
)
def test_a_bad_corpus_row_is_named(tmp_path, row, cause):
    (tmp_path / "ours.jsonl").write_text(row)
    with pytest.raises(CccError, match=cause):
        read_corpus(tmp_path / "ours.jsonl")
