"""`ccc route`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ccc_core.records import DeadLetter
from ccc_core.routing.local import route_lines
from ccc_stream.cli.options import EventsFile
from ccc_stream.cli.route_against import show_changes
from ccc_stream.cli.route_summary import Summary
from ccc_stream.settings import RoutingSettings
from ccc_stream.terminal import json_line, lines_with_progress


def route(
    file: EventsFile,
    settings: RoutingSettings,
    against: Annotated[
        Path | None, typer.Option(help="An older policy file. Show only what --policy changes.")
    ] = None,
) -> None:
    """Decide a file's events with no broker: records on stdout, dead letters on stderr."""
    if against:
        show_changes(file, against, settings)
        return
    read, pipeline = settings.reader(), settings.pipeline()
    routed, failed, summary = 0, 0, Summary()
    with lines_with_progress(file, show=not sys.stdout.isatty()) as lines:
        for record in route_lines(lines, pipeline, read, str(file), is_live=not file.is_file()):
            if isinstance(record, DeadLetter):
                print(json_line(record), file=sys.stderr, flush=True)
                failed += 1
            else:
                print(json_line(record), flush=True)
                summary.count(record)
                routed += 1
    summary.show()
    if failed and not routed:
        raise typer.Exit(1)  # The letters say why, and standard error stays JSON Lines.
