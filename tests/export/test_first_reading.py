import numpy as np
import orjson
import pytest
import torch

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import Bundle
from ccc_core.model.runtime import Graph
from ccc_export.first_reading import add, imitation
from ccc_export.model.encoder import OUTPUTS
from ccc_export.model.first_reading import TOKEN_WIDTH, FirstReading
from ccc_export.package.graph import first_to_onnx
from tests.export import tiny
from tests.support import TINY_BUNDLE

RUDE, CALM = "well the plan is stupid", "well the plan is fine"


@pytest.fixture(autouse=True)
def brief(monkeypatch, few_written_posts):
    monkeypatch.setattr(imitation, "_SENTENCES_AT_ONCE", 16)
    monkeypatch.setattr(add, "CAREFUL", add.CAREFUL.model_copy(update={"shortest": 0}))


@pytest.fixture
def events(tmp_path):
    """With no labels."""
    rows = tiny.write_posts(tmp_path / "posts.jsonl").read_bytes().splitlines()
    texts = (orjson.loads(row)["text"] for row in rows)
    events = ({"id": n, "thread_id": n, "text": text} for n, text in enumerate(texts))
    return tiny.write_rows(tmp_path / "events.jsonl", events)


@pytest.fixture
def add_to(ccc_model, events, tmp_path):
    def call(bundle, *flags, out="quick"):
        folders = "--work", tmp_path / "work", "--out", tmp_path / out
        return ccc_model("add-first-reading", bundle, events, *folders, *flags)

    return call


def test_the_encoder_is_spared_calm_sentences_and_scores_the_rest_as_before(
    add_to, bundle, tmp_path, encoder_calls
):
    code, name = add_to(bundle)
    quick, plain = OnnxScorer(tmp_path / "quick"), OnnxScorer(bundle)
    assert (code, name.strip()) == (0, quick.name) and quick.name != plain.name
    assert quick.manifest.metrics["first_reading"] == {"lost": 0, "added": 0}
    encoder_calls.clear()
    assert quick.score(CALM).abuse < 0.2 and not encoder_calls
    assert quick.score(f"{CALM}. {RUDE}").abuse > 0.5 and len(encoder_calls) == 1
    assert quick.score(RUDE) == plain.score(RUDE)


def test_a_second_run_resumes_and_makes_the_same_bundle(add_to, bundle, monkeypatch):
    first = add_to(bundle)
    monkeypatch.setattr(add, "Graph", lambda _: None)  # The encoder cannot answer again.
    assert add_to(bundle, out="again") == first
    assert "other data or settings" in add_to(bundle, "--epochs", 1, out="other")[0]


def test_a_first_reading_that_misses_abuse_is_not_written(add_to, bundle, tmp_path, monkeypatch):
    def blinded(student):
        student.summary[-1].bias.data -= 50
        return first_to_onnx(student)

    monkeypatch.setattr(add, "first_to_onnx", blinded)
    assert "changes too many flags" in add_to(bundle, "--epochs", 1)[0]
    assert not (tmp_path / "quick").exists()


def test_calm_posts_alone_cannot_set_the_cut_offs(encoder, bundle, tmp_path):
    recipe = tiny.recipe(encoder, tiny.write_posts(tmp_path / "calm.jsonl", rude=[]))
    with pytest.raises(CccError, match=r"0 of the \d+ validation posts are flagged"):
        add.add_first_reading(bundle, recipe, tmp_path / "work", tmp_path / "quick")


def test_a_bundle_that_reads_no_sentences_is_refused(add_to):
    assert "reads no sentences" in add_to(TINY_BUNDLE)[0]


def test_an_estimate_agrees_with_torch_and_ignores_the_sentences_beside_it(run, bundle):
    sentences = [[2, 5, 6, 7, 3], [2, 3], [2, 9, 3], [2, 20, 8, 8, 11, 4, 3]]
    torch.manual_seed(0)
    student = FirstReading(torch.nn.Embedding(30, TOKEN_WIDTH), run.model().sentence.words)

    def inputs(sentences):
        return np.concatenate(sentences), np.array(list(map(len, sentences)))

    def estimates(sentences):
        ids, lengths = inputs(sentences)
        return graph.run(input_ids=ids, lengths=lengths)["sentences"]

    graph, encoder = Graph(first_to_onnx(student)), Graph(Bundle.read(bundle).files["model.onnx"])
    together = estimates(sentences)
    assert together == pytest.approx(np.concatenate([estimates([s]) for s in sentences]), abs=1e-5)
    in_torch = student(*map(torch.tensor, inputs(sentences)))["sentences"].detach().numpy()
    assert together == pytest.approx(in_torch, abs=0.01)
    exact = np.concatenate([encoder.run(input_ids=np.array([s]))["embedding"] for s in sentences])
    assert together[:, len(OUTPUTS) :] == pytest.approx(exact[:, len(OUTPUTS) :], abs=1e-4)
