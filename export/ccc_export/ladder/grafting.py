"""Cuts an ONNX graph into stretches, and grafts a ladder's pieces onto them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import onnx
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor, nn

from ccc_export.packaging.graph import trace


@dataclass
class Stretch:
    """Operators in an order that can be run, and the weights that they are first to use."""

    nodes: list[NodeProto] = field(default_factory=list)
    weights: list[TensorProto] = field(default_factory=list)

    def __add__(self, other: "Stretch") -> "Stretch":
        return Stretch(self.nodes + other.nodes, self.weights + other.weights)

    def graph(self, inputs: Iterable[ValueInfoProto], outputs: Iterable[str]) -> GraphProto:
        named = [ValueInfoProto(name=name) for name in outputs]
        return helper.make_graph(self.nodes, named[0].name, list(inputs), named, self.weights)

    @staticmethod
    def of(
        module: nn.Module, scope: str, inputs: Mapping[str, Tensor], outputs: list[str]
    ) -> "Stretch":
        """`inputs` are examples, by the names of the values that the module is to read."""
        graph = trace(module, dict(inputs), outputs).graph

        def scoped(name: str) -> str:
            return name if not name or name in inputs or name in outputs else f"{scope}/{name}"

        for node in graph.node:
            node.name = scoped(node.name)
            node.input[:], node.output[:] = map(scoped, node.input), map(scoped, node.output)
        stored = (_in_half_the_space(each, scoped(each.name)) for each in graph.initializer)
        return sum(stored, Stretch()) + Stretch(list(graph.node))


def _in_half_the_space(weight: TensorProto, name: str) -> Stretch:
    """A matrix is stored in 16 bits. ONNX Runtime widens it once, as it loads."""
    values = numpy_helper.to_array(weight)
    if values.ndim < 2 or weight.data_type != TensorProto.FLOAT:
        return Stretch([], [numpy_helper.from_array(values, name)])
    half = numpy_helper.from_array(values.astype("float16"), f"{name}/half")
    return Stretch([helper.make_node("Cast", [half.name], [name], to=TensorProto.FLOAT)], [half])


class Cutter:
    """Hands each of a graph's operators out once. A copy goes on by itself."""

    def __init__(self, graph: GraphProto) -> None:
        self._nodes = list(graph.node)
        self._weights = {weight.name: weight for weight in graph.initializer}

    def up_to(self, wanted: Iterable[str], given: Iterable[str] = ()) -> Stretch:
        """What is still needed to compute the values `wanted`, where those `given` are at hand."""
        needed, known = set(wanted), set(given)
        taken: list[NodeProto] = []
        left: list[NodeProto] = []
        for node in reversed(self._nodes):
            if is_needed := bool(needed.intersection(node.output) - known):
                needed.update(node.input)
            (taken if is_needed else left).append(node)
        self._nodes = left[::-1]
        weights = [self._weights[name] for name in sorted(needed & self._weights.keys())]
        self._weights = {name: each for name, each in self._weights.items() if name not in needed}
        return Stretch(taken[::-1], weights)


def rebuilt(model: onnx.ModelProto, graph: GraphProto) -> bytes:
    made = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    return bytes(made.SerializeToString())
