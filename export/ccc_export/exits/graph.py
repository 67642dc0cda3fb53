"""Builds the exits into a bundle's graph, as branches. Its own operators stay as they are.

So a window that takes no exit gets the very scores that it got before.
"""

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
    graph, cutter = original.graph, Cutter(original.graph)
    taps = layer_inputs(graph)[: len(exits.exits)]
    outputs = [each.name for each in graph.output]
    # The outermost scope is cut first, since what it computes is seen in every branch.
    foot = cutter.up_to(taps[:1])
    scores = cutter.up_to(outputs, given=[_EMBEDDING])
    layers = [*(cutter.up_to([tap]) for tap in taps[1:]), cutter.up_to([_EMBEDDING])]

    deepest = f"{_EMBEDDING}/{len(taps)}", f"{EXIT_OUTPUT}/{len(taps)}"
    layers[-1].nodes[-1].output[0] = deepest[0]
    onward, results = Stretch([_flag(deepest[1], is_set=False)]), deepest
    for depth in reversed(range(len(taps))):
        stay = (layers[depth] + onward).graph([], results)
        results = f"{_EMBEDDING}/{depth}", f"{EXIT_OUTPUT}/{depth}"
        onward = _branching(exits, depth, taps[depth], stay, results)
    onward.nodes[-1].output[:] = _EMBEDDING, EXIT_OUTPUT

    ids = {"input_ids": torch.zeros(1, _TOKENS, dtype=torch.long)}
    words = Stretch.of(exits.words, "words", ids, ["carried/0"])
    inputs = [*graph.input, helper.make_tensor_value_info(BAR_INPUT, TensorProto.FLOAT, [])]
    whole = foot + words + onward + scores
    return rebuilt(original, whole.graph(inputs, [*outputs, EXIT_OUTPUT]))


def _branching(
    exits: Exits, depth: int, tap: str, stay: onnx.GraphProto, results: tuple[str, str]
) -> Stretch:
    scope, exit = f"exit/{depth}", exits.exits[depth]
    assert isinstance(exit, Exit)
    inputs = {
        tap: torch.zeros(1, _TOKENS, exit.rung.read.in_features),
        f"carried/{depth}": torch.zeros(1, _TOKENS, WIDTH),
        BAR_INPUT: torch.tensor(0.0),
    }
    estimate, is_calm = f"{scope}/estimate", f"{scope}/is_calm"
    gate = Stretch.of(_Gate(exit), scope, inputs, [f"carried/{depth + 1}", estimate, is_calm])
    left = f"{scope}/{_EMBEDDING}", f"{scope}/{EXIT_OUTPUT}"
    leave = Stretch(
        [helper.make_node("Identity", [estimate], left[:1]), _flag(left[1], is_set=True)]
    )
    branches = {"then_branch": leave.graph([], left), "else_branch": stay}
    return gate + Stretch([helper.make_node("If", [is_calm], results, **branches)])


def _flag(name: str, *, is_set: bool) -> onnx.NodeProto:
    return helper.make_node("Constant", [], [name], value_floats=[float(is_set)])
