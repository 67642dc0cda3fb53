"""Builds the exits into a bundle's graph, as branches. Its own operators stay as they are.

So a window that takes no exit gets the very scores that it got before.

The branches follow one another, and their matrices lie outside them. ONNX Runtime keeps a copy of
a branch's weights for each level above it, and packs weights for speed from one level up at most.
"""

from collections.abc import Sequence
from copy import copy

import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from ccc_core.model.reader import BAR_INPUT, EXIT_OUTPUT
from ccc_export.exits.network import WIDTH, Exit, Exits, risk_per_token
from ccc_export.ladder.grafting import Cutter, Stretch, rebuilt
from ccc_export.ladder.states import layer_inputs

_EMBEDDING = "embedding"
_TOKENS = 5


class _Gate(nn.Module):
    def __init__(self, exit: Exit) -> None:
        super().__init__()
        self.exit = exit

    def forward(self, states: Tensor, carried: Tensor, bar: Tensor) -> tuple[Tensor, ...]:
        carried, outputs = self.exit(states, carried)
        tokens = torch.ones_like(carried[0, :, 0]).sum()
        return carried, outputs[:, 1:], risk_per_token(outputs[0, 0], tokens) < bar


def with_exits(model: bytes, exits: Exits) -> bytes:
    original = onnx.load_from_string(model)
    ids = {"input_ids": torch.zeros(1, _TOKENS, dtype=torch.long)}
    words = Stretch.of(exits.words, "words", ids, ["carried/0"])
    taps = layer_inputs(original.graph)
    gates = [_gate(exits, depth, taps[depth]) for depth in range(len(exits.exits))]
    return _joined(original, words, gates)


def _gate(exits: Exits, depth: int, tap: str) -> Stretch:
    exit = exits.exits[depth]
    assert isinstance(exit, Exit)
    inputs = {
        tap: torch.zeros(1, _TOKENS, exit.rung.read.in_features),
        f"carried/{depth}": torch.zeros(1, _TOKENS, WIDTH),
        BAR_INPUT: torch.tensor(0.0),
    }
    return Stretch.of(_Gate(exit), f"exit/{depth}", inputs, _after_exit(depth, tap)[1:])


def _after_exit(depth: int, tap: str) -> list[str]:
    """The token states, the ladder's own, the estimate, and whether the post may leave."""
    return [tap, f"carried/{depth + 1}", f"exit/{depth}/estimate", f"exit/{depth}/is_calm"]


def _joined(original: onnx.ModelProto, words: Stretch, gates: Sequence[Stretch]) -> bytes:
    graph, cutter = original.graph, Cutter(original.graph)
    taps, outputs = layer_inputs(graph), [each.name for each in graph.output]
    # The outer scope is cut first, since what it computes is seen in every branch.
    whole = cutter.up_to(taps[:1]) + words + gates[0]
    scores = cutter.up_to(outputs, given=[_EMBEDDING])

    def onward(values: list[str], depth: int, end: str) -> Stretch:
        """From the outer scope's `values` after an exit, through the layers to `end`."""
        entering = _renamed(values[:2], _after_exit(depth, taps[depth])[:2])
        return entering + copy(cutter).up_to([end], given=[taps[depth]])

    values = _after_exit(0, taps[0])
    for depth in range(1, len(gates)):
        stay = onward(values, depth - 1, taps[depth]) + gates[depth]
        found = _after_exit(depth, taps[depth])
        results = [f"{name}/so_far" for name in found]
        whole += _unless(values[-1], values, stay, found, results)
        values = results

    *_, estimate, is_calm = values
    rest, exact = onward(values, len(gates) - 1, _EMBEDDING), f"{_EMBEDDING}/exact"
    rest.nodes[-1].output[0] = exact
    whole += _unless(is_calm, [estimate], rest, [exact], [_EMBEDDING]) + _flag(is_calm) + scores
    inputs = [*graph.input, helper.make_tensor_value_info(BAR_INPUT, TensorProto.FLOAT, [])]
    return rebuilt(original, whole.graph(inputs, [*outputs, EXIT_OUTPUT]))


def _unless(
    is_calm: str, kept: list[str], stay: Stretch, found: list[str], results: list[str]
) -> Stretch:
    """`results` are the values `kept` if the post is calm, and else those `found` by `stay`."""
    passed = [f"{name}/passed" for name in found]
    matrices = [each for each in stay.weights if _is_int8_matrix(each)]
    inside = Stretch(stay.nodes, [each for each in stay.weights if not _is_int8_matrix(each)])
    leave, read_on = _renamed(kept, passed).graph([], passed), inside.graph([], found)
    choice = helper.make_node("If", [is_calm], results, then_branch=leave, else_branch=read_on)
    return Stretch([choice], matrices)


def _is_int8_matrix(weight: TensorProto) -> bool:
    """Scales and biases must stay beside their operators, or those are not fused."""
    return weight.data_type == TensorProto.INT8 and len(weight.dims) == 2


def _renamed(old: Sequence[str], new: Sequence[str]) -> Stretch:
    pairs = zip(old, new, strict=True)
    return Stretch([helper.make_node("Identity", [a], [b]) for a, b in pairs if a != b])


def _flag(is_calm: str) -> Stretch:
    number, axes = f"{EXIT_OUTPUT}/number", f"{EXIT_OUTPUT}/axes"
    return Stretch(
        [
            helper.make_node("Cast", [is_calm], [number], to=TensorProto.FLOAT),
            helper.make_node("Constant", [], [axes], value_ints=[0]),
            helper.make_node("Unsqueeze", [number, axes], [EXIT_OUTPUT]),
        ]
    )
