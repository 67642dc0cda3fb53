import copy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest
from onnx import numpy_helper
from transformers import DistilBertConfig, DistilBertModel

from ccc_core.model import OnnxScorer
from ccc_export.data.example import Example
from ccc_export.data.reader import fingerprint, read_examples
from ccc_export.package import export as exporting
from ccc_export.package.gate import Gate, GateError
from ccc_export.package.graph import PRECISIONS, encoder_to_onnx, heads_to_onnx, quantised
from ccc_export.train.train import train
from tests.export import tiny

RUDE, CALM = "well the plan is stupid", "well the plan is fine"


def operators(bundle):
    return Counter(node.op_type for node in onnx.load(bundle / "model.onnx").graph.node)


def test_every_layers_attention_is_fused_and_quantised(bundle):
    assert (operators(bundle)["QAttention"], operators(bundle)["Softmax"]) == (2, 0)


def test_weights_leave_room_for_processors_that_add_in_16_bits(bundle):
    tensors = onnx.load(bundle / "model.onnx").graph.initializer
    weights = [numpy_helper.to_array(t) for t in tensors if t.data_type == onnx.TensorProto.INT8]
    assert 2 * 255 * max(abs(each.astype(int)).max() for each in weights) <= 32767


def test_the_manifest_says_how_to_make_the_bundle_again(bundle, encoder, rated_file):
    provenance = OnnxScorer(bundle).manifest.provenance
    recipe = tiny.recipe(encoder, rated_file, epochs=4)
    assert provenance["recipe"] == recipe.model_dump(mode="json")
    assert provenance["data"] == {fingerprint(rated_file): "rated.csv"}
    assert provenance["libraries"]["onnx"] == onnx.__version__


def test_a_bundle_holds_no_path_and_no_post(bundle, rated_file, tmp_path_factory):
    private = [str(tmp_path_factory.getbasetemp()), str(Path(exporting.__file__).parent)]
    private += [post.text for post in read_examples(rated_file)]
    content = b"".join(file.read_bytes() for file in bundle.iterdir())
    assert [text for text in private if text.encode() in content] == []


def test_exporting_twice_gives_the_same_model(bundle, run, tmp_path):
    assert exporting.export(run, tmp_path / "again", "tiny").name == OnnxScorer(bundle).name


def test_an_exported_model_can_declare_its_languages(ccc_model, run, tmp_path):
    ccc_model("export", run.folder, "--out", tmp_path / "out", "--language", "de-AT")
    assert OnnxScorer(tmp_path / "out").languages == ["de"]


def test_an_encoder_of_another_kind_is_exported_unfused(rated_file, tmp_path):
    encoder = tiny.build_encoder(tmp_path / "encoder")
    config = DistilBertConfig(vocab_size=40, dim=32, n_layers=1, n_heads=2, hidden_dim=64)
    DistilBertModel(config).save_pretrained(encoder)
    run = train(tiny.recipe(encoder, rated_file), tmp_path / "run")
    manifest = exporting.export(run, tmp_path / "bundle", "distilbert")
    assert operators(tmp_path / "bundle")["QAttention"] == 0
    assert manifest.metrics["gate"]["sensitivity_auc"] > 90


def shifted(encoder):
    faulty = copy.deepcopy(encoder)
    faulty.head[-1].bias.data += 5
    return encoder_to_onnx(faulty)


def with_a_faulty_pair_graph(model):
    faulty = copy.deepcopy(model)
    faulty.pair.hostile.bias.data += 20
    return heads_to_onnx(faulty)


@pytest.mark.parametrize(
    ("step", "fault", "check"),
    [
        ("encoder_to_onnx", lambda model: shifted(model.sentence), "float32, empty text"),
        ("heads_to_onnx", with_a_faulty_pair_graph, "float32, agreeing text"),
        ("quantised", lambda model: shifted(model.sentence), "float32, empty text"),
    ],
)
def test_a_faulty_conversion_writes_nothing(run, tmp_path, monkeypatch, step, fault, check):
    faulty = fault(run.model())
    monkeypatch.setattr(exporting, step, lambda *_: faulty)
    with pytest.raises(GateError, match=check):
        exporting.export(run, tmp_path / "bundle", "tiny")
    assert not any(tmp_path.iterdir())


# A layer has three products besides attention's. Words, places and segments each have a table.
@pytest.mark.parametrize(
    ("failures", "attentions", "products", "tables"),
    [(0, 2, 6, 3), (1, 2, 2, 3), (2, 0, 0, 3), (3, 0, 0, 0)],
)
def test_the_first_precision_that_passes_is_chosen(
    run, tmp_path, monkeypatch, failures, attentions, products, tables
):
    faulty = shifted(run.model().sentence)

    def convert(graph, precision):
        return faulty if precision in PRECISIONS[:failures] else quantised(graph, precision)

    monkeypatch.setattr(exporting, "quantised", convert)
    exporting.export(run, bundle := tmp_path / "bundle", "tiny")
    scorer, found = OnnxScorer(bundle), operators(bundle)
    assert scorer.manifest.metrics["gate"]["precision"] == PRECISIONS[failures]
    assert scorer.score(CALM).abuse < 0.5 < scorer.score(RUDE).abuse
    in_int8 = [found[name] for name in ("QAttention", "MatMulInteger", "DequantizeLinear")]
    assert in_int8 == [attentions, products, tables]


def test_int8_may_not_cost_a_point_of_auc(run, bundle):
    scorer = OnnxScorer(bundle)
    figures = scorer.manifest.metrics["gate"]
    for name in ("abuse", "sensitivity"):
        assert figures[f"{name}_auc"] == pytest.approx(figures[f"{name}_auc_torch"], abs=1)
    constant = SimpleNamespace(read=lambda _: scorer.read(CALM))
    with pytest.raises(GateError, match=r"int8 AUC.* in torch"):
        Gate(scorer, run.outcome().validation).check_auc(constant, "int8")
    with pytest.raises(GateError, match="both abusive and other posts"):
        Gate(scorer, [Example("calm", {"abuse": 0})])


def test_any_labelled_file_can_give_the_gate_its_posts(ccc_model, encoder, tmp_path):
    calm = tiny.write_posts(tmp_path / "calm.jsonl", rude=[])
    run = train(tiny.recipe(encoder, calm, epochs=1), tmp_path / "run")
    command = "export", run.folder, "--out", tmp_path / "bundle"
    assert "add --data" in ccc_model(*command)[0]
    more = tiny.write_posts(tmp_path / "more.jsonl", "removed", calm=["fine"], rude=["stupid"])
    assert ccc_model(*command, "--data", more)[0] == 0
