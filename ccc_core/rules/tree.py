"""The syntax tree of a checked CEL expression.

The library gives it only as a serialized `cel.expr.CheckedExpr`, and ships no Python classes for
that. These are the fields that we use, under their numbers in CEL's `syntax.proto`. Protobuf
carries the others along unchanged.
"""

from collections.abc import Iterator
from typing import Any

from google.protobuf import any_pb2, descriptor_pb2, message_factory

Node = Any

_MESSAGES = {
    "CheckedExpr": {"expr": (4, "Expr")},
    "Expr": {
        "constant": (3, "Constant"),
        "variable": (4, "Variable"),
        "select": (5, "Select"),
        "call": (6, "Call"),
        "list": (7, "List"),
        "map": (8, "Map"),
        "loop": (9, "Loop"),
    },
    "Constant": {"number": (3, "int64"), "text": (6, "string"), "data": (7, "bytes")},
    "Variable": {"name": (1, "string")},
    "Select": {"operand": (1, "Expr"), "field": (2, "string"), "is_test": (3, "bool")},
    "Call": {"target": (1, "Expr"), "function": (2, "string"), "args": (3, "Expr[]")},
    "List": {"items": (1, "Expr[]")},
    "Map": {"entries": (2, "Entry[]")},
    "Entry": {"key": (3, "Expr"), "value": (4, "Expr")},
    "Loop": {
        "item": (1, "string"),
        "over": (2, "Expr"),
        "accumulator": (3, "string"),
        "start": (4, "Expr"),
        "condition": (5, "Expr"),
        "step": (6, "Expr"),
        "result": (7, "Expr"),
    },
}


def _checked_expr() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="tree.proto")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field, (number, written) in fields.items():
            kind = written.removesuffix("[]")
            message.field.add(
                name=field,
                number=number,
                label="LABEL_OPTIONAL" if kind == written else "LABEL_REPEATED",
                type="TYPE_MESSAGE" if kind in _MESSAGES else f"TYPE_{kind.upper()}",
                type_name=kind if kind in _MESSAGES else None,
            )
    return message_factory.GetMessages([file])["CheckedExpr"]


_CheckedExpr = _checked_expr()


class Tree:
    """Its nodes may be changed in place."""

    def __init__(self, serialized: bytes) -> None:
        self._envelope = any_pb2.Any.FromString(serialized)
        self._checked = _CheckedExpr.FromString(self._envelope.value)
        self.root: Node = self._checked.expr

    def serialize(self) -> bytes:
        self._envelope.value = self._checked.SerializeToString()
        return bytes(self._envelope.SerializeToString())


def children(node: Node) -> list[Node]:
    """Of a call, these are its operands: `a.f(b)` has the same as `f(a, b)`."""
    if node.HasField("select"):
        return [node.select.operand]
    if node.HasField("loop"):
        return [node.loop.over, node.loop.start, node.loop.condition, node.loop.step]
    target = [node.call.target] if node.call.HasField("target") else []
    entries = [part for entry in node.map.entries for part in (entry.key, entry.value)]
    return [*target, *node.call.args, *node.list.items, *entries]


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def literal(node: Node) -> str | None:
    """The string that the node spells out, if it does."""
    return node.constant.text if node.constant.HasField("text") else None
