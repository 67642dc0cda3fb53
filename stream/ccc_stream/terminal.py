"""Shows records to people. A post can neither move the cursor nor style the output."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, track
from rich.text import Text

from ccc_core.events.files import Line, open_events
from ccc_core.formats import read_file, read_folder

T = TypeVar("T")

# Control characters, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ROUTE_STYLES = {"review_thread": "bold yellow", "review_post": "bold red", "allow": "green"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def json_line(record: BaseModel) -> str:
    """Escapes what JSON lets through but a terminal or a line splitter would act on."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", record.model_dump_json())


def excerpt(text: str, length: int = 160) -> Text:
    line = printable(text)
    return Text(line if len(line) <= length else line[: length - 1] + "…")


def route_label(route: str) -> Text:
    return Text(route, style=_ROUTE_STYLES.get(route, "dim"))


def score_label(score: float | None, spec: str = ".2f") -> str:
    return "?" if score is None else format(score, spec)


def with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    """With a bar and the time left, when standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    return track(items, doing, console=Console(stderr=True), transient=True)


@contextmanager
def lines_with_progress(path: Path, *, show: bool = True) -> Iterator[Iterator[Line]]:
    """The records of a file or a folder, with a progress bar when standard error is a terminal."""
    progress = Progress(
        BarColumn(),
        TextColumn("{task.fields[records]:,} records"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not (show and sys.stderr.isatty()),
    )
    opened = nullcontext() if path.is_dir() else open_events(path)
    # Some releases of rich print an empty line as a disabled bar stops.
    with opened as file, nullcontext() if progress.disable else progress:
        size = path.stat().st_size if path.is_file() else None
        task = progress.add_task("", total=size, records=0)

        def tracked() -> Iterator[Line]:
            for count, line in enumerate(read_file(file) if file else read_folder(path), start=1):
                if not progress.disable:
                    done = file.tell() if file and size else None
                    progress.update(task, completed=done, records=count)
                yield line

        yield tracked()
