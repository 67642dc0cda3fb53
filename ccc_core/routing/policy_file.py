"""Reads a policy from TOML, or names the line at fault."""

import math
import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from ccc_core.errors import CccError, in_words
from ccc_core.records.verdicts import SiteRule
from ccc_core.routing.policy import CommunityPolicy, Policy
from ccc_core.rules.rule import Rule

_STATEMENT = re.compile(r"""^[ \t]*(?:\[|(?:[\w. \t-]|"[^"\n]*"|'[^'\n]*')+=)""", re.MULTILINE)
_KEYS_OF_TABLES: dict[str, type[BaseModel]] = {"rules": Rule, "site_rules": SiteRule}

Location = Sequence[str | int]


def read_policy(path: Path | str, defaults: CommunityPolicy | None = None) -> Policy:
    """`defaults` fills in what the file's top level leaves out."""
    try:
        return parse_policy(Path(path).read_bytes(), Path(path), defaults)
    except OSError as error:
        raise CccError(f"cannot read the policy file {path}: {error.strerror}") from None


def parse_policy(content: bytes, path: Path, defaults: CommunityPolicy | None = None) -> Policy:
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
        key = problem["loc"][:-1] if problem["type"] == "missing" else problem["loc"]
        raise CccError(f"{path}, line {_line_of(key, text)}: {_why(problem)}") from None
    except orjson.JSONEncodeError as error:
        raise CccError(f"{path} holds a value that no key takes: {error}") from None
    seen: dict[str, str] = {}
    for name in policy.communities:
        if (first := seen.setdefault(name.casefold(), name)) != name:
            line = _line_of(("communities", name), text)
            raise CccError(f"{path}, line {line}: the communities {first} and {name} are one")
    if twice := _repeated_name(policy):
        line = _line_of(twice, text)
        raise CccError(f"{path}, line {line}: an earlier rule has the same name")
    return policy


def _repeated_name(policy: Policy) -> Location | None:
    places: dict[tuple[str, ...], CommunityPolicy] = {(): policy}
    places |= {("communities", name): own for name, own in policy.communities.items()}
    for place, each in places.items():
        names = [rule.name for rule in each.rules]
        for number, name in enumerate(names):
            if name in names[:number]:
                return *place, "rules", number, "name"
    return None


def _finite(written: str) -> float | str:
    """In JSON `nan` and `inf` would be null, which turns a threshold off. As text they fail."""
    return number if math.isfinite(number := float(written)) else written


def _why(problem: Any) -> str:
    if problem["type"] == "extra_forbidden":
        *above, key = problem["loc"]
        is_in_list = above and isinstance(above[-1], int)
        table = _KEYS_OF_TABLES[above[-2]] if is_in_list else CommunityPolicy if above else Policy
        return f"there is no key {key}; there are {', '.join(table.model_fields)}"
    # The line says which of a list's items it is.
    named = tuple(each for each in problem["loc"] if isinstance(each, str))
    if problem["type"] in ("model_type", "tuple_type") and named and named[-1] in _KEYS_OF_TABLES:
        key = ".".join(named)
        return f'{key} takes a table for each rule: write [[{key}]], and name = "…" below it'
    return in_words(problem | {"loc": named})


def _line_of(location: Location, text: str) -> int:
    """The parser keeps no positions, so this finds the statement that brings the key."""
    starts = [match.start() for match in _STATEMENT.finditer(text)]

    def read_up_to(number: int) -> tuple[int, Any]:
        """A line within a string or an array may look like a statement. Those are passed over."""
        for earlier in range(number, -1, -1):
            with suppress(tomllib.TOMLDecodeError):
                return starts[earlier], tomllib.loads(text[: starts[earlier]])
        return 0, {}

    def is_set_before(number: int) -> bool:
        _, node = read_up_to(number)
        try:
            for key in location:
                node = node[key]
        except LookupError:
            return False
        return True

    after = bisect_left(range(len(starts)), True, key=is_set_before)
    return text.count("\n", 0, read_up_to(after - 1)[0]) + 1
