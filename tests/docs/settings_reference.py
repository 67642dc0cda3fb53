"""Writes docs/ops/settings.md from the settings classes: python -m tests.docs.settings_reference"""

import inspect
from collections import defaultdict

from ccc_stream.cli import app
from ccc_stream.settings.base import Settings, variable
from tests.support import ROOT

PAGE = ROOT / "docs/ops/settings.md"
MARK = "<!-- The rest is generated: python -m tests.docs.settings_reference -->\n"


def _commands(group=app, path=""):
    for command in group.registered_commands:
        function = inspect.unwrap(command.callback)
        if settings := inspect.signature(function).parameters.get("settings"):
            yield f"{path}{function.__name__.replace('_', '-')}", settings.annotation
    for below in group.registered_groups:
        yield from _commands(below.typer_instance, f"{path}{below.name} ")


def _groups():
    """Each class that declares settings, with the commands that take them."""
    users = defaultdict(list)
    for command, settings in _commands():
        for group in reversed(settings.__mro__):
            if issubclass(group, Settings) and _own_fields(group):
                users[group].append(command)
    return users


def _own_fields(group):
    declared = inspect.get_annotations(group)
    return {name: field for name, field in group.model_fields.items() if name in declared}


def all_settings():
    return {
        variable(name): field for group in _groups() for name, field in _own_fields(group).items()
    }


def _default(field):
    if field.default is None:
        return ""
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"


def reference():
    sections = []
    for group, commands in _groups().items():
        title = group.__name__.removesuffix("Settings")
        rows = [
            f"| `{variable(name)}` | {_default(field)} | {field.description} |"
            for name, field in _own_fields(group).items()
        ]
        used_by = f"Read by {', '.join(f'`{each}`' for each in commands)}."
        table = "\n".join(["| setting | default | meaning |", "|---|---|---|", *rows])
        sections.append(f"## {title}\n\n{used_by}\n\n{table}")
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
