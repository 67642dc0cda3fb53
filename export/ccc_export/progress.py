"""Progress on stderr: a bar on a terminal, and plain lines in a log."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def with_progress(items: Sequence[T], description: str) -> Iterable[T]:
    quiet = not _console.is_terminal
    return track(items, description, console=_console, transient=True, disable=quiet)


def say(line: str) -> None:
    _console.print(line)
