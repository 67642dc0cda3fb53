"""The most work that a condition can take, on the largest post that is routed.

A step is about one character read. The *volume* of a node is the size of its values, summed over
every time that it is evaluated. So a loop that reads each item of a list once costs what the list
weighs, however that weight is spread.
"""

from collections.abc import Mapping

from ccc_core import limits
from ccc_core.rules.language import pattern
from ccc_core.rules.tree import Node, children, literal

MOST_STEPS = 150_000_000
MOST_TURNS = 10_000
"""Of all of a condition's loops together. The library stops it there."""

_SIZES = {
    "text": limits.TEXT_CHARS,
    "domains": limits.TEXT_CHARS,
    "metadata": limits.METADATA_BYTES,
    "community": limits.ID_CHARS,
}
_SMALL = 20
_STEPS_TO_CALL_PYTHON = 1_000
_STEPS_TO_FIND_CONTACTS = 100
_STEPS_TO_BUILD = 4
_STEPS_TO_SPLIT = 50
_COMPARED_AT_ONCE = 64

_STOP_AT_THE_SHORTER = {"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "startsWith", "endsWith"}
_SEARCH = {"contains", "indexOf", "lastIndexOf"}
_MULTIPLY = {"replace", "join", "format"}
_GIVE_LITTLE = {"_&&_", "_||_", "!_", "@in", "@not_strictly_false", "size", "int", "double"}
_PASS_ON = {"_?_:_", "_[_]", "dyn"}


def steps(root: Node) -> int:
    tally = _Tally()
    tally.volume(root, 1, {})
    return tally.steps


class _Tally:
    steps = 0

    def volume(self, node: Node, times: int, bound: Mapping[str, int]) -> int:
        """`bound` has the volumes of the loops' variables."""
        self.steps += times
        if node.HasField("constant"):
            return times * (1 + len(node.constant.text) + len(node.constant.data))
        if name := node.variable.name:
            return bound.get(name, times * _SIZES.get(name, _SMALL))
        if node.HasField("loop"):
            return self._loop(node.loop, times, bound)
        volumes = [self.volume(child, times, bound) for child in children(node)]
        if node.HasField("call"):
            return self._call(node, times, volumes)
        return times if node.select.is_test else times + sum(volumes)

    def _loop(self, loop: Node, times: int, bound: Mapping[str, int]) -> int:
        count = len(loop.over.list.items) if loop.over.HasField("list") else MOST_TURNS
        turns = max(1, min(times * count, MOST_TURNS))
        inside = {name: volume * count for name, volume in bound.items()}
        inside |= {loop.item: self.volume(loop.over, times, bound), loop.accumulator: turns}
        self.volume(loop.condition, turns, inside)
        built = self.volume(loop.step, turns, inside)
        return built if loop.start.HasField("list") else times

    def _call(self, node: Node, times: int, volumes: list[int]) -> int:
        function: str = node.call.function
        subject, other = (volumes or [0])[0], max(volumes[1:], default=0)
        gives = times
        if function in _STOP_AT_THE_SHORTER:
            self.steps += min(volumes)
        elif function in _SEARCH:
            self.steps += subject * (1 + other // times // _COMPARED_AT_ONCE)
        elif function == "@matches":
            size = pattern(literal(children(node)[1])).programsize
            self.steps += subject * size + times * _STEPS_TO_CALL_PYTHON
        elif function.startswith("others_"):
            self.steps += subject * _STEPS_TO_FIND_CONTACTS + times * _STEPS_TO_CALL_PYTHON
        elif function in _GIVE_LITTLE:
            self.steps += sum(volumes)
        elif function in _PASS_ON:
            gives = sum(volumes)
        else:
            gives = subject * max(1, other // times) if function in _MULTIPLY else sum(volumes)
            self.steps += gives * (_STEPS_TO_SPLIT if function == "split" else _STEPS_TO_BUILD)
        return gives
