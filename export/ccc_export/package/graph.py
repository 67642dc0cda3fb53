"""Converts a torch model to ONNX, fuses its operators and quantises it to int8."""

import copy
import io
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_by_fusion
from torch import Tensor, nn

from ccc_export.model.encoder import SentenceEncoder
from ccc_export.model.first_reading import FirstReading
from ccc_export.model.network import Network
from ccc_export.package.attention import fuse_attention

# From the fastest down. A layer's last matrix reads the widest values, and suffers most in int8.
PRECISIONS = ("int8", "int8 but for each layer's outputs", "int8 embeddings", "float32")


class _Deployed(nn.Module):
    def __init__(self, model: SentenceEncoder) -> None:
        super().__init__()
        self.model = copy.deepcopy(model)
        fuse_attention(self.model.encoder)

    def forward(self, ids: Tensor) -> dict[str, Tensor]:
        means = self.model.encoder(input_ids=ids).last_hidden_state.mean(dim=1)
        length = torch.ones_like(ids).sum(dim=1, keepdim=True).float()
        return {"embedding": self.model.embedding(means, length, self.model.words(ids[0]))}


def first_to_onnx(model: FirstReading) -> bytes:
    """Only its tokens are in int8, so no sentence's estimate depends on another's."""
    inputs = {"input_ids": torch.arange(5, 12), "lengths": torch.tensor([3, 4])}
    traced = _traced(model, inputs, {"input_ids": {0: "tokens"}, "lengths": {0: "sentences"}})
    return quantised(traced, "int8 embeddings")


def encoder_to_onnx(model: SentenceEncoder) -> bytes:
    """A float32 graph for one sentence."""
    return fused_to_onnx(_Deployed(model), model.encoder.config)


def fused_to_onnx(module: nn.Module, config: Any) -> bytes:
    """`module` reads one row of token ids with an encoder of this `config`."""
    inputs = {"input_ids": torch.arange(5, 12)[None]}
    traced = _traced(module, inputs, {"input_ids": {1: "tokens"}})
    options = FusionOptions("bert")
    # Both guess at the mask, and wrongly. Attention is fused before tracing instead.
    options.enable_attention = options.enable_embed_layer_norm = False
    # The runtime's fused kernel is four times slower than an addition and a plain layer norm.
    options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
    with _quiet():
        fused = optimize_by_fusion(
            onnx.load_from_string(traced),
            num_heads=config.num_attention_heads,
            hidden_size=config.hidden_size,
            optimization_options=options,
        )
    fused.topological_sort()
    if all(opset.domain != "com.microsoft" for opset in fused.model.opset_import):
        fused.model.opset_import.add(domain="com.microsoft", version=1)
    return bytes(fused.model.SerializeToString())


def heads_to_onnx(model: Network) -> tuple[bytes, bytes]:
    """The post's graph and the pair's. They are tiny, and stay in float32."""
    sentences = model.sentence([[5, 6], [7, 8, 9]]).detach()
    post = _traced(model.post, {"sentences": sentences}, {"sentences": {0: "sentences"}})
    embedding = model.post(sentences)["embedding"]
    return post, _traced(model.pair, {"reply": embedding, "parent": embedding.clone()}, {})


def _traced(module: nn.Module, inputs: dict[str, Tensor], axes: dict[str, dict[int, str]]) -> bytes:
    traced, arguments = io.BytesIO(), tuple(inputs.values())
    with _quiet():
        torch.onnx.export(
            module.eval(),
            arguments,
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(module(*arguments)),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return traced.getvalue()


def quantised(graph: bytes, precision: str = PRECISIONS[0]) -> bytes:
    if precision == "float32":
        return graph
    model = onnx.load_from_string(graph)
    # The head is tiny and the most sensitive to rounding. Its Gemms are renamed so.
    spared = [f"{node.name}_MatMul" for node in model.graph.node if node.op_type == "Gemm"]
    spared += [node.name for node in model.graph.node if _reads_the_words(node)]
    if precision != "int8":
        spared += [node.name for node in model.graph.node if "/output/dense/" in node.name]
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        path = Path(scratch) / "int8.onnx"
        quantize_dynamic(
            model,
            path,
            weight_type=QuantType.QInt8,
            per_channel=True,
            # x86 without VNNI adds pairs of products in 16 bits, which 8-bit weights overflow.
            reduce_range=True,
            nodes_to_exclude=spared,
            op_types_to_quantize=["Gather"] if precision == "int8 embeddings" else None,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return path.read_bytes()


def _reads_the_words(node: onnx.NodeProto) -> bool:
    return any(name.endswith("words.table") for name in node.input)


@contextmanager
def _quiet() -> Iterator[None]:
    """The converters warn of much that does not matter. The gate finds what does."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
