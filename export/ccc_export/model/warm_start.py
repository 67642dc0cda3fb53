"""Starts a network from a bundle, by turning its int8 weights back into floats."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor

from ccc_core.errors import CccError
from ccc_core.model.bundle import MODEL_FILE, Bundle
from ccc_export.model.encoder import SentenceEncoder

_PROJECTIONS = ("query", "key", "value")


@torch.no_grad()
def warm_start(model: SentenceEncoder, encoder: str, folder: Path) -> None:
    """Of a bundle before format 4 only the encoder fits."""
    bundle = Bundle.read(folder)
    # An earlier release wrote the whole path of a local encoder.
    if encoder not in (bundle.manifest.encoder, Path(bundle.manifest.encoder).name):
        raise CccError(f"{folder} was made from {bundle.manifest.encoder}: pass that as --encoder")
    weights = stored_weights(bundle.files[MODEL_FILE])
    for name, parameter in (*model.named_parameters(), ("words.table", model.words.table)):
        if ".pooler." in name or not (name.startswith("encoder.") or bundle.manifest.cut_offs):
            continue
        if name not in weights or weights[name].shape != parameter.shape:
            raise CccError(f"cannot start from {folder}: its {name} is absent or of another size")
        parameter.copy_(weights[name])


def stored_weights(graph: bytes) -> dict[str, Tensor]:
    """By the names and in the layout that torch gave them."""
    scopes = list(_with_branches(onnx.load_from_string(graph).graph))
    stored = {each.name: to_array(each) for scope in scopes for each in scope.initializer}
    # The exporter numbers a layer's matrix, and leaves its name on the operator that uses it.
    products = (node for scope in scopes for node in scope.node if "MatMul" in node.op_type)
    layers = {node.input[1]: node.name for node in products}
    weights = {}
    for name, values in stored.items():
        if name.endswith("_quantized"):
            stem = name.removesuffix("_quantized")
            values = (values.astype(np.float32) - stored[f"{stem}_zero_point"]) * stored[
                f"{stem}_scale"
            ]
        tensor = torch.tensor(values)
        if name.startswith("onnx::") and name in layers:
            weights[_torch_name(layers[name])] = tensor.T
            continue
        name = name.removeprefix("model.").removesuffix("_quantized")
        if name.endswith(("attention.self.weight", "attention.self.bias")):
            layer, _, kind = name.rpartition(".")
            for projection, part in zip(_PROJECTIONS, tensor.chunk(3, dim=-1), strict=True):
                weights[f"{layer}.{projection}.{kind}"] = part.t()
        elif name.endswith("_Transposed"):
            weights[name.removesuffix("_Transposed")] = tensor.T
        else:
            weights[name] = tensor
    return weights


def _with_branches(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """In a graph with exits, the layers lie in its branches."""
    yield graph
    for attribute in (each for node in graph.node for each in node.attribute):
        if attribute.HasField("g"):
            yield from _with_branches(attribute.g)


def _torch_name(operator: str) -> str:
    """From `/model/encoder/encoder/layer.0/output/dense/MatMul_quant`."""
    return ".".join([*operator.removeprefix("/model").split("/")[1:-1], "weight"])
