"""Converts a torch model to ONNX, fuses its operators and quantises it to int8."""

import copy
import io
import logging
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_by_fusion
from torch import Tensor, nn

from ccc_export.packaging.attention import fuse_attention
from ccc_export.thread.pair_head import PairHead
from ccc_export.training.network import Bertr


class _Deployed(nn.Module):
    def __init__(self, model: Bertr) -> None:
        super().__init__()
        self.model = copy.deepcopy(model)
        self._attention = fuse_attention(self.model.encoder)

    def forward(self, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        lengths = mask.sum(dim=1).int()
        for layer in self._attention:
            layer.lengths = lengths
        return self.model.graph_outputs(self.model(ids, mask))


def to_onnx(model: Bertr) -> bytes:
    """A float32 graph from token ids and their mask to scores."""
    ids = torch.arange(5, 19).reshape(2, 7)
    mask = (ids < 17).long()
    names = list(model.graph_outputs(model(ids, mask)))
    axes = {0: "batch", 1: "tokens"}
    options = FusionOptions("bert")
    # Both guess at the mask, and wrongly. Attention is fused before tracing instead.
    options.enable_attention = options.enable_embed_layer_norm = False
    # The runtime's fused kernel is four times slower than an addition and a plain layer norm.
    options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
    traced = io.BytesIO()
    with _quiet():
        torch.onnx.export(
            _Deployed(model).eval(),
            (ids, mask),
            traced,  # type: ignore[arg-type]
            input_names=["input_ids", "attention_mask"],
            output_names=names,
            dynamic_axes={"input_ids": axes, "attention_mask": axes}
            | {name: {0: "batch"} for name in names},
            opset_version=17,
            dynamo=False,
        )
        config = model.encoder.config
        fused = optimize_by_fusion(
            onnx.load_from_string(traced.getvalue()),
            num_heads=config.num_attention_heads,
            hidden_size=config.hidden_size,
            optimization_options=options,
        )
    fused.topological_sort()
    if all(opset.domain != "com.microsoft" for opset in fused.model.opset_import):
        fused.model.opset_import.add(domain="com.microsoft", version=1)
    return bytes(fused.model.SerializeToString())


def pair_to_onnx(head: PairHead) -> bytes:
    """A graph from a reply's embedding and its parent's. It is small, and stays in float32."""
    reply, parent = torch.zeros(2, 1, head.reply.in_features)
    inputs = {"reply": reply, "parent": parent}
    return bytes(trace(head, inputs, list(head.eval()(**inputs))).SerializeToString())


def trace(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """A float32 graph for one row. An input that has tokens may have any number of them."""
    by_token = [
        name for name, each in inputs.items() if each.dim() == 3 or each.dtype == torch.long
    ]
    traced = io.BytesIO()
    with _quiet():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: "tokens"} for name in by_token},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(traced.getvalue())


def to_int8(graph: bytes) -> bytes:
    model = onnx.load_from_string(graph)
    head = [node.name for node in model.graph.node if node.op_type == "Gemm"]
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        path = Path(scratch) / "int8.onnx"
        quantize_dynamic(
            model,
            path,
            weight_type=QuantType.QInt8,
            per_channel=True,
            # x86 without VNNI adds pairs of products in 16 bits, which 8-bit weights overflow.
            reduce_range=True,
            # The head is tiny and the most sensitive to rounding. Its Gemms are renamed so.
            nodes_to_exclude=[f"{name}_MatMul" for name in head],
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return path.read_bytes()


def count_operators(graph: bytes) -> Counter[str]:
    return Counter(node.op_type for node in onnx.load_from_string(graph).graph.node)


@contextmanager
def _quiet() -> Iterator[None]:
    """The converters warn of much that does not matter. The gate finds what does."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
