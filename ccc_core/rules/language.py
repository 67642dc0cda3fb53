"""CEL as rules speak it: their variables, and the functions that they have besides its own."""

import json
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

import re2
from cel_expr_python import cel
from cel_expr_python.ext import ext_strings

from ccc_core.rules import contacts

TOO_MANY = "too many items"

_Type = cel.Type
_SCORES = _Type.Map(_Type.STRING, _Type.DOUBLE)
VARIABLES = {
    "scores": _SCORES,
    "scores.attributes": _SCORES,
    "text": _Type.STRING,
    "domains": _Type.List(_Type.STRING),
    "community": _Type.STRING,
    "language": _Type.STRING,
    "reports": _Type.INT,
    "metadata": _Type.Map(_Type.STRING, _Type.DYN),
}

_NUMBERS = ("int", "uint", "double")
_ORDERED = ("bool", "string", "bytes", "timestamp", "duration")
_UNORDERED = ("null", "list dyn", "map dyn dyn", "type dyn")


@lru_cache(maxsize=4096)
def pattern(source: str) -> Any:
    """RE2 takes linear time. Raises `re2.error`."""
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    return re2.compile(source.encode(), options)


def _matches(text: str, source: str) -> bool:
    return pattern(source).search(text.encode()) is not None


def _too_many() -> bool:
    raise OverflowError(TOO_MANY)


# Each takes this many strings. No rule can spell a name with `@`: `Condition` puts those in.
_TESTS: dict[str, tuple[Callable[..., bool], int]] = {
    "others_phone": (contacts.others_phone, 2),
    "others_email": (contacts.others_email, 1),
    "others_address": (contacts.others_address, 1),
    "@matches": (_matches, 2),
    "@too_many": (_too_many, 0),
}


def _type(written: str) -> dict[str, object]:
    name, *parameters = written.split()
    return {"type_name": name, "params": [_type(each) for each in parameters]}


def _comparisons() -> str:
    """CEL compares an int with a double, but the library's checker has to be told so."""
    kinds: dict[str, tuple[str, ...]] = dict.fromkeys(("_<_", "_<=_", "_>_", "_>=_"), _ORDERED)
    kinds |= dict.fromkeys(("_==_", "_!=_"), _ORDERED + _UNORDERED)
    functions = [
        {
            "name": operator,
            "overloads": [
                {"id": f"{a}{operator}{b}", "args": [_type(a), _type(b)], "return": _type("bool")}
                for a, b in [*product(_NUMBERS, _NUMBERS), *zip(alike, alike, strict=True)]
            ],
        }
        for operator, alike in kinds.items()
    ]
    replaced = {"exclude_functions": [{"name": operator} for operator in kinds]}
    return json.dumps({"stdlib": replaced, "functions": functions})


def _environment(config: str) -> cel.Env:
    tests = [
        cel.FunctionDecl(name, [cel.Overload(name, _Type.BOOL, [_Type.STRING] * count, impl=test)])
        for name, (test, count) in _TESTS.items()
    ]
    return cel.NewEnv(
        config=cel.NewEnvConfigFromYaml(config),
        variables=VARIABLES,
        extensions=[ext_strings.ExtStrings()],
        functions=tests,
    )


# The runtime knows the comparisons already, and refuses to be told them again.
CHECKER, RUNTIME = _environment(_comparisons()), _environment("{}")
