"""Describes what programs can rely on.

`interface.json` is its output at the first release, less what the changelog lists as removed.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

FROZEN = json.loads(Path(__file__).with_name("interface.json").read_text())


def find(name):
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


def parameters(function):
    """In order. `=` marks a default, and `*` what can only be given by name."""
    return [
        "*" * (each.kind == each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def calls(name):
    """The parameters of a function, or of a class and each of its public methods."""
    thing = find(name)
    if inspect.isfunction(thing):
        return {"": parameters(thing)}
    if not inspect.isclass(thing):
        return {}
    found = {
        key: parameters(value)
        for base in reversed(thing.__mro__)
        if base.__module__.startswith("ccc_")
        for key, value in vars(base).items()
        if inspect.isfunction(value) and (key == "__init__" or not key.startswith("_"))
    }
    if issubclass(thing, BaseModel):
        fields = thing.model_fields.items()
        found[""] = [f"*{key}" + "=" * (not field.is_required()) for key, field in fields]
    return found


def commands(app, name):
    """Each command's flags."""

    def walk(command, path):
        yield (
            path,
            sorted(o for p in command.params for o in (*p.opts, *p.secondary_opts) if o[0] == "-"),
        )
        for word, below in getattr(command, "commands", {}).items():
            yield from walk(below, f"{path} {word}")

    return dict(walk(get_command(app), name))
