"""A rule's `when`: checked and compiled once, and then asked of each post."""

import re
from typing import Literal

import re2
from cel_expr_python import cel
from google.protobuf.message import DecodeError
from phonenumbers import SUPPORTED_REGIONS

from ccc_core.model.scores import Attributes, Scores
from ccc_core.rules import cost
from ccc_core.rules.language import CHECKER, RUNTIME, TOO_MANY, VARIABLES, pattern
from ccc_core.rules.tree import Node, Tree, children, literal, walk

Answer = Literal["yes", "no", "failed", "overwhelmed"]

MOST_KEPT = 250
"""Of the items that `filter` or `map` gives. The library copies the list for each one."""

_ATTRIBUTES = tuple(Attributes.model_fields)
_SCORES = tuple(name for name in Scores.model_fields if name != "attributes") + _ATTRIBUTES
_KEYS = {"scores": _SCORES, "scores.attributes": _ATTRIBUTES}
_COMPLAINT = re.compile(r"<input>:(-?\d+):(-?\d+): (.*?)(?: \(in container ''\))?$", re.MULTILINE)
_OPERATORS = {"and": "&&", "or": "||"}


class Condition:
    """Raises a `ValueError` that says what is wrong with the source. Threads may share one."""

    def __init__(self, source: str) -> None:
        tree = _checked(source)
        nodes = list(walk(tree.root))
        self.variables = frozenset(node.variable.name for node in nodes).intersection(VARIABLES)
        self.scores = _scores_named(nodes)
        for node in reversed(nodes):  # Children first, since a change to a node copies them.
            _prepare(node)
        if cost.steps(tree.root) > cost.MOST_STEPS:
            raise ValueError(
                "could take too long on a large post: shorten its patterns, "
                "or move the search of a long text out of its loop"
            )
        self._program = RUNTIME.deserialize(tree.serialize())
        self._program.eval(data={})  # The first call builds it, which threads must not race to do.

    def ask(self, post: cel.Activation) -> Answer:
        try:
            value = self._program.eval(post).value()
        except RuntimeError as error:
            return "overwhelmed" if "Iteration budget" in str(error) else "failed"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "overwhelmed" if TOO_MANY in str(value) else "failed"


def _checked(source: str) -> Tree:
    try:
        expression = CHECKER.compile(source)
        tree = Tree(expression.serialize())
    except RuntimeError as error:
        raise ValueError(f"is not valid: {_in_words(str(error), source)}") from None
    except DecodeError:
        raise ValueError("is nested too deeply") from None
    # What `metadata` holds is known only once a post has come.
    if expression.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        raise ValueError("must be true or false, as a comparison is")
    return tree


def _in_words(error: str, source: str) -> str:
    if not (found := _COMPLAINT.search(error)):
        return error
    line, column, complaint, lines = int(found[1]), int(found[2]), found[3], source.split("\n")
    if not (complaint.startswith("Syntax error") and 0 < line <= len(lines) and column > 0):
        return complaint
    place = f"column {column}" + f" of its line {line}" * (len(lines) > 1)
    word = re.split(r"\W", lines[line - 1][column - 1 :])[0]
    operator = _OPERATORS.get(word.lower())
    return f"{complaint}, at {place}" + (f"; write {operator} for {word}" if operator else "")


def _scores_named(nodes: list[Node]) -> frozenset[str]:
    """To CEL they are keys of a map, so it would take a misspelt one for unknown."""
    named = []
    for node in nodes:
        if node.HasField("select"):
            operand, key = node.select.operand, node.select.field
        elif node.call.function == "_[_]":
            operand, key = node.call.args[0], literal(node.call.args[1])
        elif node.call.function == "@in":
            operand, key = node.call.args[1], literal(node.call.args[0])
        else:
            continue
        if (known := _KEYS.get(operand.variable.name)) and key is not None:
            if key not in known:
                raise ValueError(f"reads no known score: {key} is not one of {', '.join(known)}")
            named.append(key)
    if len(named) < sum(node.variable.name in _KEYS for node in nodes):
        raise ValueError("must name each score that it reads, as in scores.abuse")
    return frozenset(named)


def _prepare(node: Node) -> None:
    function, operands = node.call.function, children(node)
    if function == "matches":
        _check_pattern(literal(operands[1]))
        # The library's own compiles the pattern anew for every post.
        subject, source = (type(node).FromString(each.SerializeToString()) for each in operands)
        node.call.CopyFrom(type(node.call)(function="@matches", args=[subject, source]))
    elif function == "others_phone" and literal(operands[1]) not in SUPPORTED_REGIONS:
        is_britain = (literal(operands[1]) or "").upper() == "UK"
        example = "'GB' for the United Kingdom" if is_britain else "'US'"
        raise ValueError(f"must give others_phone a country's code in capitals, such as {example}")
    elif function in ("_==_", "_!=_", "@in"):
        _ignore_case_of_community(operands)
    elif node.loop.start.HasField("list"):
        _limit_items(node.loop)


def _check_pattern(source: str | None) -> None:
    if source is None:
        raise ValueError("must spell out the pattern of matches, so that its cost is known")
    try:
        pattern(source)
    except re2.error as error:
        raise ValueError(f"has a wrong pattern: {error.args[0].decode()}") from None


def _ignore_case_of_community(operands: list[Node]) -> None:
    if any(each.variable.name == "community" for each in operands):
        for name in (name for each in operands for name in (each, *each.list.items)):
            if literal(name):
                name.constant.text = name.constant.text.casefold()


def _limit_items(loop: Node) -> None:
    """The loop goes on while `size(kept) <= MOST_KEPT || @too_many()`."""
    kept = {"call": {"function": "size", "args": [{"variable": {"name": loop.accumulator}}]}}
    is_short = {"call": {"function": "_<=_", "args": [kept, {"constant": {"number": MOST_KEPT}}]}}
    either = {"function": "_||_", "args": [is_short, {"call": {"function": "@too_many"}}]}
    loop.condition.CopyFrom(type(loop.condition)(call=either))
