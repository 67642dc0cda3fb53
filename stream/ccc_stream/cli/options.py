"""Turns a command's `settings` parameter into one flag for each setting."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from pydantic import SecretStr

from ccc_stream.settings.base import Settings, flag, variable

EventsFile = Annotated[
    Path,
    typer.Argument(
        help="JSON, JSON Lines, CSV or an export, also compressed. - is standard input."
    ),
]


def with_settings(command: Callable[..., Any]) -> Callable[..., None]:
    """Also runs a command that is a coroutine."""
    parameters = dict(inspect.signature(command).parameters)
    group: type[Settings] | None = None
    if "settings" in parameters:
        group = parameters.pop("settings").annotation

    @functools.wraps(command)
    def run(**given: Any) -> None:
        arguments = {name: given.pop(name) for name in parameters}
        if group:
            flags = {name: value for name, value in given.items() if value is not None}
            arguments["settings"] = group.load(**flags)
        if inspect.iscoroutine(result := command(**arguments)):
            try:
                asyncio.run(result)
            except asyncio.CancelledError:
                raise KeyboardInterrupt from None

    every = [*parameters.values(), *(_flags(group) if group else ())]
    run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    return run


def _flags(group: type[Settings]) -> Iterator[inspect.Parameter]:
    for name, field in group.model_fields.items():
        if SecretStr in (field.annotation, *get_args(field.annotation)):
            continue  # A flag would show in the process list.
        option = typer.Option(
            f"{flag(name)}/{flag('no_' + name)}" if field.annotation is bool else flag(name),
            help=f"{field.description} ({variable(name)})",
            show_default=False if field.default is None else str(field.default),
            metavar=name.rpartition("_")[2].upper(),
            rich_help_panel="Settings",
        )
        # Values stay text here, so that a flag and its variable are checked by the same code.
        kind = bool | None if field.annotation is bool else str | None
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
        )
