"""Reads a policy from TOML, or names the line at fault."""

import math
import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from ccc_core.errors import CccError, in_words
from ccc_core.routing.policy import Policy, Rules

_STATEMENT = re.compile(r"""^[ \t]*(?:\[|(?:[\w. \t-]|"[^"\n]*"|'[^'\n]*')+=)""", re.MULTILINE)


def read_policy(path: Path | str, defaults: Rules | None = None) -> Policy:
    """`defaults` fills in what the file's top level leaves out."""
    try:
        return parse_policy(Path(path).read_bytes(), Path(path), defaults)
    except OSError as error:
        raise CccError(f"cannot read the policy file {path}: {error.strerror}") from None


def parse_policy(content: bytes, path: Path, defaults: Rules | None = None) -> Policy:
    try:
        text = content.decode("utf-8-sig")
        document = tomllib.loads(text, parse_float=_finite)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CccError(f"{path}, line {line}: it is not UTF-8; save the file as that") from None
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        where = place.rstrip(")").replace("end of document", f"line {len(text.splitlines())}")
        raise CccError(f"{path}, {where}: it is not valid TOML: {cause}") from None
    given = defaults.model_dump(exclude_unset=True) if defaults else {}
    try:
        # As JSON and strictly, so that `true` or "0.5" does not pass for a number.
        policy = Policy.model_validate_json(orjson.dumps(given | document), strict=True)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise CccError(f"{path}, line {_line_of(problem['loc'], text)}: {_why(problem)}") from None
    except orjson.JSONEncodeError as error:
        raise CccError(f"{path} holds a value that no rule takes: {error}") from None
    seen: dict[str, str] = {}
    for name in policy.communities:
        if (first := seen.setdefault(name.casefold(), name)) != name:
            line = _line_of(("communities", name), text)
            raise CccError(f"{path}, line {line}: the communities {first} and {name} are one")
    return policy


def _finite(written: str) -> float | str:
    """In JSON `nan` and `inf` would be null, which turns a threshold off. As text they fail."""
    return number if math.isfinite(number := float(written)) else written


def _why(problem: Any) -> str:
    if problem["type"] == "extra_forbidden":
        known = (Rules if problem["loc"][1:] else Policy).model_fields
        return f"there is no rule {problem['loc'][-1]}; there are {', '.join(known)}"
    return in_words(problem)


def _line_of(location: Sequence[str | int], text: str) -> int:
    """The parser keeps no positions, so this finds the statement that brings the key."""
    starts = [match.start() for match in _STATEMENT.finditer(text)]

    def is_set_before(end: int) -> bool:
        try:
            node = tomllib.loads(text[:end])
            for key in (each for each in location if isinstance(each, str)):
                node = node[key]
        except (tomllib.TOMLDecodeError, KeyError):
            return False
        return True

    statement = bisect_left(starts[1:], True, key=is_set_before)
    return text.count("\n", 0, starts[statement] if starts else 0) + 1
